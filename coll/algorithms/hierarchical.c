/* Hierarchical: meet on the board, cross the network once, and meet on the board again. The middle
 * part is whichever flat algorithm is cheapest among the hosts.
 *
 * A long vector is cut into columns, and local rank j of every host carries column j, so that all
 * of them share the work. Hosts may hold unequal numbers of ranks: there are only as many columns
 * as the emptiest has. Blocks, and short vectors, are carried by each host's first rank.
 *
 * It keeps the rank tree's order only where hosts hold whole subtrees.
 *
 *   2 meetings + 3 m c + the flat algorithm's cost among the hosts */
#include "coll/algorithms/algorithms.h"
#include "coll/choose.h"
#include "coll/slicing.h"

enum { POSTED = 1, CROSSED = 2 };

/* A narrower column is not worth its own messages. */
#define COLUMN_BYTES_LEAST (32 * FAB_KIB)

struct crossing {
    struct fab_problem problem;
    struct fab_choice choice;
    int columns;
};

/* All columns share a host's wire, so the choice among hosts goes by the whole size. */
static struct crossing crossing_for(const struct fab_problem *problem)
{
    struct crossing crossing = {*problem, .columns = 1};
    crossing.problem.among_hosts = true;
    crossing.choice = fab_choose(&crossing.problem, NULL);
    if (fab_collective_is_vector(problem->collective))
        crossing.columns =
            (int)fab_clamp(problem->bytes / COLUMN_BYTES_LEAST, 1, problem->layout->fewest_local);
    return crossing;
}

/* One rank's part. `among_hosts` makes sense only if it carries a column. */
struct part {
    struct crossing crossing;
    struct fab_task among_hosts;
    struct fab_area board;
    int local, local_size;
    bool carries;
};

static struct part part_of(const struct fab_task *task)
{
    const struct fab_layout *layout = task->problem->layout;
    struct part part = {crossing_for(task->problem), *task, .board = fab_board(task)};
    part.local = part.board.row.first;
    part.local_size = part.board.row.modulus;
    part.carries = part.local < part.crossing.columns;

    struct fab_task *inner = &part.among_hosts;
    inner->size = layout->hosts;
    inner->me = layout->host_of[task->rank];
    inner->root = layout->host_of[task->problem->root];
    inner->segments = fab_method_segments(part.crossing.choice.method, &part.crossing.problem);
    inner->first_block = part.local * inner->segments;
    inner->whole_hosts = !fab_collective_is_vector(task->problem->collective);
    inner->in = inner->out = part.board;
    inner->in_place = true;
    return part;
}

static void cross(struct part *part)
{
    part->among_hosts.problem = &part->crossing.problem;
    part->among_hosts.plan->host_column = part->local;
    part->crossing.choice.method->build(&part->among_hosts);
}

/* Posts the input, and folds this rank's column of the whole host into `into`. */
static void reduce_on_host(const struct fab_task *task, const struct part *part,
                           struct fab_area into)
{
    struct fab_span column = fab_all_segments(&part->among_hosts), posted = fab_all_segments(task);
    if (part->carries) {
        int width = task->segments / part->crossing.columns;
        posted = fab_segments(task, (part->local + 1) * width, task->segments - width);
    }
    fab_add_move(task, 1, fab_local(posted, task->in, part->board));
    fab_add_signal(task, POSTED);
    if (!part->carries)
        return;
    fab_add_await(task, POSTED, part->local + 1, part->local_size - 1);
    if (task->problem->collective != FAB_BARRIER)
        fab_add_fold(task, column, part->board, part->local_size, into, FAB_NO_AREA);
}

static void take_columns(const struct fab_task *task, const struct part *part)
{
    int columns = part->crossing.columns, width = task->segments / columns;
    struct fab_span each = fab_segments(task, 0, width);
    each.start.stride = width;
    fab_add_await(task, CROSSED, 0, columns);
    fab_add_move(task, columns, fab_local(each, fab_rows(part->board, 0, 1), task->out));
}

static void cross_and_signal(struct part *part)
{
    if (part->carries) {
        cross(part);
        fab_add_signal(&part->among_hosts, CROSSED);
    }
}

static void build_reduction(const struct fab_task *task)
{
    struct part part = part_of(task);
    reduce_on_host(task, &part, part.board);
    cross_and_signal(&part);
    if (task->problem->collective != FAB_REDUCE || task->me == task->root)
        take_columns(task, &part);
}

static void build_reduce_scatter(const struct fab_task *task)
{
    struct part part = part_of(task);
    if (part.carries) {
        part.among_hosts.in = fab_scratch(task, 0, task->segments);
        part.among_hosts.in_place = false;
    }
    reduce_on_host(task, &part, part.among_hosts.in);
    cross_and_signal(&part);
    fab_add_await(task, CROSSED, 0, 1);
    fab_add_move(task, 1,
                 fab_local(fab_segments(task, task->me, 1), fab_rows(part.board, 0, 0), task->out));
}

static void build_allgather(const struct fab_task *task)
{
    struct part part = part_of(task);
    fab_add_move(task, 1, fab_local(fab_segments(task, task->me, 1), task->in, part.board));
    if (part.carries) {
        struct fab_span guests = fab_each_segment(task, task->me + 1, 1);
        fab_add_await(task, POSTED, 1, part.local_size - 1);
        fab_add_move(task, part.local_size - 1,
                     fab_local(guests, fab_rows(part.board, 1, 1), part.board));
    } else {
        fab_add_signal(task, POSTED);
    }
    cross_and_signal(&part);
    take_columns(task, &part);
}

static void build_broadcast(const struct fab_task *task)
{
    struct part part = part_of(task);
    if (part.among_hosts.me != part.among_hosts.root) {
        cross_and_signal(&part);
        take_columns(task, &part);
        return;
    }

    struct fab_span all = fab_all_segments(task);
    int source = fab_layout_local_index(task->problem->layout, task->problem->root);
    part.among_hosts.out = fab_rows(part.board, source, 0);
    if (task->me == task->root) {
        fab_add_move(task, 1, fab_local(all, task->out, part.board));
        fab_add_signal(task, POSTED);
    } else {
        fab_add_await(task, POSTED, source, 1);
    }
    if (part.carries)
        cross(&part);
    if (task->me != task->root)
        fab_add_move(task, 1, fab_local(all, part.among_hosts.out, task->out));
}

static int segments(const struct fab_problem *problem)
{
    struct crossing crossing = crossing_for(problem);
    return crossing.columns * fab_method_segments(crossing.choice.method, &crossing.problem);
}

static size_t chunk(const struct fab_problem *problem, int blocks)
{
    struct crossing crossing = crossing_for(problem);
    const struct fab_method *inner = crossing.choice.method;
    return inner->chunk ? inner->chunk(&crossing.problem, blocks) : FAB_CHUNK_BYTES;
}

static fab_cost cost(const struct fab_problem *problem)
{
    if (problem->ordered && !fab_layout_follows_rank_tree(problem->layout))
        return FAB_COST_NEVER;
    struct crossing crossing = crossing_for(problem);
    uint64_t local = problem->layout->most_local, bytes = fab_cost_total_bytes(problem);
    uint64_t folded =
        fab_collectives[problem->collective].reduces ? local * bytes / crossing.columns : 0;
    return crossing.choice.cost +
           fab_cost_on_board(
               problem, (struct fab_effort){2, local, 2 * bytes + folded, 1, 2, 3 * bytes, false});
}

#define MOVES (FAB_ON_SHARED_HOSTS | FAB_HOLDS_ALL | FAB_ALTERNATES)
#define FOLDS (MOVES | FAB_KEEPS_ORDER)

static const struct fab_method methods[] = {
    {FAB_ALLREDUCE, build_reduction, cost, FOLDS, segments, chunk},
    {FAB_REDUCE, build_reduction, cost, FOLDS, segments, chunk},
    {FAB_BARRIER, build_reduction, cost, MOVES, segments, chunk},
    {FAB_BROADCAST, build_broadcast, cost, MOVES, segments, chunk},
    {FAB_REDUCE_SCATTER, build_reduce_scatter, cost, FOLDS | FAB_TAKES_UNEVEN, NULL, chunk},
    {FAB_ALLGATHER, build_allgather, cost, MOVES | FAB_TAKES_UNEVEN, NULL, chunk},
};

const struct fab_algorithm fab_hierarchical = {"hierarchical", methods, FAB_LENGTH(methods)};
