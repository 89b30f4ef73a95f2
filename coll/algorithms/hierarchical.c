/* Hierarchical: meet on the board, cross the network once, and meet on the board again. The middle
 * part is whichever flat algorithm is cheapest among the hosts.
 *
 * The data is cut into columns, and local rank j of every host carries column j. So they share the
 * work, and since they use the same rail, each rail gets a ring or tree of its own and nothing
 * crosses between rails. A vector has as many columns as the emptiest host has ranks, or fewer if
 * it is short. Blocks have a column for each local rank where all hosts hold equally many; else
 * each host's first rank carries them all. An alltoall needs no first meeting.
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
};

/* The choice among hosts goes by the bytes on one rail, which its columns share. */
static struct crossing crossing_of(const struct fab_problem *problem, int columns)
{
    struct crossing crossing = {.problem = *problem};
    crossing.problem.among_hosts = true;
    crossing.problem.columns = columns;
    if (problem->collective == FAB_ALLTOALL)
        crossing.problem.bytes = fab_min(problem->bytes, UINT32_MAX) * columns;
    crossing.problem.bytes /= fab_clamp(problem->machine.rails, 1, columns);
    crossing.choice = fab_choose(&crossing.problem, problem->in_network ? &fab_innetwork : NULL);
    return crossing;
}

static int default_columns(const struct fab_problem *problem)
{
    if (!fab_collective_is_vector(problem->collective))
        return 1;
    return (int)fab_clamp(problem->bytes / COLUMN_BYTES_LEAST, 1, problem->layout->fewest_local);
}

/* One rank's part. `among_hosts` makes sense only if it carries a column. */
struct part {
    struct crossing crossing;
    struct fab_task among_hosts;
    struct fab_area board;
    int local, local_size;
    bool carries;
};

static struct part part_of(const struct fab_task *task, int columns)
{
    const struct fab_layout *layout = task->problem->layout;
    struct part part = {crossing_of(task->problem, columns), *task, .board = fab_board(task)};
    part.local = part.board.row.first;
    part.local_size = part.board.row.modulus;
    part.carries = part.local < columns;

    struct fab_task *inner = &part.among_hosts;
    inner->size = layout->hosts;
    inner->me = layout->host_of[task->rank];
    inner->root = layout->host_of[task->problem->root];
    inner->segments = fab_method_segments(part.crossing.choice.method, &part.crossing.problem);
    inner->whole_hosts =
        !fab_collective_is_vector(task->problem->collective) && !task->plan->by_column;
    inner->first_block = inner->whole_hosts ? 0 : part.local * inner->segments;
    inner->in = inner->out = part.board;
    inner->in_place = true;
    return part;
}

static void cross(struct part *part)
{
    part->among_hosts.problem = &part->crossing.problem;
    part->among_hosts.plan->host_column = part->local;
    fab_add_aggregate(&part->among_hosts, part->crossing.problem.in_network);
    part->crossing.choice.method->build(&part->among_hosts);
    fab_end_fallback(&part->among_hosts, part->crossing.problem.in_network);
}

static void cross_and_signal(struct part *part)
{
    if (part->carries) {
        cross(part);
        fab_add_signal(&part->among_hosts, CROSSED);
    }
}

static void post(const struct fab_task *task, const struct part *part, struct fab_span blocks,
                 struct fab_area from)
{
    fab_add_move(task, 1, fab_local(blocks, from, part->board));
    fab_add_signal(task, POSTED);
}

static void await_host(const struct fab_task *task, const struct part *part, int phase)
{
    fab_add_await(task, phase, part->local + 1, part->local_size - 1);
}

/* Posts the input, and folds this rank's column of the whole host into the crossing's input. */
static void reduce_on_host(const struct fab_task *task, const struct part *part)
{
    if (!part->carries) {
        post(task, part, fab_all_segments(task), task->in);
        return;
    }
    int width = task->segments / part->crossing.problem.columns;
    post(task, part, fab_segments(task, (part->local + 1) * width, task->segments - width),
         task->in);
    await_host(task, part, POSTED);
    if (task->problem->collective != FAB_BARRIER)
        fab_add_fold(task, fab_all_segments(&part->among_hosts), part->board, part->local_size,
                     part->among_hosts.in, FAB_NO_AREA);
}

static void take_columns(const struct fab_task *task, const struct part *part)
{
    int columns = part->crossing.problem.columns, width = task->segments / columns;
    struct fab_span each = fab_segments(task, 0, width);
    each.start.stride = width;
    fab_add_await(task, CROSSED, 0, columns);
    fab_add_move(task, columns, fab_local(each, fab_rows(part->board, 0, 1), task->out));
}

static void build_reduction(const struct fab_task *task)
{
    struct part part = part_of(task, default_columns(task->problem));
    reduce_on_host(task, &part);
    cross_and_signal(&part);
    if (task->problem->collective != FAB_REDUCE || task->me == task->root)
        take_columns(task, &part);
}

static void build_broadcast(const struct fab_task *task)
{
    struct part part = part_of(task, default_columns(task->problem));
    if (part.among_hosts.me != part.among_hosts.root) {
        cross_and_signal(&part);
        take_columns(task, &part);
        return;
    }

    int source = fab_layout_local_index(task->problem->layout, task->problem->root);
    part.among_hosts.out = fab_rows(part.board, source, 0);
    if (task->me == task->root)
        post(task, &part, fab_all_segments(task), task->out);
    else
        fab_add_await(task, POSTED, source, 1);
    if (part.carries)
        cross(&part);
    if (task->me != task->root)
        fab_add_move(task, 1, fab_local(fab_all_segments(task), part.among_hosts.out, task->out));
}

static int block_columns(const struct fab_task *task)
{
    return task->plan->by_column ? task->problem->layout->most_local : 1;
}

static void build_reduce_scatter(const struct fab_task *task)
{
    struct part part = part_of(task, block_columns(task));
    struct fab_task *inner = &part.among_hosts;
    if (part.carries)
        inner->in = fab_scratch(inner, 0, inner->segments);
    inner->in_place = false;
    reduce_on_host(task, &part);
    if (task->plan->by_column) {
        inner->out = task->out;
        cross(&part);
        return;
    }
    cross_and_signal(&part);
    fab_add_await(task, CROSSED, 0, 1);
    fab_add_move(task, 1,
                 fab_local(fab_segments(task, task->me, 1), fab_rows(part.board, 0, 0), task->out));
}

static void build_allgather(const struct fab_task *task)
{
    struct part part = part_of(task, block_columns(task));
    fab_add_move(task, 1, fab_local(fab_segments(task, task->me, 1), task->in, part.board));
    if (!part.carries) {
        fab_add_signal(task, POSTED);
    } else if (!task->plan->by_column) {
        struct fab_span guests = fab_each_segment(task, task->me + 1, 1);
        await_host(task, &part, POSTED);
        fab_add_move(task, part.local_size - 1,
                     fab_local(guests, fab_rows(part.board, 1, 1), part.board));
    }
    cross_and_signal(&part);
    take_columns(task, &part);
}

/* Copies what local rank `row` of each host sent for this rank. */
static void take_parcels(const struct fab_task *task, const struct part *part, int row)
{
    struct fab_area parcels = fab_rows(part->board, row, 0);
    parcels.base = part->local - row;
    fab_add_move(task, part->among_hosts.size,
                 fab_local(fab_each_segment(task, row, part->local_size), parcels, task->out));
}

/* Local rank j sends all that it has for a host to the rank j there, straight from its input and
 * into that rank's row. Each rank then picks its blocks from the rows of its host. */
static void build_alltoall(const struct fab_task *task)
{
    struct part part = part_of(task, task->problem->layout->most_local);
    part.among_hosts.in = task->in;
    part.among_hosts.in_place = false;
    cross_and_signal(&part);
    take_parcels(task, &part, part.local);
    await_host(task, &part, CROSSED);
    for (int ahead = 1; ahead < part.local_size; ahead++)
        take_parcels(task, &part, (part.local + ahead) % part.local_size);
}

static int segments(const struct fab_problem *problem)
{
    struct crossing crossing = crossing_of(problem, default_columns(problem));
    return crossing.problem.columns *
           fab_method_segments(crossing.choice.method, &crossing.problem);
}

static size_t chunk(const struct fab_problem *problem, int blocks)
{
    struct crossing crossing = crossing_of(problem, default_columns(problem));
    const struct fab_method *inner = crossing.choice.method;
    return inner->chunk ? inner->chunk(&crossing.problem, blocks) : FAB_CHUNK_BYTES;
}

static fab_cost cost_with(const struct fab_problem *problem, int columns)
{
    if (problem->ordered && !fab_layout_follows_rank_tree(problem->layout))
        return FAB_COST_NEVER;
    uint64_t local = problem->layout->most_local, bytes = fab_cost_total_bytes(problem);
    struct fab_effort effort = {
        .hops = 2,
        .messages = local * columns,
        .bytes = 2 * bytes +
                 (fab_collectives[problem->collective].reduces ? local * bytes / columns : 0),
        .mean_hops = 1,
        .all_messages = 2 * local * columns,
        .mean_bytes = problem->collective == FAB_ALLGATHER ? 3 * bytes / 2 : 3 * bytes,
    };
    /* It meets once, and posts only what stays on the host. */
    if (problem->collective == FAB_ALLTOALL) {
        effort.hops = 1;
        effort.bytes = effort.mean_bytes = bytes + bytes / problem->layout->hosts;
    }
    return crossing_of(problem, columns).choice.cost + fab_cost_on_board(problem, effort);
}

static fab_cost cost(const struct fab_problem *problem)
{
    return cost_with(problem, default_columns(problem));
}

static fab_cost cost_all_carry(const struct fab_problem *problem)
{
    const struct fab_layout *layout = problem->layout;
    return layout->fewest_local == layout->most_local ? cost_with(problem, layout->most_local)
                                                      : FAB_COST_NEVER;
}

#define MOVES   (FAB_ON_SHARED_HOSTS | FAB_HOLDS_ALL)
#define VECTOR  (MOVES | FAB_ALTERNATES)
#define GATHER  (MOVES | FAB_TAKES_UNEVEN)
#define SCATTER (MOVES | FAB_TAKES_UNEVEN | FAB_KEEPS_ORDER)

static const struct fab_method methods[] = {
    {FAB_ALLREDUCE, build_reduction, cost, VECTOR | FAB_KEEPS_ORDER, segments, chunk},
    {FAB_REDUCE, build_reduction, cost, VECTOR | FAB_KEEPS_ORDER, segments, chunk},
    {FAB_BARRIER, build_reduction, cost, VECTOR, segments, chunk},
    {FAB_BROADCAST, build_broadcast, cost, VECTOR, segments, chunk},
    {FAB_REDUCE_SCATTER, build_reduce_scatter, cost, .traits = SCATTER},
    {FAB_REDUCE_SCATTER, build_reduce_scatter, cost_all_carry, .traits = SCATTER | FAB_BY_COLUMN},
    {FAB_ALLGATHER, build_allgather, cost, .traits = GATHER},
    {FAB_ALLGATHER, build_allgather, cost_all_carry, .traits = GATHER | FAB_BY_COLUMN},
    {FAB_ALLTOALL, build_alltoall, cost_all_carry, .traits = MOVES},
};

const struct fab_algorithm fab_hierarchical = {"hierarchical", methods, FAB_LENGTH(methods)};
