/* Bruck: in round k every member sends to the one 2^k away. Any n takes ceil(log n) rounds.
 *
 * In an allgather a member passes on all that it has, and a barrier is the same with no data.
 * In an alltoall a block travels its distance bit by bit, so it is sent up to log n times and
 * passes through places made for other blocks: only for short blocks of one length.
 *
 *   allgather, barrier   log n a + (n-1)/n m b
 *   alltoall             log n (a + m/2 b) */
#include "coll/algorithms/algorithms.h"

static void build_allgather(const struct fab_task *task)
{
    int me = task->me;
    if (task->problem->collective == FAB_ALLGATHER)
        fab_add_pass_through(task, fab_segments(task, me, 1));
    for (int held = 1; held < task->size; held *= 2) {
        int count = (int)fab_min(fab_min(held, task->size - held), task->segments);
        fab_add_exchange(
            task, 1, fab_to(fab_member(task, me - held), fab_segments(task, me, count), task->out),
            fab_from(fab_member(task, me + held), fab_segments(task, me + held, count), task->out));
    }
}

/* The blocks whose distance has `bit` set, and which so move in its round. */
static int count_moving(int members, int bit)
{
    return members / (2 * bit) * bit + (members & bit ? members % bit : 0);
}

/* Copies the blocks whose distance has `bit` set between `work` and consecutive slots of `parcel`.
 * They come in runs of `bit`, and the last run may be short. Returns their number. */
static int add_packing(const struct fab_task *task, int bit, struct fab_area work,
                       struct fab_area parcel, bool unpack)
{
    int moving = count_moving(task->size, bit), runs = moving / bit, rest = moving % bit;
    parcel.packed = true;
    parcel.row_slots = bit;
    parcel.row.modulus = runs + 1;

    for (int part = 0; part < 2; part++) {
        int first_run = part ? runs : 0;
        struct fab_span span = fab_segments(task, (2 * first_run + 1) * bit, part ? rest : bit);
        struct fab_area rows = fab_rows(parcel, first_run, 1);
        span.start.stride = 2 * bit;
        fab_add_move(task, part ? 1 : runs,
                     unpack ? fab_local(span, rows, work) : fab_local(span, work, rows));
    }
    return moving;
}

static void build_alltoall(const struct fab_task *task)
{
    int me = task->me, size = task->size;
    struct fab_area work = fab_scratch(task, 0, size);
    struct fab_area leaving = fab_scratch(task, 0, size / 2),
                    arriving = fab_scratch(task, 0, size / 2);

    /* Slot d of `work` has the block that goes d members ahead, and in the end the one that came
     * from d behind. */
    struct fab_area by_distance = work;
    by_distance.packed = true;
    fab_add_move(task, 1, fab_local(fab_segments(task, me, size), task->in, by_distance));

    for (int bit = 1; bit < size; bit *= 2) {
        struct fab_span parcel =
            fab_segments(task, 0, add_packing(task, bit, work, leaving, false));
        fab_add_exchange(task, 1, fab_to(fab_member(task, me + bit), parcel, leaving),
                         fab_from(fab_member(task, me - bit), parcel, arriving));
        add_packing(task, bit, work, arriving, true);
    }

    by_distance.row = fab_walk(0, 1, size);
    by_distance.row_slots = 1;
    fab_add_move(task, size, fab_local(fab_each_segment(task, me, -1), by_distance, task->out));
}

static uint64_t count_moves(int members)
{
    uint64_t moves = 0;
    for (int bit = 1; bit < members; bit *= 2)
        moves += count_moving(members, bit);
    return moves;
}

static fab_cost cost(const struct fab_problem *problem)
{
    /* Among hosts a segment is several blocks, which the packing does not allow for. */
    if (problem->collective == FAB_ALLTOALL && problem->among_hosts)
        return FAB_COST_NEVER;

    uint64_t rounds = fab_cost_depth(problem), total = fab_cost_total_bytes(problem);
    uint64_t share = fab_cost_share_bytes(problem), bytes = total - share;
    if (problem->collective == FAB_ALLTOALL)
        bytes = count_moves(fab_problem_members(problem)) * share + total / 8;
    return fab_cost_on_links(problem,
                             (struct fab_effort){rounds, rounds, .bytes = bytes + bytes / 32});
}

static const struct fab_method methods[] = {
    {FAB_ALLGATHER, build_allgather, cost, .traits = FAB_TAKES_UNEVEN},
    {FAB_BARRIER, build_allgather, .cost = cost},
    {FAB_ALLTOALL, build_alltoall, cost, .traits = FAB_HOLDS_ALL},
};

const struct fab_algorithm fab_bruck = {"bruck", methods, FAB_LENGTH(methods)};
