/* Kernels: loops that reduce a few operands in one pass. Each instruction set has a table of them.
 *
 * A kernel does whole vectors only, and leaves the rest to the next narrower instruction set. So
 * it needs no masks and never touches a byte outside its buffers. */
#ifndef FAB_COLL_REDUCE_KERNEL_H
#define FAB_COLL_REDUCE_KERNEL_H

#include "fabcoll.h"

enum { FAB_DTYPE_COUNT = FAB_F64 + 1, FAB_OP_COUNT = FAB_BXOR + 1, FAB_KERNEL_OPERANDS = 8 };

/* Integer averages are exact for no more. */
enum { FAB_AVERAGE_RANKS_MAX = 1 << 20 };

/* Inside a kernel, values may be wider than elements: f32 for the narrow floats, say. */
enum fab_stage {
    FAB_STAGE_WHOLE, /* elements to elements */
    FAB_STAGE_LOAD,  /* elements to wide values */
    FAB_STAGE_MERGE, /* wide values to wide values */
    FAB_STAGE_STORE, /* one operand of wide values to elements */
    FAB_STAGE_COUNT
};

/* Floats are multiplied by `scale` on the way in. Sums are divided by `divisor` on the way out. */
struct fab_average {
    double scale, divisor;
};

struct fab_fold;

/* Starts at element `first`, and returns the first element that it left undone. */
typedef size_t fab_kernel(const struct fab_fold *fold, size_t first,
                          const struct fab_average *average);

typedef fab_kernel *const fab_kernel_table[FAB_DTYPE_COUNT][FAB_OP_COUNT][FAB_STAGE_COUNT];

struct fab_isa {
    const char *name;
    fab_kernel_table *kernels;
    const struct fab_isa *narrower; /* NULL if the scalar kernels come next */
};

extern const struct fab_isa fab_isa_scalar, fab_isa_avx2, fab_isa_avx512, fab_isa_neon;

/* The widest that this processor runs. It runs all the narrower ones too. */
const struct fab_isa *fab_isa_best(void);

#endif
