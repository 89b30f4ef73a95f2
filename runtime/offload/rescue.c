/* When an aggregator fails, some members have results that others will never get. They may have
 * overwritten their operands with them, and returned. So all members first agree on the frontier,
 * the most results that any has, and hand each other those below it. Nobody has used a result
 * beyond it, so every operation that reaches past it is declined by all.
 *
 * A result shows that every member has sent that piece, and so was within a window of it. The last
 * window of results is therefore all that anyone can lack.
 *
 *   HAVE     to each neighbour: how many results we have. It also cuts the neighbour's stream.
 *   PART     of a result that a neighbour lacks
 *   REPORT   up the tree: the most that any member below has
 *   VERDICT  down the tree: the frontier
 *
 * Only a member that waits begins a rescue. The others answer from their service thread. */
#include "runtime/offload/stream.h"

#include "base/log.h"

/* What any link takes in one fragment. */
#define PART_BYTES (4 * FAB_KIB)

static void post(struct fab_net *net, int rank, struct fab_header header, const void *payload)
{
    struct fab_peer *peer = rank >= 0 ? fab_peer_get(net, rank) : NULL;
    if (peer)
        fab_peer_post(peer, &header, payload);
}

static void tell(const struct fab_stream *stream, int neighbour, enum fab_offload_type type,
                 uint32_t count, const char *text)
{
    post(stream->offload->net, stream->rescue.neighbours[neighbour].rank,
         fab_offload_header(type, stream->id, count, strlen(text)), text);
}

static void begin(struct fab_stream *stream)
{
    stream->rescue.begun = true;
    stream->rescue.frontier = stream->received;
    for (int neighbour = 0; neighbour < FAB_RESCUE_NEIGHBOURS; neighbour++)
        tell(stream, neighbour, FAB_RESCUE_HAVE, stream->received, stream->reason);
}

static bool is_before(uint32_t piece, uint32_t other)
{
    return (int32_t)(piece - other) < 0;
}

static void hand_over(const struct fab_stream *stream, int rank, uint32_t piece)
{
    size_t whole = stream->result_bytes[piece % FAB_STREAM_WINDOW_MAX], offset = 0;
    do {
        struct fab_header part = fab_offload_header(FAB_RESCUE_PART, stream->id, piece,
                                                    fab_min(whole - offset, PART_BYTES));
        part.signature.count = offset;
        post(stream->offload->net, rank, part, fab_stream_result(stream, piece) + offset);
        offset += part.bytes;
    } while (offset < whole);
}

static int find_unreported(const struct fab_rescue *rescue)
{
    for (int child = FAB_RESCUE_PARENT + 1; child < FAB_RESCUE_NEIGHBOURS; child++)
        if (rescue->neighbours[child].rank >= 0 && !rescue->neighbours[child].reported)
            return rescue->neighbours[child].rank;
    return -1;
}

static void judge(struct fab_stream *stream, uint32_t frontier)
{
    stream->rescue.judged = true;
    stream->rescue.frontier = frontier;
    for (int child = FAB_RESCUE_PARENT + 1; child < FAB_RESCUE_NEIGHBOURS; child++)
        tell(stream, child, FAB_RESCUE_VERDICT, frontier, "");
}

void fab_rescue_warn(struct fab_offload *offload, const char *reason, size_t bytes)
{
    if (offload->warned)
        return;
    offload->warned = true;
    if (offload->net->rank == 0)
        fab_log(FAB_LOG_WARN, "falling back to host algorithms because %.*s", (int)bytes, reason);
    else
        post(offload->net, 0, fab_offload_header(FAB_RESCUE_WARNING, 0, 0, bytes), reason);
}

static void decline(struct fab_stream *stream)
{
    if (!fab_list_empty(&stream->ops) && stream->rescue.neighbours[FAB_RESCUE_PARENT].rank < 0)
        fab_rescue_warn(stream->offload, stream->reason, strlen(stream->reason));
    fab_list_each_safe (node, &stream->ops) {
        fab_container_of(node, struct fab_offload_op, node)->state = FAB_OFFLOAD_DECLINED;
        fab_list_remove(node);
    }
}

void fab_rescue_advance(struct fab_stream *stream)
{
    struct fab_rescue *rescue = &stream->rescue;
    if (stream->cancelled || (!rescue->begun && fab_list_empty(&stream->ops)))
        return;
    if (!rescue->begun)
        begin(stream);
    for (int index = 0; index < FAB_RESCUE_NEIGHBOURS; index++) {
        struct fab_rescuer *neighbour = &rescue->neighbours[index];
        while (neighbour->heard && is_before(neighbour->has, stream->received))
            hand_over(stream, neighbour->rank, neighbour->has++);
    }
    if (!rescue->reported && find_unreported(rescue) < 0) {
        rescue->reported = true;
        tell(stream, FAB_RESCUE_PARENT, FAB_RESCUE_REPORT, rescue->frontier, "");
        if (rescue->neighbours[FAB_RESCUE_PARENT].rank < 0)
            judge(stream, rescue->frontier);
    }
    rescue->settled = rescue->judged && stream->received == rescue->frontier;
    if (rescue->settled)
        decline(stream);
}

void fab_rescue_hear(struct fab_stream *stream, int rank, const struct fab_header *header,
                     const void *payload)
{
    struct fab_rescue *rescue = &stream->rescue;
    struct fab_rescuer *neighbour = rescue->neighbours;
    while (neighbour->rank != rank)
        if (++neighbour == rescue->neighbours + FAB_RESCUE_NEIGHBOURS)
            return;
    if (stream->cancelled)
        return;

    uint32_t count = header->key.slice;
    if (header->type == FAB_RESCUE_HAVE) {
        fab_error_set("%.*s", (int)header->bytes, header->bytes ? (const char *)payload : "");
        fab_stream_cut(stream);
        neighbour->heard = true;
        neighbour->has = count;
        if (!rescue->begun)
            begin(stream);
    } else if (header->type == FAB_RESCUE_PART) {
        /* Two neighbours may both send it. */
        if (count == stream->received)
            fab_stream_take(stream, header->signature.count, payload, header->bytes);
        if (!is_before(count, neighbour->has))
            neighbour->has = count + 1;
    } else if (header->type == FAB_RESCUE_REPORT) {
        neighbour->reported = true;
        neighbour->most = count;
        if (is_before(rescue->frontier, count))
            rescue->frontier = count;
    } else {
        judge(stream, count);
    }
    stream->moved = true;
    fab_rescue_advance(stream);
}

int fab_rescue_blocker(const struct fab_stream *stream)
{
    const struct fab_rescue *rescue = &stream->rescue;
    int rank = find_unreported(rescue);
    if (rank >= 0)
        return rank;
    /* What we lack comes from a subtree that has it, or else from above. */
    for (int child = FAB_RESCUE_PARENT + 1; rescue->judged && child < FAB_RESCUE_NEIGHBOURS;
         child++)
        if (rescue->neighbours[child].reported &&
            rescue->neighbours[child].most == rescue->frontier)
            return rescue->neighbours[child].rank;
    return rescue->neighbours[FAB_RESCUE_PARENT].rank;
}
