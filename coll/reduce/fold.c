/* Applies a reduction. Up to eight operands go straight to a kernel. More, and users' functions,
 * walk the rank tree a block at a time, with the unfinished subtrees in the first-level cache. */
#include "coll/reduce/reduction.h"

#include "base/copy.h"
#include "base/integer.h"
#include "coll/reduce/float_mode.h"

#include <string.h>

enum { FEWEST_FOR_VECTORS = 4, SCRATCH_BYTES = 16 * 1024, STREAMED_BLOCK_BYTES = 1024 };

static void run_widest_first(const struct fab_reduction *reduction, enum fab_stage stage,
                             const struct fab_fold *fold)
{
    size_t done = 0;
    for (const struct fab_isa *isa = reduction->isa;
         isa && fold->count - done >= FEWEST_FOR_VECTORS; isa = isa->narrower)
        done = (*isa->kernels)[reduction->dtype][reduction->op][stage](fold, done,
                                                                       &reduction->average);
    if (done < fold->count)
        reduction->scalar[stage](fold, done, &reduction->average);
}

__attribute__((cold, noinline)) static void
run_in_standard_mode(const struct fab_reduction *reduction, enum fab_stage stage,
                     const struct fab_fold *fold)
{
    uint64_t mode = fab_float_mode();
    fab_float_mode_set(FAB_FLOAT_MODE_STANDARD);
    run_widest_first(reduction, stage, fold);
    fab_float_mode_set(mode);
}

static inline void run(const struct fab_reduction *reduction, enum fab_stage stage,
                       const struct fab_fold *fold)
{
    if (fab_float_mode() != FAB_FLOAT_MODE_STANDARD)
        run_in_standard_mode(reduction, stage, fold);
    else if (fold->count < FEWEST_FOR_VECTORS)
        reduction->scalar[stage](fold, 0, &reduction->average);
    else
        run_widest_first(reduction, stage, fold);
}

struct block {
    const struct fab_reduction *reduction;
    enum fab_stage leaf_stage;
    size_t offset; /* in bytes, into each operand */
    size_t count;
    size_t level_bytes;
};

static int left_size(int operand_count)
{
    return 1 << fab_log2_floor(operand_count - 1);
}

/* These two leave the subtree's wide values at `level`, and spoil the levels after it. */
static void walk_built_in(const struct block *block, const void *const *operands, int operand_count,
                          char *level)
{
    const void *inputs[FAB_KERNEL_OPERANDS];
    struct fab_fold fold = {level, NULL, inputs, operand_count, .count = block->count};
    if (operand_count <= FAB_KERNEL_OPERANDS) {
        for (int i = 0; i < operand_count; i++)
            inputs[i] = (const char *)operands[i] + block->offset;
        run(block->reduction, block->leaf_stage, &fold);
        return;
    }
    int half = left_size(operand_count);
    walk_built_in(block, operands + half, operand_count - half, level);
    walk_built_in(block, operands, half, level + block->level_bytes);
    inputs[0] = level + block->level_bytes;
    inputs[1] = level;
    fold.operand_count = 2;
    run(block->reduction, FAB_STAGE_MERGE, &fold);
}

static void walk_custom(const struct block *block, const void *const *operands, int operand_count,
                        char *level)
{
    const struct fab_reduction *reduction = block->reduction;
    const char *left = (const char *)operands[0] + block->offset;
    if (operand_count == 1) {
        memcpy(level, left, block->count * reduction->element_bytes);
        return;
    }
    int half = left_size(operand_count);
    walk_custom(block, operands + half, operand_count - half, level);
    if (half > 1) {
        walk_custom(block, operands, half, level + block->level_bytes);
        left = level + block->level_bytes;
    }
    reduction->user.function(left, level, block->count, reduction->dtype, reduction->user.context);
}

__attribute__((noinline)) static void fold_in_blocks(const struct fab_reduction *reduction,
                                                     enum fab_stage stage,
                                                     const struct fab_fold *fold)
{
    _Alignas(FAB_CACHE_LINE) char scratch[SCRATCH_BYTES];
    size_t leaves = fab_divide_up(fold->operand_count, reduction->custom ? 2 : FAB_KERNEL_OPERANDS);
    size_t level_bytes = SCRATCH_BYTES >> fab_log2_ceil(fab_log2_ceil(leaves) + 1);
    size_t block_count = level_bytes / reduction->wide_bytes;

    bool wide = stage == FAB_STAGE_MERGE;
    size_t bytes = wide ? reduction->wide_bytes : reduction->element_bytes;
    for (size_t first = 0; first < fold->count; first += block_count) {
        struct block block = {reduction, wide ? FAB_STAGE_MERGE : FAB_STAGE_LOAD, first * bytes,
                              fab_min(block_count, fold->count - first), level_bytes};
        struct fab_fold last = {(char *)fold->result + block.offset,
                                fold->copy ? (char *)fold->copy + block.offset : NULL,
                                (const void *[]){scratch}, 1, .count = block.count};
        if (reduction->custom) {
            walk_custom(&block, fold->operands, fold->operand_count, scratch);
            memcpy(last.result, scratch, block.count * bytes);
            if (last.copy)
                memcpy(last.copy, scratch, block.count * bytes);
        } else {
            walk_built_in(&block, fold->operands, fold->operand_count, scratch);
            run(reduction, wide ? FAB_STAGE_MERGE : FAB_STAGE_STORE, &last);
        }
    }
}

static inline void fold_any(const struct fab_reduction *reduction, enum fab_stage stage,
                            const struct fab_fold *fold)
{
    if (reduction->custom || fold->operand_count > FAB_KERNEL_OPERANDS)
        fold_in_blocks(reduction, stage, fold);
    else
        run(reduction, stage, fold);
}

void fab_reduction_fold_elements(const struct fab_reduction *reduction, const struct fab_fold *fold)
{
    fold_any(reduction, FAB_STAGE_WHOLE, fold);
}

/* An ordinary store would first read its line from memory. So each block is folded into the cache,
 * and streamed out from there. */
void fab_reduction_fold_past_cache(const struct fab_reduction *reduction,
                                   const struct fab_fold *fold, void *const *others,
                                   int other_count)
{
    size_t element = reduction->element_bytes, bytes = fold->count * element;
    if (reduction->custom || fold->operand_count > FAB_KERNEL_OPERANDS) {
        fold_in_blocks(reduction, FAB_STAGE_WHOLE, fold);
        for (int i = 0; i < other_count; i++)
            fab_copy(others[i], fold->result, bytes, true);
        return;
    }
    _Alignas(FAB_CACHE_LINE) char block[STREAMED_BLOCK_BYTES];
    const void *operands[FAB_KERNEL_OPERANDS];
    for (size_t done = 0, length; done < bytes; done += length) {
        char *result = (char *)fold->result + done;
        length = fab_min(sizeof block - (uintptr_t)result % FAB_CACHE_LINE, bytes - done);
        for (int i = 0; i < fold->operand_count; i++)
            operands[i] = (const char *)fold->operands[i] + done;
        char *cached = fold->copy ? (char *)fold->copy + done : block;
        run(reduction, FAB_STAGE_WHOLE,
            &(struct fab_fold){cached, NULL, operands, fold->operand_count, length / element,
                               bytes - done});
        fab_stream(result, cached, length);
        for (int i = 0; i < other_count; i++)
            fab_stream((char *)others[i] + done, cached, length);
    }
    fab_stream_end();
}

void fab_reduction_fold_partials(const struct fab_reduction *reduction, const struct fab_fold *fold)
{
    fold_any(reduction, reduction->staged ? FAB_STAGE_MERGE : FAB_STAGE_WHOLE, fold);
}

void fab_reduction_combine(const struct fab_reduction *reduction, void *result, const void *left,
                           const void *right, size_t count)
{
    if (reduction->custom && result == right && result != left && count > 0)
        reduction->user.function(left, result, count, reduction->dtype, reduction->user.context);
    else
        fab_reduction_fold_partials(
            reduction,
            &(struct fab_fold){result, NULL, (const void *[]){left, right}, 2, .count = count});
}

void fab_reduction_load(const struct fab_reduction *reduction, void *partials, const void *elements,
                        size_t count)
{
    run(reduction, FAB_STAGE_LOAD,
        &(struct fab_fold){partials, NULL, &elements, 1, .count = count});
}

void fab_reduction_store(const struct fab_reduction *reduction, void *elements,
                         const void *partials, size_t count)
{
    run(reduction, FAB_STAGE_STORE,
        &(struct fab_fold){elements, NULL, &partials, 1, .count = count});
}
