#include "base/processor.h"
#include "runtime/api/buffers.h"
#include "runtime/api/submit.h"

static fab_status reduce(const void *left, void *right, size_t count, fab_dtype dtype, fab_op op)
{
    size_t bytes;
    struct fab_reduction reduction;
    FAB_TRY(fab_buffer_check("left buffer", left, count, dtype, &bytes));
    FAB_TRY(fab_buffer_check("right buffer", right, count, dtype, &bytes));
    FAB_TRY(fab_reduction_init(&reduction, dtype, op, 2, false));
    uintptr_t from = (uintptr_t)left, into = (uintptr_t)right;
    if (from != into && from < into + bytes && into < from + bytes)
        return fab_fail(FAB_ERR_ARGUMENT, "the buffers overlap, and are not the same");

    if (reduction.custom)
        fab_reduction_combine(&reduction, right, left, right, count);
    else
        fab_reduction_fold_elements(
            &reduction, &(struct fab_fold){right, NULL, (const void *[]){left, right}, 2, count,
                                           bytes >= fab_processor_cached_bytes() ? bytes : 0});
    return FAB_OK;
}

fab_status fab_reduce_local(const void *left, void *right, size_t count, fab_dtype dtype, fab_op op)
{
    return fab_refused_by(__func__, reduce(left, right, count, dtype, op));
}
