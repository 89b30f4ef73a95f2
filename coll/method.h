/* An algorithm is a name and its methods, each of which solves one collective in one way. */
#ifndef FAB_COLL_METHOD_H
#define FAB_COLL_METHOD_H

#include "coll/cost.h"
#include "coll/task.h"

enum fab_method_traits {
    FAB_TAKES_UNEVEN = 1 << 0,    /* it moves no block through a place made for another */
    FAB_KEEPS_ORDER = 1 << 1,     /* it can reduce as the rank tree */
    FAB_FOLDS_ONCE = 1 << 2,      /* one fold sees all the elements, so nothing needs staging */
    FAB_HOLDS_ALL = 1 << 3,       /* it may keep every block in scratch or on the board */
    FAB_ALTERNATES = 1 << 4,      /* it has the variant FAB_ODD */
    FAB_ON_ONE_HOST = 1 << 5,     /* it needs all ranks to share memory */
    FAB_ON_SHARED_HOSTS = 1 << 6, /* it needs several hosts, and ranks that share memory on one */
    FAB_POSTS_ONE = 1 << 7,       /* it uses only the first slot of a board row */
    FAB_BY_COLUMN = 1 << 8,       /* as in struct fab_plan */
    FAB_AGGREGATES = 1 << 9,      /* its steps are only the fall-back from an aggregate step */
    FAB_BORROWS = 1 << 10,        /* it has the variant FAB_LENT, for even counts */
    FAB_DELIVERS = 1 << 11,       /* and FAB_LENT_BOTH too */
};

/* The most scratch that a plan may take: this many slots, or with FAB_HOLDS_ALL or staging this
 * many for each block. Ranks must cut slices alike, so they go by this and not by their own use. */
enum { FAB_SCRATCH_COPIES = 4 };

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): ordered to read well in tables */
struct fab_method {
    enum fab_collective collective;
    void (*build)(const struct fab_task *task);
    fab_cost (*cost)(const struct fab_problem *problem);
    unsigned traits;
    int (*segments)(const struct fab_problem *problem);             /* of a vector; one if NULL */
    size_t (*chunk)(const struct fab_problem *problem, int blocks); /* NULL: FAB_CHUNK_BYTES */
};

struct fab_algorithm {
    const char *name;
    const struct fab_method *methods;
    size_t method_count;
};

/* An alltoall in place must set its blocks aside before others arrive in their places. */
static inline bool fab_method_holds_all(const struct fab_method *method,
                                        const struct fab_plan *plan, bool in_place)
{
    return (method->traits & FAB_HOLDS_ALL) || plan->staged ||
           (method->collective == FAB_ALLTOALL && in_place);
}

static inline int fab_method_segments(const struct fab_method *method,
                                      const struct fab_problem *problem)
{
    if (!fab_collective_is_vector(problem->collective))
        return fab_problem_members(problem);
    return method->segments ? method->segments(problem) : 1;
}

/* The most that its plans borrow. An alltoall in place would overwrite blocks that are still on
 * loan, and ranks can share the work on a vector only if each has a segment. */
static inline enum fab_offer fab_method_borrows(const struct fab_method *method,
                                                const struct fab_problem *problem, bool in_place)
{
    if (!(method->traits & FAB_BORROWS) || problem->uneven ||
        (method->collective == FAB_ALLTOALL && in_place) ||
        fab_method_segments(method, problem) < fab_problem_members(problem))
        return FAB_LENDS_NOTHING;
    return method->traits & FAB_DELIVERS ? FAB_LENDS_BOTH : FAB_LENDS_INPUT;
}

#endif
