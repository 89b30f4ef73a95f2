/* The bandwidth of the reduce kernels beyond the cache, as a share of memcpy's in the same round.
 * Both count the bytes that they read and write: three buffers' worth against two. */
#include "tests/bench/timing.h"

#include <string.h>

enum { BYTES = 256 << 20, PAGE = 4096, ROUNDS = 9 };

static double share_of_memcpy(const char *left, char *right, fab_dtype dtype, fab_op op)
{
    double shares[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        memcpy(right, left, BYTES);
        double copied = now();
        check(fab_reduce_local(left, right, BYTES / fab_dtype_size(dtype), dtype, op));
        shares[round] = (3 / (now() - copied)) / (2 / (copied - start));
    }
    return median(shares, ROUNDS);
}

int main(void)
{
    static const fab_dtype dtypes[] = {FAB_F64, FAB_F32, FAB_BF16,   FAB_F16,   FAB_I64,
                                       FAB_I32, FAB_U8,  FAB_F8E4M3, FAB_F8E5M2};
    static const fab_op ops[] = {FAB_SUM, FAB_PROD, FAB_MIN, FAB_MAX, FAB_AVG};
    /* On Zen 3, buffers exactly 256 MiB apart slow the kernels that load an operand twice. */
    static _Alignas(64) char left[BYTES + PAGE], right[BYTES + PAGE];
    memset(left, 0x3c, BYTES); /* an ordinary number in every type */
    memset(right, 0x3c, BYTES);
    puts("| Type | sum | prod | min | max | avg |\n|---|--:|--:|--:|--:|--:|");
    for (size_t i = 0; i < sizeof dtypes / sizeof *dtypes; i++) {
        printf("| %s |", fab_dtype_name(dtypes[i]));
        for (size_t j = 0; j < sizeof ops / sizeof *ops; j++)
            printf(" %.0f%% |", 100 * share_of_memcpy(left, right, dtypes[i], ops[j]));
        putchar('\n');
    }
    return 0;
}
