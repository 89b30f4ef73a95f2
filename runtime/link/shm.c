/* A queue is a ring of slots, for headers and short payloads, and a ring of bytes for long ones.
 * A slot's first word is its flag: the number of its fragment, counted from 1. Payloads never
 * overlay a flag, so old data cannot pass for a new fragment and nothing needs clearing. */
#include "runtime/link/shm.h"

#include "base/status.h"
#include "runtime/os/process.h"
#include "runtime/os/shared.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { SLOTS = 64, SLOT_BYTES = 128, INLINE_BYTES = SLOT_BYTES - sizeof(struct fab_header) };

struct slot {
    union {
        struct fab_header header;
        _Atomic uint64_t number;
    };
    char payload[INLINE_BYTES];
};

struct position {
    uint64_t slots, bytes;
};

/* The flags are bytes, since a bool that another process has spoilt would have no meaning. */
struct queue {
    _Alignas(SLOT_BYTES) _Atomic uint64_t slots_read;
    _Atomic uint64_t bytes_read;
    atomic_uchar writer_waits;
    _Alignas(SLOT_BYTES) atomic_uchar lending_ended;
    _Alignas(SLOT_BYTES) struct slot slots[SLOTS];
    char ring[];
};

struct shm_link {
    struct fab_link link;
    struct fab_shm_hub *hub;
    struct fab_list node;
    void *memory;
    int neighbour;
    pid_t process;
    struct queue *out, *in;
    struct position written, read;
    struct position freed; /* the peer's `read`, when last looked at */
};

static size_t queue_bytes(const struct fab_shm_hub *hub)
{
    return sizeof(struct queue) + hub->ring_bytes;
}

static void ring_neighbour(const struct shm_link *shm)
{
    fab_bell_ring(&shm->hub->belfry->bells[shm->neighbour]);
}

/* Moves `at` past a fragment and returns its payload's place, which never wraps round the ring. */
static char *step_over(struct queue *queue, size_t ring_bytes, struct position *at, size_t bytes)
{
    struct slot *slot = &queue->slots[at->slots++ % SLOTS];
    if (bytes <= INLINE_BYTES)
        return slot->payload;
    size_t offset = at->bytes & (ring_bytes - 1);
    if (offset + bytes > ring_bytes) {
        at->bytes += ring_bytes - offset;
        offset = 0;
    }
    at->bytes += fab_round_up(bytes, FAB_CACHE_LINE);
    return queue->ring + offset;
}

static bool fits(const struct shm_link *shm, struct position end)
{
    return end.slots - shm->freed.slots <= SLOTS &&
           end.bytes - shm->freed.bytes <= shm->hub->ring_bytes;
}

/* The loads acquire: the peer has finished reading what we are about to overwrite. It stores the
 * slots last and we load them first, so the bytes are at least as new. */
static bool fits_now(struct shm_link *shm, struct position end)
{
    shm->freed.slots = atomic_load(&shm->out->slots_read);
    shm->freed.bytes = atomic_load(&shm->out->bytes_read);
    return fits(shm, end);
}

static bool make_room(struct shm_link *shm, struct position end)
{
    if (fits(shm, end) || fits_now(shm, end))
        return true;
    /* The reader clears this before it rings, so a ring is still to come. */
    if (atomic_load(&shm->out->writer_waits))
        return false;
    /* Sequentially consistent, with the loads that follow: see receive_fragment(). */
    atomic_store(&shm->out->writer_waits, true);
    return fits_now(shm, end);
}

static bool send_fragment(struct fab_link *link, const struct fab_header *header,
                          const struct iovec *pieces, int piece_count)
{
    struct shm_link *shm = fab_container_of(link, struct shm_link, link);
    struct slot *slot = &shm->out->slots[shm->written.slots % SLOTS];
    struct position end = shm->written;
    char *payload = step_over(shm->out, shm->hub->ring_bytes, &end, header->bytes);
    if (!make_room(shm, end))
        return false;

    fab_pieces_copy(payload, pieces, piece_count);
    size_t flag = offsetof(struct fab_header, key);
    memcpy((char *)slot + flag, (const char *)header + flag, sizeof *header - flag);
    /* Release: the header and payload are there before the flag says so. */
    atomic_store_explicit(&slot->number, end.slots, memory_order_release);
    shm->written = end;
    ring_neighbour(shm);
    return true;
}

/* Any stray write of either application can reach a queue. It is polled no more. */
__attribute__((cold)) static void give_up(struct shm_link *shm)
{
    fab_list_remove(&shm->node);
    fab_error_set("its queue in shared memory is damaged");
    shm->link.sink->lose(shm->link.sink);
}

static bool receive_fragment(struct shm_link *shm)
{
    struct queue *in = shm->in;
    struct slot *slot = &in->slots[shm->read.slots % SLOTS];
    /* Acquire: Arm might otherwise read the header or the payload before the flag. */
    if (atomic_load_explicit(&slot->number, memory_order_acquire) != shm->read.slots + 1)
        return false;
    if (slot->header.bytes > shm->link.payload_max) {
        give_up(shm);
        return true;
    }

    const char *payload = step_over(in, shm->hub->ring_bytes, &shm->read, slot->header.bytes);
    shm->link.sink->deliver(shm->link.sink, &slot->header, payload);
    /* Release: delivery has read the payload before the writer may reuse its place. */
    atomic_store_explicit(&in->bytes_read, shm->read.bytes, memory_order_release);
    /* Sequentially consistent: either the writer sees the room, or we see that it waits. */
    atomic_store(&in->slots_read, shm->read.slots);
    if (atomic_load(&in->writer_waits)) {
        atomic_store(&in->writer_waits, false);
        ring_neighbour(shm);
    }
    return true;
}

/* One fragment from each link: the engine may need to act on it before it has a place for the next.
 */
static bool poll_links(struct fab_hub *base)
{
    struct fab_shm_hub *hub = fab_container_of(base, struct fab_shm_hub, hub);
    bool moved = false;
    fab_list_each_safe (node, &hub->links)
        moved |= receive_fragment(fab_container_of(node, struct shm_link, node));
    return moved;
}

/* Relaxed: after a stale answer the pull fails, and fragments follow. */
static bool lending_works(struct fab_link *link)
{
    return !atomic_load_explicit(&fab_container_of(link, struct shm_link, link)->out->lending_ended,
                                 memory_order_relaxed);
}

static bool pull(struct fab_link *link, void *into, uint64_t address, size_t bytes)
{
    struct shm_link *shm = fab_container_of(link, struct shm_link, link);
    if (!fab_process_read(shm->process, address, into, bytes))
        atomic_store(&shm->in->lending_ended, true);
    /* If we read what the lender wrote after a recall, then we see the recall too. The kernel's
     * loads are this processor's, so the fence keeps them before the next. */
    atomic_thread_fence(memory_order_acquire);
    return !atomic_load(&shm->in->lending_ended);
}

static void recall(struct fab_link *link)
{
    atomic_store(&fab_container_of(link, struct shm_link, link)->out->lending_ended, true);
    /* The store alone would let the application's later writes to the buffer overtake it. */
    atomic_thread_fence(memory_order_seq_cst);
}

static const struct fab_lending lending = {lending_works, pull, recall};

static bool settled(struct fab_link *link)
{
    (void)link;
    return true;
}

static void close_link(struct fab_link *link)
{
    struct shm_link *shm = fab_container_of(link, struct shm_link, link);
    fab_list_remove(&shm->node);
    shm->hub->hub.link_count--;
    munmap(shm->memory, 2 * queue_bytes(shm->hub));
    free(shm);
}

void fab_shm_hub_init(struct fab_shm_hub *hub, int local_ranks)
{
    size_t ring_bytes =
        fab_clamp(8 * FAB_MIB >> fab_log2_ceil(local_ranks), 16 * FAB_KIB, 256 * FAB_KIB);
    *hub = (struct fab_shm_hub){{poll_links, .fd = -1}, .ring_bytes = ring_bytes};
    fab_list_init(&hub->links);
}

fab_status fab_shm_link_open(struct fab_shm_hub *hub, int *fd, int neighbour, pid_t process,
                             struct fab_sink *sink, struct fab_link **link)
{
    size_t bytes = queue_bytes(hub);
    bool creates = *fd < 0;
    void *memory;
    if (creates)
        FAB_TRY(fab_shared_create(2 * bytes, fd));
    FAB_TRY(fab_shared_map(*fd, 2 * bytes, &memory));
    struct shm_link *shm = malloc(sizeof *shm);
    if (!shm) {
        munmap(memory, 2 * bytes);
        return fab_fail_memory("a link");
    }

    struct queue *first = memory, *second = (void *)((char *)memory + bytes);
    *shm = (struct shm_link){
        {send_fragment, settled, close_link, &lending, sink, FAB_TRANSPORT_SHM,
         .payload_max = hub->ring_bytes / 4},
        .hub = hub,
        .memory = memory,
        .neighbour = neighbour,
        .process = process,
        .out = creates ? first : second,
        .in = creates ? second : first,
    };
    fab_list_append(&hub->links, &shm->node);
    hub->hub.link_count++;
    *link = &shm->link;
    return FAB_OK;
}
