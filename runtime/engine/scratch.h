/* Scratch memory that the last calls used, kept so that the next need not allocate. */
#ifndef FAB_RUNTIME_ENGINE_SCRATCH_H
#define FAB_RUNTIME_ENGINE_SCRATCH_H

#include "fabcoll.h"

enum { FAB_SPARE_SCRATCH = 4 };

struct fab_scratch {
    char *memory;
    size_t bytes;
};

/* It starts as zeros. */
struct fab_spare_scratch {
    struct fab_scratch spares[FAB_SPARE_SCRATCH];
};

/* `bytes` is a whole number of cache lines. */
fab_status fab_scratch_take(struct fab_spare_scratch *kept, size_t bytes,
                            struct fab_scratch *scratch);
void fab_scratch_return(struct fab_spare_scratch *kept, struct fab_scratch scratch);
void fab_spare_scratch_free(struct fab_spare_scratch *kept);

#endif
