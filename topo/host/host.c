#include "topo/host/host.h"

#include "base/integer.h"
#include "base/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fab_host_destroy(struct fab_host *host)
{
    for (int i = 0; i < host->place_count; i++)
        hwloc_bitmap_free(host->places[i].cpus);
    free(host->places);
    free(host->gpus);
    free(host->nics);
    *host = (struct fab_host){0};
}

int fab_host_common_place(const struct fab_host *host, int a, int b)
{
    while (a != b) {
        if (host->places[a].depth > host->places[b].depth)
            a = host->places[a].parent;
        else
            b = host->places[b].parent;
    }
    return a;
}

int fab_host_place_of_cpus(const struct fab_host *host, hwloc_const_bitmap_t cpus)
{
    int deepest = FAB_HOST_ROOT;
    for (int i = 0; i < host->place_count && !hwloc_bitmap_iszero(cpus); i++)
        if (host->places[i].cpus && hwloc_bitmap_isincluded(cpus, host->places[i].cpus) &&
            host->places[i].depth > host->places[deepest].depth)
            deepest = i;
    return deepest;
}

hwloc_const_bitmap_t fab_host_cpus_near(const struct fab_host *host, int place)
{
    while (!host->places[place].cpus && place != FAB_HOST_ROOT)
        place = host->places[place].parent;
    return host->places[place].cpus;
}

/* An array's room is its count rounded up to a power of two. */
static void *with_room(void *items, int count, size_t size)
{
    return fab_is_power_of_two(count) ? reallocarray(items, fab_max(2 * count, 1), size) : items;
}

fab_status fab_host_add_place(struct fab_host *host, int parent, const char *kind,
                              hwloc_const_bitmap_t cpus, int *place)
{
    struct fab_place *places = with_room(host->places, host->place_count, sizeof *places);
    if (!places)
        return fab_fail_memory("a host's topology");
    host->places = places;
    *place = host->place_count++;
    places[*place] = (struct fab_place){
        .parent = parent,
        .depth = *place == FAB_HOST_ROOT ? 0 : places[parent].depth + 1,
        .kind = kind,
        .cpus = cpus ? hwloc_bitmap_dup(cpus) : NULL,
    };
    return cpus && !places[*place].cpus ? fab_fail_memory("a set of processors") : FAB_OK;
}

fab_status fab_host_add_gpu(struct fab_host *host, const struct fab_gpu *gpu)
{
    const char *busid = gpu->device.pci.busid;
    for (int i = 0; i < host->gpu_count && *busid; i++)
        if (strcmp(host->gpus[i].device.pci.busid, busid) == 0)
            return fab_fail(FAB_ERR_SETTING, "it has two GPUs at %s; it must describe one host",
                            busid);
    if (host->gpu_count == FAB_HOST_GPUS_MAX)
        return fab_fail(FAB_ERR_SETTING, "it has more than the limit of %d GPUs",
                        FAB_HOST_GPUS_MAX);
    struct fab_gpu *gpus = with_room(host->gpus, host->gpu_count, sizeof *gpus);
    if (!gpus)
        return fab_fail_memory("a host's GPUs");
    host->gpus = gpus;
    gpus[host->gpu_count++] = *gpu;
    return FAB_OK;
}

fab_status fab_host_add_nic(struct fab_host *host, const struct fab_nic *nic)
{
    if (host->nic_count == FAB_HOST_NICS_MAX)
        return fab_fail(FAB_ERR_SETTING, "it has more than the limit of %d NICs",
                        FAB_HOST_NICS_MAX);
    struct fab_nic *nics = with_room(host->nics, host->nic_count, sizeof *nics);
    if (!nics)
        return fab_fail_memory("a host's NICs");
    host->nics = nics;
    nics[host->nic_count++] = *nic;
    return FAB_OK;
}

static int compare_gpus(const void *left, const void *right, void *by_number)
{
    const struct fab_gpu *a = left, *b = right;
    if (*(bool *)by_number && a->number != b->number)
        return a->number - b->number;
    return fab_pci_compare(&a->device.pci, &b->device.pci);
}

static void finish_gpus(struct fab_host *host)
{
    int numbered = 0;
    for (int i = 0; i < host->gpu_count; i++)
        numbered += host->gpus[i].number >= 0;
    bool by_number = numbered == host->gpu_count;
    if (host->gpus)
        qsort_r(host->gpus, host->gpu_count, sizeof *host->gpus, compare_gpus, &by_number);

    /* CUDA numbers like GPUs in bus order. Beside GPUs that have numbers, that would be a guess. */
    for (int i = 0; i < host->gpu_count; i++) {
        struct fab_gpu *gpu = &host->gpus[i];
        if (*gpu->device.name)
            continue;
        if (gpu->number < 0 && numbered > 0)
            memcpy(gpu->device.name, gpu->device.pci.busid, sizeof gpu->device.pci.busid);
        else
            snprintf(gpu->device.name, sizeof gpu->device.name, "%s%d",
                     gpu->device.pci.vendor == FAB_VENDOR_NVIDIA ? "cuda" : "gpu",
                     gpu->number < 0 ? i : gpu->number);
    }
}

static int compare_nics(const void *left, const void *right)
{
    const struct fab_device *a = &((const struct fab_nic *)left)->device,
                            *b = &((const struct fab_nic *)right)->device;
    int by_name = strverscmp(a->name, b->name);
    return by_name ? by_name : fab_pci_compare(&a->pci, &b->pci);
}

/* Where others of its kind have names, a NIC without one has no driver, and is left out. */
static void finish_nics(struct fab_host *host)
{
    bool named[2] = {false, false};
    for (int i = 0; i < host->nic_count; i++)
        named[host->nics[i].rdma] |= *host->nics[i].device.name != '\0';
    if (host->nics)
        qsort(host->nics, host->nic_count, sizeof *host->nics, compare_nics);

    int kept = 0;
    for (int i = 0; i < host->nic_count; i++) {
        struct fab_nic nic = host->nics[i];
        if (!*nic.device.name && !named[nic.rdma])
            memcpy(nic.device.name, nic.device.pci.busid, sizeof nic.device.pci.busid);
        /* NCCL lists a device once for each port. */
        bool repeated = kept > 0 && compare_nics(&host->nics[kept - 1], &nic) == 0 &&
                        host->nics[kept - 1].rdma == nic.rdma;
        if (*nic.device.name && !repeated)
            host->nics[kept++] = nic;
    }
    host->nic_count = kept;
}

void fab_host_finish(struct fab_host *host)
{
    finish_gpus(host);
    finish_nics(host);
}
