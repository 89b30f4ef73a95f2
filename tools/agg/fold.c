#include "tools/agg/fold.h"

static size_t count_in(const struct fab_reduction *reduction, const struct fab_header *piece)
{
    return piece->bytes / (piece->flags & FAB_PIECE_PARTIALS ? reduction->partial_bytes
                                                             : reduction->element_bytes);
}

static fab_status read_reduction(struct agg_recipe *recipe, const struct fab_join *shape,
                                 struct fab_header *piece)
{
    struct fab_reduction *reduction = &recipe->reduction;
    const struct fab_signature *signature = &piece->signature;
    if (signature->op >= FAB_OP_COUNT)
        return fab_fail(FAB_ERR_ARGUMENT, "operation %d is unknown", signature->op);
    /* As if reproducible, whatever the call: that is what sums narrow floats in f32. */
    FAB_TRY(
        fab_reduction_init(reduction, signature->dtype, signature->op, (int)shape->ranks, true));

    bool partials = piece->flags & FAB_PIECE_PARTIALS;
    size_t count = count_in(reduction, piece);
    if (piece->bytes != count * (partials ? reduction->partial_bytes : reduction->element_bytes))
        return fab_fail(FAB_ERR_ARGUMENT, "a piece of %u bytes splits an element", piece->bytes);
    recipe->widens = !partials && reduction->staged && shape->levels > 1;
    if (recipe->widens) {
        piece->bytes = (uint32_t)(count * reduction->partial_bytes);
        piece->flags |= FAB_PIECE_PARTIALS;
    }
    return FAB_OK;
}

fab_status agg_recipe_read(struct agg_recipe *recipe, const struct fab_join *shape,
                           struct fab_header *piece)
{
    enum fab_collective collective = piece->signature.collective;
    if (collective > FAB_ALLREDUCE)
        return fab_fail(FAB_ERR_ARGUMENT, "collective %d cannot be aggregated", collective);
    recipe->reduces = fab_collectives[collective].reduces;
    recipe->widens = false;
    piece->flags &= FAB_PIECE_PARTIALS | FAB_PIECE_WANTS_PARTIALS;
    if (recipe->reduces && piece->bytes <= FAB_PIECE_BYTES)
        FAB_TRY(read_reduction(recipe, shape, piece));
    if (piece->bytes > FAB_PIECE_BYTES)
        return fab_fail(FAB_ERR_ARGUMENT, "a piece of %u bytes fits in no slot", piece->bytes);
    return FAB_OK;
}

void agg_recipe_keep(const struct agg_recipe *recipe, const struct fab_header *kept, char *slot,
                     const void *payload)
{
    if (recipe->widens)
        fab_reduction_load(&recipe->reduction, slot, payload, count_in(&recipe->reduction, kept));
    else
        memcpy(slot, payload, kept->bytes);
}

int agg_recipe_fold(const struct agg_recipe *recipe, const struct fab_join *shape,
                    struct fab_header *piece, char *const *operands)
{
    const struct fab_reduction *reduction = &recipe->reduction;
    if (piece->bytes == 0)
        return 0;
    if (!recipe->reduces) {
        int source = 0;
        while (!operands[source])
            source++;
        return source;
    }

    struct fab_fold fold = {operands[0], NULL, (const void *const *)operands, shape->children,
                            .count = count_in(reduction, piece)};
    if (!(piece->flags & FAB_PIECE_PARTIALS)) {
        fab_reduction_fold_elements(reduction, &fold);
        return 0;
    }
    fab_reduction_fold_partials(reduction, &fold);
    if (shape->parent_children > 0 || (piece->flags & FAB_PIECE_WANTS_PARTIALS) ||
        !reduction->staged)
        return 0;
    fab_reduction_store(reduction, operands[1], operands[0], fold.count);
    piece->bytes = (uint32_t)(fold.count * reduction->element_bytes);
    return 1;
}
