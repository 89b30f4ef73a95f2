/* A communicator's streams: one in each tree of aggregators, made when it is first used. Where
 * hosts are the members, the ranks with the same local index have streams of their own. */
#include "runtime/offload/stream.h"

#include <stdlib.h>

struct fab_offload_group {
    struct fab_offload *offload;
    uint64_t id;
    const struct fab_layout *layout;
    const int *ranks;
    int members, me;
    int column; /* -1 if the members are the ranks themselves */
    struct fab_aggregation aggregation;
    struct fab_branch branches[FAB_TREES_MAX];
    struct fab_stream *streams[FAB_TREES_MAX];
};

static int rank_at(const struct fab_offload_group *group, int member, int column)
{
    const struct fab_layout *layout = group->layout;
    if (member < 0 || member >= group->members)
        return -1;
    return group
        ->ranks[group->column < 0 ? member : layout->order[layout->host_starts[member] + column]];
}

static fab_status plan_trees(struct fab_offload_group *group)
{
    const struct fab_directory *directory = &group->offload->directory;
    const struct fab_roster *roster = &group->offload->net->roster;
    int *leaves = malloc(group->members * sizeof *leaves);
    if (!leaves)
        return fab_fail_memory("the trees of aggregators");
    for (int member = 0; member < group->members; member++)
        leaves[member] =
            roster->seats ? (int)roster->seats[rank_at(group, member, 0)].leaf : FAB_NO_LEAF;
    struct fab_forest forest = {directory->sites, directory->count, leaves, group->members,
                                (int)fab_max(roster->machine.rails, 1)};
    fab_status status = fab_forest_plan(&forest, group->me, &group->aggregation, group->branches);
    free(leaves);
    return status;
}

fab_status fab_offload_group_open(struct fab_offload *offload, uint64_t id,
                                  const struct fab_layout *layout, const int *members, int rank,
                                  struct fab_offload_group **opened)
{
    struct fab_offload_group *group = malloc(sizeof *group);
    if (!group)
        return fab_fail_memory("a communicator's aggregators");
    *group =
        (struct fab_offload_group){offload, id, layout, members, layout->size, rank, .column = -1};
    if (fab_aggregates_by_host(layout, &offload->net->roster.machine)) {
        group->members = layout->hosts;
        group->me = layout->host_of[rank];
        group->column = fab_layout_local_index(layout, rank);
    }
    fab_status status = plan_trees(group);
    if (status == FAB_OK)
        *opened = group;
    else
        free(group);
    return status;
}

void fab_offload_group_close(struct fab_offload_group *group, bool failed)
{
    for (int tree = 0; group && tree < FAB_TREES_MAX; tree++) {
        struct fab_stream *stream = group->streams[tree];
        if (!stream)
            continue;
        if (failed)
            fab_stream_cancel(stream);
        if (stream->state != FAB_STREAM_CUT)
            fab_stream_say(stream, FAB_UP_LEAVE, NULL, 0);
        stream->orphaned = true;
        fab_stream_collect(stream);
    }
    free(group);
}

struct fab_aggregation fab_offload_group_describe(const struct fab_offload_group *group)
{
    return group->aggregation;
}

static void join(const struct fab_offload_group *group, const struct fab_branch *branch,
                 struct fab_stream *stream)
{
    struct fab_join join = {group->layout->size, branch->own.child, branch->own.children,
                            .levels = branch->levels};
    if (branch->above.aggregator != FAB_NO_AGGREGATOR) {
        join.parent_child = branch->above.child;
        join.parent_children = branch->above.children;
        join.parent = group->offload->directory.addresses[branch->above.aggregator];
    }
    fab_stream_say(stream, FAB_UP_JOIN, &join, sizeof join);
}

static fab_status open_stream(struct fab_offload_group *group, int tree)
{
    const struct fab_branch *branch = &group->branches[tree];
    int me = group->me, column = group->column;
    FAB_TRY(fab_stream_create(group->offload, fab_hash(fab_hash(group->id, column), tree),
                              branch->own.aggregator, &group->streams[tree]));
    struct fab_stream *stream = group->streams[tree];
    stream->levels = branch->levels;
    stream->next_rank = rank_at(group, (me + 1) % group->members, column);
    int neighbours[FAB_RESCUE_NEIGHBOURS] = {me > 0 ? (me - 1) / 2 : -1, 2 * me + 1, 2 * me + 2};
    for (int i = 0; i < FAB_RESCUE_NEIGHBOURS; i++)
        stream->rescue.neighbours[i].rank = rank_at(group, neighbours[i], column);
    join(group, branch, stream);
    fab_stream_claim_rescue(stream);
    return FAB_OK;
}

fab_status fab_offload_submit(struct fab_offload_group *group, struct fab_offload_op *op)
{
    int tree = (int)(op->spread % group->aggregation.trees);
    if (!group->streams[tree])
        FAB_TRY(open_stream(group, tree));
    fab_stream_submit(group->streams[tree], op);
    return FAB_OK;
}

bool fab_offload_advance(struct fab_offload_op *op)
{
    struct fab_stream *stream = op->stream;
    fab_stream_advance(stream);
    bool moved = stream->moved;
    stream->moved = false;
    return moved;
}

void fab_offload_cancel(struct fab_offload_op *op)
{
    fab_list_remove(&op->node);
    fab_stream_cancel(op->stream);
}

int fab_offload_blocker(const struct fab_offload_op *op)
{
    const struct fab_stream *stream = op->stream;
    int rank = stream->rescue.begun ? fab_rescue_blocker(stream) : -1;
    return rank >= 0 ? rank : stream->next_rank;
}

unsigned fab_offload_transport(const struct fab_offload_op *op)
{
    const struct fab_link *link = op->stream->tether->peer->link;
    return link ? link->transport : 0;
}
