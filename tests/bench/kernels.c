/* The bandwidth of the reduce kernels beyond the cache, as a share of memcpy's in the same round.
 * Both count the bytes that they read and write: three buffers' worth against two. */
#include "fabcoll.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BYTES = 256 << 20, ROUNDS = 9 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int ascending(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* Negative after a failure. */
static double share_of_memcpy(const char *left, char *right, fab_dtype dtype, fab_op op)
{
    double shares[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        memcpy(right, left, BYTES);
        double copied = now();
        if (fab_reduce_local(left, right, BYTES / fab_dtype_size(dtype), dtype, op) != FAB_OK)
            return -1;
        shares[round] = (3 / (now() - copied)) / (2 / (copied - start));
    }
    qsort(shares, ROUNDS, sizeof *shares, ascending);
    return shares[ROUNDS / 2];
}

int main(void)
{
    static const fab_dtype dtypes[] = {FAB_F64, FAB_F32, FAB_BF16,   FAB_F16,   FAB_I64,
                                       FAB_I32, FAB_U8,  FAB_F8E4M3, FAB_F8E5M2};
    static char left[BYTES] __attribute__((aligned(64))), right[BYTES] __attribute__((aligned(64)));
    memset(left, 0x3c, BYTES); /* an ordinary number in every type */
    memset(right, 0x3c, BYTES);
    puts("| Type | sum | prod | min | max |\n|---|--:|--:|--:|--:|");
    for (size_t i = 0; i < sizeof dtypes / sizeof *dtypes; i++) {
        printf("| %s |", fab_dtype_name(dtypes[i]));
        for (fab_op op = FAB_SUM; op <= FAB_MAX; op++) {
            double share = share_of_memcpy(left, right, dtypes[i], op);
            if (share < 0) {
                fprintf(stderr, "%s\n", fab_last_error());
                return 1;
            }
            printf(" %.0f%% |", 100 * share);
        }
        putchar('\n');
    }
    return 0;
}
