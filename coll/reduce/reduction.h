/* A reduction: one type and one operation, ready to apply.
 *
 * Users' buffers hold elements. Between the first operand and the result, values travel as
 * partials. Mostly a partial is just an element. Where that would overflow or round too often,
 * the reduction is staged: load() makes partials of elements, and store() makes the result.
 *
 * `left` always comes from the lower ranks. A result may be the very buffer of an operand, but
 * must not overlap one otherwise. No pointer needs more than its element's alignment. */
#ifndef FAB_COLL_REDUCE_REDUCTION_H
#define FAB_COLL_REDUCE_REDUCTION_H

#include "coll/reduce/kernel.h"
#include "coll/reduce/user_op.h"

enum { FAB_PARTIAL_MAX = 16, FAB_DTYPE_LIMIT = FAB_RECORD16 + 1 };

extern const struct fab_dtype_facts {
    const char *name;
    size_t bytes;
} fab_dtypes[FAB_DTYPE_LIMIT];

/* 0 for an unknown type. */
static inline size_t fab_element_bytes(fab_dtype dtype)
{
    return (unsigned)dtype < FAB_DTYPE_LIMIT ? fab_dtypes[dtype].bytes : 0;
}

static inline bool fab_dtype_is_record(fab_dtype dtype)
{
    return dtype >= FAB_RECORD2;
}

struct fab_reduction {
    size_t element_bytes;
    size_t partial_bytes; /* a power of two, at most FAB_PARTIAL_MAX */
    size_t wide_bytes;    /* of a value inside a fold */
    bool staged;
    bool ordered; /* operands must meet as in the rank tree; false where any order is exact */
    bool custom;  /* a user's function, whose fab_op may differ from rank to rank */

    /* The rest is private. */
    fab_dtype dtype;
    fab_op op;
    const struct fab_isa *isa;
    fab_kernel *const *scalar; /* by stage */
    struct fab_average average;
    struct fab_user_op user;
};

/* Fails, naming the cause, for an unknown type or operation or a pair that makes no sense.
 * The result owns nothing and may be copied. */
fab_status fab_reduction_init(struct fab_reduction *reduction, fab_dtype dtype, fab_op op,
                              int ranks, bool reproducible);

/* Staged reductions only. Here the two buffers do not overlap. */
void fab_reduction_load(const struct fab_reduction *reduction, void *partials, const void *elements,
                        size_t count);
void fab_reduction_store(const struct fab_reduction *reduction, void *elements,
                         const void *partials, size_t count);

/* On partials. */
void fab_reduction_combine(const struct fab_reduction *reduction, void *result, const void *left,
                           const void *right, size_t count);

/* Many operands reduced in one pass, as the rank tree: pairwise, split at the largest power of
 * two below their number. Floats narrower than f32 accumulate in f32 and round once. */
struct fab_fold {
    void *result;
    void *copy; /* a second home for the result, or NULL */
    const void *const *operands;
    int operand_count; /* at least 1 */
    size_t count;
    size_t far_bytes; /* so many of each operand are to be read, and are not in the cache; or 0 */
};

/* From partials to a partial. */
void fab_reduction_fold_partials(const struct fab_reduction *reduction,
                                 const struct fab_fold *fold);

/* From every rank's elements to the result: the same bits as load, fold and store. */
void fab_reduction_fold_elements(const struct fab_reduction *reduction,
                                 const struct fab_fold *fold);

/* The same where the cache will have lost `result` before anybody reads it. It also goes to so many
 * `others` of that kind, while `copy` stays in the cache. */
void fab_reduction_fold_past_cache(const struct fab_reduction *reduction,
                                   const struct fab_fold *fold, void *const *others,
                                   int other_count);

#endif
