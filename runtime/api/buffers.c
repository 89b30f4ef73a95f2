#include "runtime/api/buffers.h"

fab_status fab_buffer_examine(const char *name, const void *base, size_t count, size_t blocks,
                              fab_dtype dtype, size_t *bytes)
{
    size_t element = fab_element_bytes(dtype);
    if (element == 0)
        return fab_fail(FAB_ERR_ARGUMENT, "%d is not a known type", (int)dtype);
    if (__builtin_mul_overflow(count, element * blocks, bytes) || *bytes > FAB_BUFFER_BYTES_MAX ||
        (uintptr_t)base + *bytes < *bytes)
        return fab_refuse_size(name, count, dtype);
    if (count > 0 && !base)
        return fab_fail(FAB_ERR_ARGUMENT, "the %s is null", name);
    if (count > 0 && ((uintptr_t)base & (element - 1)) && !fab_dtype_is_record(dtype))
        return fab_fail(FAB_ERR_ARGUMENT, "the %s at %p is not aligned for %s elements", name, base,
                        fab_dtype_name(dtype));
    return FAB_OK;
}
