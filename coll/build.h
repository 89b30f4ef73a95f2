/* From a method to one rank's plan, with the steps that every algorithm is spared. */
#ifndef FAB_COLL_BUILD_H
#define FAB_COLL_BUILD_H

#include "coll/method.h"

/* `in_place` need only be true on this rank. A reduce-scatter's output may then lie anywhere in
 * its input: the plan writes it last. */
fab_status fab_plan_build(struct fab_plan *plan, const struct fab_method *method,
                          const struct fab_problem *problem, int rank, bool in_place, int variant);
void fab_plan_destroy(struct fab_plan *plan);

#endif
