/* Going always to the nearest stop is best where distances come from one tree. Rails that disagree
 * need the two repairs that follow it: turning a stretch round, and moving one elsewhere.
 * Those can get stuck, so the best tour so far is shaken up and repaired again, many times. */
#include "topo/fabric/tour.h"

#include "base/integer.h"

#include <string.h>

enum { PASSES_MAX = 16, MOVED_STOPS_MAX = 8 };

/* The number of tries, times the square of the stops: some tens of milliseconds. */
enum { EFFORT = 1 << 16 };

struct tour {
    const int *distances;
    int count;
    int *order;
};

/* Between the stops at two places, which may be one lap out. */
static int leg(const struct tour *tour, int from, int to)
{
    int count = tour->count;
    from += from < 0 ? count : from >= count ? -count : 0;
    to += to < 0 ? count : to >= count ? -count : 0;
    return tour->distances[tour->order[from] * count + tour->order[to]];
}

static void reverse(const struct tour *tour, int first, int end)
{
    for (int last = end - 1; first < last; first++, last--) {
        int stop = tour->order[first];
        tour->order[first] = tour->order[last];
        tour->order[last] = stop;
    }
}

/* Swaps the stretches on either side of `middle`. */
static void rotate(const struct tour *tour, int first, int middle, int end)
{
    reverse(tour, first, middle);
    reverse(tour, middle, end);
    reverse(tour, first, end);
}

static void go_to_nearest(const struct tour *tour)
{
    for (int at = 0; at + 1 < tour->count; at++) {
        int nearest = at + 1;
        for (int other = at + 2; other < tour->count; other++)
            if (leg(tour, at, other) < leg(tour, at, nearest))
                nearest = other;
        rotate(tour, at + 1, nearest, nearest + 1);
    }
}

static bool turn_stretches(const struct tour *tour)
{
    bool shorter = false;
    for (int first = 1; first < tour->count; first++) {
        for (int last = first + 1; last < tour->count; last++) {
            if (leg(tour, first - 1, last) + leg(tour, first, last + 1) <
                leg(tour, first - 1, first) + leg(tour, last, last + 1)) {
                reverse(tour, first, last + 1);
                shorter = true;
            }
        }
    }
    return shorter;
}

static bool move_stretch(const struct tour *tour, int first, int end)
{
    int last = end - 1;
    int saved = leg(tour, first - 1, first) + leg(tour, last, end) - leg(tour, first - 1, end);
    for (int gap = 0; gap < tour->count; gap++) {
        if ((gap >= first && gap <= end) || gap + tour->count == end)
            continue;
        int forwards = leg(tour, gap - 1, first) + leg(tour, last, gap);
        int backwards = leg(tour, gap - 1, last) + leg(tour, first, gap);
        if ((forwards < backwards ? forwards : backwards) - leg(tour, gap - 1, gap) >= saved)
            continue;
        if (backwards < forwards)
            reverse(tour, first, end);
        if (gap < first)
            rotate(tour, gap, first, end);
        else
            rotate(tour, first, end, gap);
        return true;
    }
    return false;
}

static bool move_stretches(const struct tour *tour)
{
    bool shorter = false;
    for (int stops = 1; stops <= MOVED_STOPS_MAX && stops + 2 <= tour->count; stops++)
        for (int first = 0; first + stops <= tour->count; first++)
            shorter |= move_stretch(tour, first, first + stops);
    return shorter;
}

/* Returns its length. */
static long repair(const struct tour *tour)
{
    for (int pass = 0; pass < PASSES_MAX; pass++) {
        bool turned = turn_stretches(tour);
        if (!move_stretches(tour) && !turned)
            break;
    }
    long length = 0;
    for (int at = 0; at < tour->count; at++)
        length += leg(tour, at, at + 1);
    return length;
}

/* Swaps two stretches that `seed` picks. */
static void shake(const struct tour *tour, uint64_t seed)
{
    int first = (int)(fab_hash(seed, 1) % tour->count);
    int end = first + 1 + (int)(fab_hash(seed, 2) % (tour->count - first));
    rotate(tour, first, first + (int)(fab_hash(seed, 3) % (end - first)), end);
}

void fab_tour_find(const int *distances, int count, int *order)
{
    int trial_order[FAB_TOUR_STOPS_MAX];
    struct tour best = {distances, count, order}, trial = {distances, count, trial_order};
    for (int i = 0; i < count; i++)
        order[i] = i;
    go_to_nearest(&best);
    long shortest = repair(&best);

    memcpy(trial_order, order, count * sizeof *order);
    for (int tries = (int)fab_min(EFFORT / (count * count), 4 * count); tries > 0; tries--) {
        shake(&trial, fab_hash(0, tries));
        long length = repair(&trial);
        if (length < shortest) {
            shortest = length;
            memcpy(order, trial_order, count * sizeof *order);
        } else if (length > shortest) {
            memcpy(trial_order, order, count * sizeof *order);
        }
    }

    int start = 0;
    for (int at = 1; at < count; at++)
        if (leg(&best, at - 1, at) > leg(&best, start - 1, start))
            start = at;
    rotate(&best, 0, start, count);
}
