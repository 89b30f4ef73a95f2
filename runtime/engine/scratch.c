#include "runtime/engine/scratch.h"

#include "base/integer.h"
#include "base/status.h"

#include <stdlib.h>

/* Takes the smallest spare that is large enough, or else gives up the largest for a new one. */
fab_status fab_scratch_take(struct fab_spare_scratch *kept, size_t bytes,
                            struct fab_scratch *scratch)
{
    struct fab_scratch *best = kept->spares;
    for (struct fab_scratch *spare = best + 1; spare < kept->spares + FAB_SPARE_SCRATCH; spare++)
        if (best->bytes < bytes ? spare->bytes > best->bytes
                                : spare->bytes >= bytes && spare->bytes < best->bytes)
            best = spare;
    *scratch = *best;
    *best = (struct fab_scratch){0};
    if (scratch->bytes >= bytes)
        return FAB_OK;

    free(scratch->memory);
    scratch->memory = aligned_alloc(FAB_CACHE_LINE, bytes);
    scratch->bytes = scratch->memory ? bytes : 0;
    return scratch->memory ? FAB_OK : fab_fail_memory("a call's scratch space");
}

void fab_scratch_return(struct fab_spare_scratch *kept, struct fab_scratch scratch)
{
    for (int i = 0; i < FAB_SPARE_SCRATCH; i++) {
        if (!kept->spares[i].memory) {
            kept->spares[i] = scratch;
            return;
        }
    }
    free(scratch.memory);
}

void fab_spare_scratch_free(struct fab_spare_scratch *kept)
{
    for (int i = 0; i < FAB_SPARE_SCRATCH; i++)
        free(kept->spares[i].memory);
}
