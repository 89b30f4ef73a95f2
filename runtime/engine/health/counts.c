#include "runtime/engine/health/counts.h"

#include <stdlib.h>

struct counts {
    struct fab_list node;
    uint64_t call;
    struct fab_traffic by_rank[];
};

/* A buffer without counts is that of a gatherv or scatterv, and concerns the root alone. */
static size_t count_for(const struct fab_buffer *buffer, int rank, int root)
{
    return buffer->counts ? buffer->counts[rank] : rank == root ? buffer->count : 0;
}

/* Takes the list of a call that is no longer recent, if there is one. */
static struct counts *find_room(fab_comm *comm)
{
    struct counts *oldest = fab_container_of(comm->counts.next, struct counts, node);
    if (fab_list_empty(&comm->counts) ||
        oldest->call + FAB_RECENT_CALLS > fab_comm_first_unfinished(comm))
        return malloc(sizeof *oldest + comm->size * sizeof *oldest->by_rank);
    fab_list_remove(&oldest->node);
    return oldest;
}

void fab_counts_note(const struct fab_call *call)
{
    fab_comm *comm = call->request.comm;
    int root = call->schedule->shape.root;
    struct counts *counts = find_room(comm);
    if (!counts)
        return; /* only the words for a mismatch would suffer */
    counts->call = call->request.call;
    for (int rank = 0; rank < comm->size; rank++)
        counts->by_rank[rank] = (struct fab_traffic){count_for(&call->input, rank, root),
                                                     count_for(&call->output, rank, root)};
    fab_list_append(&comm->counts, &counts->node);
}

const struct fab_traffic *fab_counts_recall(const fab_comm *comm, uint64_t call)
{
    fab_list_each (node, &comm->counts)
        if (fab_container_of(node, struct counts, node)->call == call)
            return fab_container_of(node, struct counts, node)->by_rank;
    return NULL;
}

void fab_counts_free(fab_comm *comm)
{
    fab_list_each_safe (node, &comm->counts)
        free(fab_container_of(node, struct counts, node));
}
