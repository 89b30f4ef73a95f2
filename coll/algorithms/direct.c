/* Direct: on one host, ranks post their data on the board and read each other's. Nothing is
 * forwarded, and every reduction is one fold in the rank tree's order.
 *
 * A vector is reduced in one of three ways, with c the time to copy or fold a byte:
 *
 *   by everyone   one meeting, for the shortest          a + n flags + n m c
 *   in shares     each rank folds one segment            2 a + 2 n flags + 3 m c
 *   by a leader   the least work in all, when crowded    2 a + n flags + n m c
 *
 * Where every rank can lend its input, that is not posted: the others read it where it lies, and
 * its owner waits until they have. Where all lend their outputs too, each delivers its share of an
 * allreduce straight into them. */
#include "coll/algorithms/algorithms.h"
#include "coll/slicing.h"

/* Ranks may give up on loans even after reading some, so posting comes later than both. */
enum { OFFERED = 1, DONE_READING, POSTED, REDUCED };

/* Shorter slices spend more on meetings, and longer ones leave the cache before they are read. A
 * meeting is cheap among a few ranks with a core each, so their blocks stay shorter still. */
#define CACHED_SLICE_BYTES (512 * FAB_KIB)
#define CACHED_BLOCK_BYTES (64 * FAB_KIB)

/* A share must be worth the second time that its rank gets a crowded core. */
#define CROWDED_SHARE_BYTES_LEAST (8 * FAB_KIB)

static struct fab_area row_of(const struct fab_task *task, int member)
{
    return fab_rows(fab_board(task), member, 0);
}

static struct fab_span own_segment(const struct fab_task *task)
{
    return fab_segments(task, task->me, 1);
}

static struct fab_span other_segments(const struct fab_task *task)
{
    return fab_segments(task, task->me + 1, task->size - 1);
}

static void await_others(const struct fab_task *task, int phase)
{
    fab_add_await(task, phase, task->me + 1, task->size - 1);
}

static bool borrows(const struct fab_task *task)
{
    return task->variant == FAB_LENT || task->variant == FAB_LENT_BOTH;
}

static void post(const struct fab_task *task, struct fab_span blocks, struct fab_area from)
{
    fab_add_move(task, 1, fab_local(blocks, from, fab_board(task)));
    fab_add_signal(task, POSTED);
}

/* Shows the others these blocks of the input, in `board` unless it is lent. */
static void show(const struct fab_task *task, struct fab_span blocks, struct fab_area board)
{
    if (!borrows(task))
        fab_add_move(task, 1, fab_local(blocks, task->in, board));
    fab_add_signal(task, borrows(task) ? OFFERED : POSTED);
}

/* Waits for what the others show, and returns where it is. */
static struct fab_area view(const struct fab_task *task, struct fab_area board)
{
    await_others(task, borrows(task) ? OFFERED : POSTED);
    if (!borrows(task))
        return board;
    fab_add_borrow(task);
    return fab_loan(task);
}

static void return_loans(const struct fab_task *task)
{
    if (!borrows(task))
        return;
    fab_add_signal(task, DONE_READING);
    await_others(task, DONE_READING);
    fab_add_borrow(task);
}

/* Copies each other member's segment from that member's row of `rows`. */
static void collect(const struct fab_task *task, struct fab_area rows)
{
    fab_add_move(task, task->size - 1,
                 fab_local(fab_each_segment(task, task->me + 1, 1), fab_rows(rows, task->me + 1, 1),
                           task->out));
}

static void take_from(const struct fab_task *task, int member, int phase, struct fab_span blocks)
{
    fab_add_await(task, phase, member, 1);
    fab_add_move(task, 1, fab_local(blocks, row_of(task, member), task->out));
}

static void fold(const struct fab_task *task, struct fab_span blocks, struct fab_area into,
                 struct fab_area copy)
{
    struct fab_area rows = view(task, fab_board(task));
    if (task->problem->collective != FAB_BARRIER)
        fab_add_fold(task, blocks, rows, task->size, into, copy);
}

static void build_by_everyone(const struct fab_task *task)
{
    show(task, fab_all_segments(task), fab_board(task));
    fold(task, fab_all_segments(task), task->out, FAB_NO_AREA);
}

static void build_by_leader(const struct fab_task *task)
{
    struct fab_span all = fab_all_segments(task);
    bool for_all = task->problem->collective != FAB_REDUCE;
    if (task->me == task->root) {
        fold(task, all, task->out, for_all ? fab_board(task) : FAB_NO_AREA);
        fab_add_signal(task, REDUCED);
    } else {
        post(task, all, task->in);
        if (for_all)
            take_from(task, task->root, REDUCED, all);
    }
}

static void build_by_delivery(const struct fab_task *task)
{
    fab_add_signal(task, OFFERED);
    fold(task, own_segment(task), task->out, fab_rows(fab_loaned_output(task), task->me + 1, 1));
    fab_add_signal(task, REDUCED);
    await_others(task, REDUCED);
}

static void build_in_shares(const struct fab_task *task)
{
    if (task->variant == FAB_LENT_BOTH) {
        build_by_delivery(task);
        return;
    }
    bool wanted = task->problem->collective == FAB_ALLREDUCE || task->me == task->root;
    /* With no posts in the rows, results share a slot, so that trading banks still pays. */
    struct fab_area results = fab_board(task);
    results.packed = borrows(task);
    show(task, other_segments(task), fab_board(task));
    fold(task, own_segment(task), wanted ? task->out : results, wanted ? results : FAB_NO_AREA);
    fab_add_signal(task, REDUCED);
    if (wanted) {
        await_others(task, REDUCED);
        collect(task, results);
    }
}

/* The choice of a method cannot know of loans, with which shares are the least work by far. So the
 * other two turn to them, if the vector is long enough to be given a segment for each rank. */
static void build_short(const struct fab_task *task)
{
    (borrows(task) ? build_in_shares : build_by_everyone)(task);
}

static int segments_of_short(const struct fab_problem *problem)
{
    return problem->bytes >= FAB_LENT_BYTES_LEAST ? fab_problem_members(problem) : 1;
}

static void build_crowded(const struct fab_task *task)
{
    (borrows(task) ? build_in_shares : build_by_leader)(task);
}

static int segments_of_crowded(const struct fab_problem *problem)
{
    int members = fab_problem_members(problem);
    size_t share = fab_min(problem->bytes, CACHED_SLICE_BYTES) / members;
    return problem->machine.crowding > 1 && share >= CROWDED_SHARE_BYTES_LEAST ? members : 1;
}

static void build_reduce_scatter(const struct fab_task *task)
{
    show(task, other_segments(task), fab_board(task));
    fold(task, own_segment(task), task->out, FAB_NO_AREA);
    return_loans(task);
}

static void build_scan(const struct fab_task *task)
{
    int operands = task->me + (task->problem->collective == FAB_SCAN);
    post(task, fab_all_segments(task), task->in);
    fab_add_await(task, POSTED, 0, task->me);
    if (operands > 0)
        fab_add_fold(task, fab_all_segments(task), fab_board(task), operands, task->out,
                     FAB_NO_AREA);
}

static void build_broadcast(const struct fab_task *task)
{
    if (task->me == task->root)
        post(task, fab_all_segments(task), task->out);
    else
        take_from(task, task->root, POSTED, fab_all_segments(task));
}

static void build_scatter(const struct fab_task *task)
{
    if (task->me == task->root) {
        post(task, other_segments(task), task->in);
        fab_add_pass_through(task, own_segment(task));
    } else {
        take_from(task, task->root, POSTED, own_segment(task));
    }
}

static void build_gather(const struct fab_task *task)
{
    /* A lone block goes to the start of the row, where a short one shares the flag's line. */
    struct fab_area board = fab_board(task);
    bool for_all = task->problem->collective == FAB_ALLGATHER;
    board.packed = true;

    if (for_all || task->me != task->root)
        show(task, own_segment(task), board);
    if (for_all || task->me == task->root) {
        fab_add_pass_through(task, own_segment(task));
        collect(task, view(task, board));
    }
    return_loans(task);
}

/* A block's slot is the distance that it goes, so that ranks read and write the same slots. */
static void build_alltoall(const struct fab_task *task)
{
    int me = task->me, above = task->size - 1 - me;
    struct fab_area board = fab_board(task);
    board.packed = true;
    show(task, other_segments(task), board);
    fab_add_pass_through(task, own_segment(task));
    struct fab_area rows = view(task, board);
    if (borrows(task)) {
        rows.packed = true;
        rows.base = me;
        collect(task, rows);
        return_loans(task);
        return;
    }

    board.row_slots = -1;
    board.base = me - 1;
    fab_add_move(task, me,
                 fab_local(fab_each_segment(task, 0, 1), fab_rows(board, 0, 1), task->out));
    board.base += task->size;
    fab_add_move(
        task, above,
        fab_local(fab_each_segment(task, me + 1, 1), fab_rows(board, me + 1, 1), task->out));
}

static size_t longest_chunk(int blocks)
{
    return fab_max(CACHED_SLICE_BYTES / blocks, 4 * FAB_KIB);
}

static size_t chunk(const struct fab_problem *problem, int blocks)
{
    size_t longest = longest_chunk(blocks);
    return problem->machine.crowding > 1 ? longest : fab_min(longest, CACHED_BLOCK_BYTES);
}

/* On crowded cores a meeting costs a turn of every rank. Where blocks are only copied, saving those
 * outweighs keeping the slice in the cache. */
static size_t chunk_of_copies(const struct fab_problem *problem, int blocks)
{
    return fab_max(chunk(problem, blocks), problem->machine.crowding > 1 ? CACHED_BLOCK_BYTES : 0);
}

/* An alltoall touches the most memory between two uses of a bank. If a core's cache cannot hold
 * that anyway, short blocks only add meetings. */
static size_t chunk_of_alltoall(const struct fab_problem *problem, int blocks)
{
    return fab_max(chunk_of_copies(problem, blocks),
                   problem->machine.small_caches ? longest_chunk(blocks) : 0);
}

static fab_cost cost_by_everyone(const struct fab_problem *problem)
{
    uint64_t size = problem->layout->size, bytes = fab_cost_total_bytes(problem);
    return fab_cost_on_board(problem, (struct fab_effort){1, size, (size + 1) * bytes + bytes / 8,
                                                          .mean_bytes = (size + 2) * bytes});
}

static fab_cost cost_by_leader(const struct fab_problem *problem)
{
    uint64_t size = problem->layout->size, bytes = fab_cost_total_bytes(problem);
    uint64_t hops = problem->collective == FAB_REDUCE ? 1 : 2;
    return fab_cost_on_board(problem,
                             (struct fab_effort){hops, size, (size + 2 * hops - 1) * bytes, 1,
                                                 2 * size, .mean_bytes = (hops + 1) * bytes});
}

/* On crowded cores each rank comes to all the rows with a cold cache, in pieces that get shorter.
 */
static fab_cost cost_in_shares(const struct fab_problem *problem)
{
    uint64_t size = problem->layout->size, bytes = fab_cost_total_bytes(problem);
    return fab_cost_on_board(
        problem, (struct fab_effort){2, 2 * size, 3 * bytes,
                                     .mean_bytes = (6 + fab_cost_depth(problem)) * bytes / 2});
}

static fab_cost cost_with_everyone(const struct fab_problem *problem)
{
    return fab_cost_on_board(problem,
                             (struct fab_effort){1, problem->layout->size,
                                                 .bytes = 3 * fab_cost_total_bytes(problem) / 2});
}

static fab_cost cost_with_root(const struct fab_problem *problem)
{
    uint64_t total = fab_cost_total_bytes(problem);
    uint64_t each =
        problem->collective == FAB_BROADCAST ? total : 2 * fab_cost_share_bytes(problem);
    return fab_cost_on_board(
        problem, (struct fab_effort){1, 1, total, 1, problem->layout->size, .mean_bytes = each});
}

#define MOVES      (FAB_ON_ONE_HOST | FAB_HOLDS_ALL)
#define FOLDS      (MOVES | FAB_KEEPS_ORDER | FAB_FOLDS_ONCE)
#define LENDS_BOTH (FAB_BORROWS | FAB_DELIVERS)

static const struct fab_method methods[] = {
    {FAB_ALLREDUCE, build_short, cost_by_everyone, FOLDS | LENDS_BOTH, segments_of_short, chunk},
    {FAB_ALLREDUCE, build_in_shares, cost_in_shares, FOLDS | LENDS_BOTH, fab_problem_members,
     chunk},
    {FAB_ALLREDUCE, build_crowded, cost_by_leader, FOLDS | LENDS_BOTH, segments_of_crowded, chunk},
    {FAB_REDUCE, build_by_leader, cost_by_leader, FOLDS, NULL, chunk},
    {FAB_REDUCE, build_in_shares, cost_in_shares, FOLDS, fab_problem_members, chunk},
    {FAB_BARRIER, build_by_everyone, cost_by_everyone, MOVES, NULL, chunk},
    {FAB_BARRIER, build_by_leader, cost_by_leader, MOVES, NULL, chunk},
    {FAB_SCAN, build_scan, cost_by_everyone, FOLDS, NULL, chunk},
    {FAB_EXSCAN, build_scan, cost_by_everyone, FOLDS, NULL, chunk},
    {FAB_REDUCE_SCATTER, build_reduce_scatter, cost_with_everyone,
     FOLDS | FAB_TAKES_UNEVEN | FAB_BORROWS, NULL, chunk},
    {FAB_ALLGATHER, build_gather, cost_with_everyone,
     MOVES | FAB_POSTS_ONE | FAB_TAKES_UNEVEN | FAB_BORROWS, NULL, chunk_of_copies},
    {FAB_ALLTOALL, build_alltoall, cost_with_everyone, MOVES | FAB_BORROWS, NULL,
     chunk_of_alltoall},
    {FAB_BROADCAST, build_broadcast, cost_with_root, MOVES, NULL, chunk},
    {FAB_GATHER, build_gather, cost_with_root, MOVES | FAB_POSTS_ONE, NULL, chunk},
    {FAB_SCATTER, build_scatter, cost_with_root, MOVES, NULL, chunk},
};

const struct fab_algorithm fab_direct = {"direct", methods, FAB_LENGTH(methods)};
