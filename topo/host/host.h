/* A host as a tree of places (sockets, NUMA nodes, PCI bridges), with the GPUs and NICs in each. */
#ifndef FAB_TOPO_HOST_HOST_H
#define FAB_TOPO_HOST_HOST_H

#include "fabcoll.h"
#include "topo/host/pci.h"

#include <hwloc.h>

enum { FAB_HOST_GPUS_MAX = 256, FAB_HOST_NICS_MAX = 1024, FAB_HOST_ROOT = 0 };

struct fab_place {
    int parent, depth;   /* the root is its own parent */
    const char *kind;    /* for people, as in "PCI switch" */
    hwloc_bitmap_t cpus; /* NULL on the PCI side */
};

struct fab_device {
    char name[64];
    struct fab_pci pci;
    int place;
};

struct fab_gpu {
    struct fab_device device;
    int number; /* as its maker's runtime counts it, or -1 */
};

struct fab_nic {
    struct fab_device device;
    bool rdma, infiniband, dead;
    double speed; /* to compare with the host's other NICs; 0 if unknown */
};

struct fab_host {
    struct fab_place *places;
    struct fab_gpu *gpus; /* by number if all have one, or else by bus address */
    struct fab_nic *nics; /* by name */
    int place_count, gpu_count, nic_count;
};

void fab_host_destroy(struct fab_host *host);

/* The deepest place that holds both. */
int fab_host_common_place(const struct fab_host *host, int a, int b);

/* The deepest place that has all of `cpus`. */
int fab_host_place_of_cpus(const struct fab_host *host, hwloc_const_bitmap_t cpus);

/* The processors nearest a place; NULL if the file does not say. */
hwloc_const_bitmap_t fab_host_cpus_near(const struct fab_host *host, int place);

/* ---- For the readers, which start from all zeros ---- */

/* The first place is the root. `cpus` is copied, and may be NULL. */
fab_status fab_host_add_place(struct fab_host *host, int parent, const char *kind,
                              hwloc_const_bitmap_t cpus, int *place);
fab_status fab_host_add_gpu(struct fab_host *host, const struct fab_gpu *gpu);
fab_status fab_host_add_nic(struct fab_host *host, const struct fab_nic *nic);

/* Sorts the devices, and names those that came without a name. */
void fab_host_finish(struct fab_host *host);

#endif
