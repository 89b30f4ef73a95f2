#include "topo/host/visible.h"

#include <stdlib.h>
#include <string.h>

static const char *look_up(char *const *variables, const char *key)
{
    for (; variables && *variables; variables++)
        if (strncmp(*variables, key, strlen(key)) == 0)
            return *variables + strlen(key);
    return NULL;
}

static void narrow(struct fab_visible_gpus *visible, const char *list)
{
    if (!list)
        return;
    struct fab_visible_gpus all = *visible;
    for (visible->count = 0; visible->count < all.count;) {
        char *end;
        long index = strtol(list, &end, 10);
        const char *next = end + strspn(end, " ");
        if (end == list || index < 0 || index >= all.count || (*next && *next != ','))
            return;
        visible->gpus[visible->count++] = all.gpus[index];
        list = next + (*next == ',');
    }
}

/* Slurm may set every maker's variable, so only those that the GPUs' own runtime reads count. */
void fab_visible_gpus_find(struct fab_visible_gpus *visible, const struct fab_host *host,
                           char *const *variables)
{
    for (visible->count = 0; visible->count < host->gpu_count; visible->count++)
        visible->gpus[visible->count] = visible->count;
    int vendor = host->gpu_count > 0 ? host->gpus[0].device.pci.vendor : 0;
    const char *list = vendor == FAB_VENDOR_AMD     ? look_up(variables, "HIP_VISIBLE_DEVICES=")
                       : vendor == FAB_VENDOR_INTEL ? look_up(variables, "ZE_AFFINITY_MASK=")
                                                    : NULL;
    if (vendor == FAB_VENDOR_AMD)
        narrow(visible, look_up(variables, "ROCR_VISIBLE_DEVICES="));
    narrow(visible,
           list || vendor == FAB_VENDOR_INTEL ? list : look_up(variables, "CUDA_VISIBLE_DEVICES="));
}
