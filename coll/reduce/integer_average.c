/* Exact integer averages. The sums are wide enough for INT_MAX ranks. */
#define TARGET

#include "coll/reduce/loop.h"

DEFINE_TREE(sum64_tree, 1, int64_t, int64_t, x, a + b)
DEFINE_TREE(sum128_tree, 1, __int128, __int128, x, a + b)
DEFINE_KERNEL(sum64, 1, sum64_tree, int64_t, x)
DEFINE_KERNEL(sum128, 1, sum128_tree, __int128, x)

#define DEFINE_AVERAGE(name, type, wide, merge)                                                    \
    DEFINE_TREE(name##_tree, 1, type, wide, x, a + b)                                              \
    DEFINE_KERNEL(name, 1, name##_tree, type, x / (int64_t)average.divisor)                        \
    DEFINE_KERNEL(name##_load, 1, name##_tree, wide, x)                                            \
    DEFINE_STORE(name##_store, 1, merge##_tree, type, x / (int64_t)average.divisor)

DEFINE_AVERAGE(i8, int8_t, int64_t, sum64)
DEFINE_AVERAGE(u8, uint8_t, int64_t, sum64)
DEFINE_AVERAGE(i16, int16_t, int64_t, sum64)
DEFINE_AVERAGE(u16, uint16_t, int64_t, sum64)
DEFINE_AVERAGE(i32, int32_t, int64_t, sum64)
DEFINE_AVERAGE(u32, uint32_t, int64_t, sum64)
DEFINE_AVERAGE(i64, int64_t, __int128, sum128)
DEFINE_AVERAGE(u64, uint64_t, __int128, sum128)

fab_kernel *const fab_integer_average_kernels[FAB_U64 + 1][FAB_STAGE_COUNT] = {
    [FAB_I8] = {i8, i8_load, sum64, i8_store},      [FAB_U8] = {u8, u8_load, sum64, u8_store},
    [FAB_I16] = {i16, i16_load, sum64, i16_store},  [FAB_U16] = {u16, u16_load, sum64, u16_store},
    [FAB_I32] = {i32, i32_load, sum64, i32_store},  [FAB_U32] = {u32, u32_load, sum64, u32_store},
    [FAB_I64] = {i64, i64_load, sum128, i64_store}, [FAB_U64] = {u64, u64_load, sum128, u64_store},
};
