/* Any number of members as the corners of a hypercube. The first members pair up, and the first
 * of each pair holds the corner for both, until a power of two remains. */
#ifndef FAB_COLL_ALGORITHMS_HYPERCUBE_H
#define FAB_COLL_ALGORITHMS_HYPERCUBE_H

#include "coll/task.h"

struct fab_hypercube {
    int corners, pairs;
    int corner;     /* this member's */
    bool has_guest; /* member me + 1 shares the corner */
    bool is_guest;  /* member me - 1 holds the corner */
};

static inline int fab_hypercube_corners(int members)
{
    return 1 << fab_log2_floor(members);
}

static inline struct fab_hypercube fab_hypercube_for(const struct fab_task *task)
{
    int corners = fab_hypercube_corners(task->size), pairs = task->size - corners, me = task->me;
    bool paired = me < 2 * pairs;
    return (struct fab_hypercube){corners, pairs, paired ? me / 2 : me - pairs,
                                  paired && me % 2 == 0, paired && me % 2 == 1};
}

static inline int fab_hypercube_member(const struct fab_hypercube *cube, int corner)
{
    return corner < cube->pairs ? 2 * corner : corner + cube->pairs;
}

/* A guest's whole part: it hands over its input, and gets the result back. */
static inline void fab_hypercube_visit(const struct fab_task *task)
{
    struct fab_walk host = fab_member(task, task->me - 1);
    fab_add_send(task, 1, fab_to(host, fab_all_segments(task), task->in));
    fab_add_receive(task, 1, fab_from(host, fab_all_segments(task), task->out));
}

/* Reduces the guest's input and this member's into `into`. */
static inline void fab_hypercube_welcome(const struct fab_task *task, struct fab_area into)
{
    struct fab_move receive =
        fab_from(fab_member(task, task->me + 1), fab_all_segments(task), into);
    fab_add_receive(task, 1, fab_reducing(receive, task->in, true));
}

#endif
