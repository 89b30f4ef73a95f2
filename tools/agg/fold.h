/* What pieces hold, and how they become a result. */
#ifndef FAB_TOOLS_AGG_FOLD_H
#define FAB_TOOLS_AGG_FOLD_H

#include "runtime/offload/protocol.h"

struct agg_recipe {
    bool reduces; /* otherwise at most one child has bytes, and they are the result */
    bool widens;  /* the piece has elements, but is kept as partials */
    struct fab_reduction reduction;
};

/* Checks a piece of a stream, and changes `bytes` and `flags` to those of what is kept of it. */
fab_status agg_recipe_read(struct agg_recipe *recipe, const struct fab_join *shape,
                           struct fab_header *piece);

void agg_recipe_keep(const struct agg_recipe *recipe, const struct fab_header *kept, char *slot,
                     const void *payload);

/* Folds the operands as the rank tree, into one of their slots, and returns which. `piece` then
 * describes that: a result at the root, or else a piece for the parent. */
int agg_recipe_fold(const struct agg_recipe *recipe, const struct fab_join *shape,
                    struct fab_header *piece, char *const *operands);

#endif
