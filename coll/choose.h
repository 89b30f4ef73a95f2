/* The table of algorithms, and the choice among them. */
#ifndef FAB_COLL_CHOOSE_H
#define FAB_COLL_CHOOSE_H

#include "coll/method.h"

struct fab_choice {
    const struct fab_algorithm *algorithm;
    const struct fab_method *method;
    fab_cost cost;
};

/* The table's rows, from index 0 until NULL. */
const struct fab_algorithm *fab_algorithm_at(int index);
int fab_algorithm_index(const struct fab_algorithm *algorithm);

/* Gives NULL for "auto". For an unknown name it returns false, and the error lists the known
 * ones and says that the name came from `source`. */
bool fab_algorithm_find(const char *name, const char *source,
                        const struct fab_algorithm **algorithm);

/* FAB_COST_NEVER if `method` cannot solve `problem`. */
fab_cost fab_method_cost(const struct fab_method *method, const struct fab_problem *problem);

/* The cheapest method of `preferred`, or if it is NULL or has none that fits, the cheapest of all.
 * Every problem has a method. */
struct fab_choice fab_choose(const struct fab_problem *problem,
                             const struct fab_algorithm *preferred);

#endif
