/* The operations that users create. */
#ifndef FAB_COLL_REDUCE_USER_OP_H
#define FAB_COLL_REDUCE_USER_OP_H

#include "fabcoll.h"

enum { FAB_USER_OPS_MAX = 4096 }; /* at one time */

struct fab_user_op {
    fab_op_fn *function;
    void *context;
    bool commutative;
};

/* Gives a copy, which outlives fab_op_free(). */
fab_status fab_user_op_find(fab_op op, struct fab_user_op *found);

#endif
