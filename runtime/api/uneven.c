/* The buffers of the uneven forms, whose blocks have counts and offsets of their own. */
#include "runtime/api/buffers.h"

#include <stdlib.h>

/* One of the two buffers while it is checked. */
struct side {
    const char *name;
    const void *base;
    const struct fab_given *given;
    struct fab_buffer *buffer;
    bool used;
    size_t bytes;          /* from its base to the end of its last block */
    size_t longest, total; /* of its blocks' counts */
};

struct extent {
    uintptr_t begin, end;
    int block;
    bool written;
};

/* Copies the counts and offsets into `table`, and gives the end of the last block. */
static fab_status read_counts(struct side *side, int size, fab_dtype dtype, size_t *table,
                              size_t *end)
{
    const struct fab_given *given = side->given;
    if (!given->counts)
        return fab_fail(FAB_ERR_ARGUMENT, "the counts of the %s are null", side->name);
    side->buffer->counts = table;
    side->buffer->offsets = table + size;
    side->longest = side->total = *end = 0;
    for (int rank = 0; rank < size; rank++) {
        size_t count = table[rank] = given->counts[rank];
        size_t offset = table[size + rank] = given->offsets ? given->offsets[rank] : side->total;
        if (count > FAB_BUFFER_BYTES_MAX - side->total ||
            (count > 0 && offset > FAB_BUFFER_BYTES_MAX))
            return fab_refuse_size(side->name, fab_max(count, offset), dtype);
        side->total += count;
        side->longest = fab_max(side->longest, count);
        *end = fab_max(*end, count > 0 ? offset + count : 0);
    }
    return FAB_OK;
}

static fab_status read_side(struct side *side, bool has_blocks, int size, fab_dtype dtype,
                            size_t *table)
{
    size_t end = side->longest = side->total = side->given->count;
    *side->buffer = (struct fab_buffer){(char *)side->base, has_blocks, .count = end};
    if (!side->used)
        return FAB_OK;
    if (has_blocks)
        FAB_TRY(read_counts(side, size, dtype, table, &end));

    return fab_buffer_check(side->name, side->base, end, dtype, &side->bytes);
}

static size_t block_count(const struct fab_buffer *buffer, int rank)
{
    return buffer->counts ? buffer->counts[rank] : buffer->count;
}

static uintptr_t block_address(const struct fab_buffer *buffer, int rank, size_t element)
{
    size_t offset = buffer->offsets ? buffer->offsets[rank] : 0;
    return (uintptr_t)buffer->base + offset * element;
}

static bool same_blocks(const struct fab_buffer *a, const struct fab_buffer *b, int size)
{
    for (int rank = 0; a->counts && rank < size; rank++)
        if (a->counts[rank] != b->counts[rank] ||
            (a->counts[rank] > 0 && a->offsets[rank] != b->offsets[rank]))
            return false;
    return true;
}

static bool is_in_place(const fab_comm *comm, enum fab_collective collective,
                        const struct fab_buffer *input, const struct fab_buffer *output,
                        size_t element)
{
    if (collective == FAB_ALLTOALL)
        return input->base == output->base && same_blocks(input, output, comm->size);
    return block_address(input, comm->rank, element) ==
               block_address(output, comm->rank, element) ||
           (collective == FAB_REDUCE_SCATTER && input->base == output->base);
}

static int by_begin(const void *a, const void *b)
{
    uintptr_t left = ((const struct extent *)a)->begin, right = ((const struct extent *)b)->begin;
    return (left > right) - (left < right);
}

static int list_extents(const struct side *side, bool written, int size, size_t element,
                        struct extent *extents)
{
    int listed = 0, blocks = !side->used ? 0 : side->buffer->has_blocks ? size : 1;
    for (int rank = 0; rank < blocks; rank++) {
        uintptr_t begin = block_address(side->buffer, rank, element);
        size_t bytes =
            side->buffer->has_blocks ? block_count(side->buffer, rank) * element : side->bytes;
        if (bytes > 0)
            extents[listed++] = (struct extent){begin, begin + bytes, rank, written};
    }
    return listed;
}

static fab_status sweep(const struct extent *extents, int count)
{
    const struct extent *last_written = NULL;
    uintptr_t read_end = 0;
    for (const struct extent *extent = extents; extent < extents + count; extent++) {
        bool hits_written = last_written && extent->begin < last_written->end;
        if (hits_written && extent->written)
            return fab_fail(FAB_ERR_ARGUMENT, "blocks %d and %d of the receive buffer overlap",
                            last_written->block, extent->block);
        if (hits_written || (extent->written && extent->begin < read_end))
            return fab_refuse_overlap();
        if (extent->written)
            last_written = extent;
        else
            read_end = fab_max(read_end, extent->end);
    }
    return FAB_OK;
}

/* Blocks at offsets of the user's choosing may lie between each other, so each one counts. */
static fab_status check_apart(const struct side *send, const struct side *recv, bool in_place,
                              int size, size_t element)
{
    struct extent *extents = malloc(2 * (size_t)size * sizeof *extents);
    if (!extents)
        return fab_fail_memory("the list of blocks");
    int count = list_extents(recv, true, size, element, extents);
    if (!in_place)
        count += list_extents(send, false, size, element, extents + count);
    qsort(extents, count, sizeof *extents, by_begin);
    fab_status status = sweep(extents, count);
    free(extents);
    return status;
}

/* What a rank sends itself is copied, so both ends of it must agree here and now. */
static fab_status check_own_block(const struct side *send, const struct side *recv, int rank)
{
    size_t sent = block_count(send->buffer, rank), received = block_count(recv->buffer, rank);
    if (send->used && recv->used && sent != received)
        return fab_fail(FAB_ERR_ARGUMENT, "rank %d sends itself %zu elements but expects %zu", rank,
                        sent, received);
    return FAB_OK;
}

/* Every rank knows all counts, and they hold for both buffers. */
static void share_counts(const struct side *blocks, struct fab_buffer *single, int size,
                         struct fab_shape *shape, uint64_t *digest)
{
    single->counts = blocks->buffer->counts;
    shape->mean_count = blocks->total / size;
    for (int rank = 0; rank < size; rank++)
        *digest = fab_hash(*digest, single->counts[rank]);
}

static fab_status describe(const fab_comm *comm, const struct fab_arguments *arguments,
                           struct fab_call *call, struct fab_shape *shape, uint64_t *digest)
{
    enum fab_collective collective = arguments->collective;
    const struct fab_collective_traits *traits = &fab_collectives[collective];
    struct side send = {"send buffer", arguments->send, &arguments->uneven->send, &call->input,
                        .used = fab_uses_send(arguments, comm->rank)};
    struct side recv = {"receive buffer", arguments->recv, &arguments->uneven->recv, &call->output,
                        .used = fab_uses_recv(arguments, comm->rank)};
    FAB_TRY(read_side(&send, traits->blocks_in, comm->size, arguments->dtype, call->tables));
    FAB_TRY(read_side(&recv, traits->blocks_out, comm->size, arguments->dtype,
                      call->tables + 2 * comm->size));

    size_t element = fab_dtype_size(arguments->dtype);
    shape->count = fab_max(send.longest, recv.longest);

    shape->in_place = send.used && recv.used &&
                      is_in_place(comm, collective, &call->input, &call->output, element);
    FAB_TRY(check_apart(&send, &recv, shape->in_place, comm->size, element));
    FAB_TRY(check_own_block(&send, &recv, comm->rank));
    if (!traits->private_counts)
        share_counts(traits->blocks_in ? &send : &recv,
                     traits->blocks_in ? &call->output : &call->input, comm->size, shape, digest);
    return FAB_OK;
}

fab_status fab_buffers_describe_uneven(const fab_comm *comm, const struct fab_arguments *arguments,
                                       struct fab_call *call, struct fab_shape *shape,
                                       uint64_t *digest)
{
    call->tables = malloc(4 * (size_t)comm->size * sizeof *call->tables);
    if (!call->tables)
        return fab_fail_memory("a call's counts");
    fab_status status = describe(comm, arguments, call, shape, digest);
    if (status != FAB_OK)
        free(call->tables);
    return status;
}
