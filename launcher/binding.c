/* Ranks get equal shares of the allowed cores, in order. Where a host has GPUs, local rank i is
 * taken to use GPU i, and the ranks whose GPUs are near the same cores share those. Without GPUs
 * the same goes for RDMA adapters, if each rank can have its own. */
#include "launcher/binding.h"

#include "topo/host/choice.h"
#include "topo/host/from_hwloc.h"
#include "topo/host/visible.h"

#include <stdlib.h>

struct devices {
    hwloc_const_cpuset_t near[FAB_HOST_NICS_MAX];
    int count;
};

static hwloc_bitmap_t new_set(void)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    fab_insist(set, "make a set of processors");
    return set;
}

fab_status fab_binding_load(bool with_devices, hwloc_topology_t *topology)
{
    setenv("HWLOC_PLUGINS_PATH", "", false);
    FAB_TRY(fab_hwloc_open(topology));
    FAB_TRY(fab_hwloc_follow_environment(*topology));
    if (with_devices)
        hwloc_topology_set_io_types_filter(*topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    if (hwloc_topology_load(*topology) != 0)
        return fab_fail_errno("hwloc cannot read the host's topology");
    return FAB_OK;
}

static void add_device(struct devices *found, const struct fab_host *host,
                       const struct fab_device *device)
{
    found->near[found->count++] = fab_host_cpus_near(host, device->place);
}

static void find_devices(const struct fab_host *host, int ranks, char *const *variables,
                         struct devices *found)
{
    struct fab_visible_gpus visible;
    fab_visible_gpus_find(&visible, host, variables);
    found->count = 0;
    for (int i = 0; i < visible.count; i++)
        add_device(found, host, &host->gpus[visible.gpus[i]].device);
    if (found->count > 0)
        return;

    bool best[FAB_HOST_NICS_MAX];
    fab_choice_candidates(host, best);
    fab_choice_keep_best(host, best);
    /* In the order of the tree, which is that of the cores. */
    for (int place = 0; place < host->place_count; place++)
        for (int i = 0; i < host->nic_count; i++)
            if (best[i] && host->nics[i].rdma && host->nics[i].device.place == place)
                add_device(found, host, &host->nics[i].device);
    if (found->count < ranks)
        found->count = 0;
    for (int rank = 0; rank < ranks && found->count > 0; rank++)
        found->near[rank] = found->near[rank * found->count / ranks];
}

/* Splits the units (cores or threads) of `area` evenly among `shares`. */
static bool split(hwloc_topology_t topology, hwloc_obj_type_t unit, hwloc_const_cpuset_t area,
                  hwloc_cpuset_t *shares, int count)
{
    int units = 0, index = 0;
    hwloc_obj_t object = NULL;
    while ((object = hwloc_get_next_obj_covering_cpuset_by_type(topology, area, unit, object)))
        units++;
    if (units < count)
        return false;
    for (int i = 0; i < count; i++)
        hwloc_bitmap_zero(shares[i]);
    while ((object = hwloc_get_next_obj_covering_cpuset_by_type(topology, area, unit, object))) {
        hwloc_cpuset_t share = shares[(int64_t)index++ * count / units];
        hwloc_bitmap_or(share, share, object->cpuset);
        hwloc_bitmap_and(share, share, area);
    }
    return true;
}

static hwloc_const_cpuset_t near(const struct devices *devices, int rank)
{
    return devices->near[rank % devices->count];
}

/* Fails if some device has too few allowed cores near it, or shares only some with another. */
static bool split_near(hwloc_topology_t topology, const struct devices *devices,
                       hwloc_const_cpuset_t allowed, hwloc_cpuset_t *shares, int count)
{
    hwloc_cpuset_t *group = fab_allocate(count, sizeof(hwloc_cpuset_t)), area = new_set();
    bool fits = devices->count > 0;
    for (int rank = 0; fits && rank < count && rank < devices->count; rank++) {
        hwloc_const_cpuset_t home = near(devices, rank);
        int members = 0;
        for (int other = 0; other < count; other++) {
            if (hwloc_bitmap_isequal(home, near(devices, other)))
                group[members++] = shares[other];
            else if (hwloc_bitmap_intersects(home, near(devices, other)))
                fits = false;
        }
        hwloc_bitmap_and(area, home, allowed);
        fits = fits && split(topology, HWLOC_OBJ_CORE, area, group, members);
    }
    hwloc_bitmap_free(area);
    free(group);
    return fits;
}

/* Makes a share the allowed part of the object that holds its first processor. */
static void fit_to_object(hwloc_topology_t topology, enum fab_bind bind,
                          hwloc_const_cpuset_t allowed, hwloc_cpuset_t share)
{
    static const hwloc_obj_type_t types[] = {[FAB_BIND_HWTHREAD] = HWLOC_OBJ_PU,
                                             [FAB_BIND_CORE] = HWLOC_OBJ_CORE,
                                             [FAB_BIND_L3CACHE] = HWLOC_OBJ_L3CACHE,
                                             [FAB_BIND_NUMA] = HWLOC_OBJ_NUMANODE,
                                             [FAB_BIND_PACKAGE] = HWLOC_OBJ_PACKAGE};
    hwloc_obj_t object =
        hwloc_get_next_obj_covering_cpuset_by_type(topology, share, types[bind], NULL);
    if (object)
        hwloc_bitmap_and(share, object->cpuset, allowed);
}

hwloc_cpuset_t *fab_binding_plan(hwloc_topology_t topology, enum fab_bind bind, int count,
                                 char *const *variables)
{
    hwloc_cpuset_t allowed = new_set();
    if (!hwloc_topology_is_thissystem(topology) ||
        hwloc_get_cpubind(topology, allowed, HWLOC_CPUBIND_THREAD) != 0)
        hwloc_bitmap_fill(allowed);
    hwloc_bitmap_and(allowed, allowed, hwloc_topology_get_allowed_cpuset(topology));
    if (hwloc_bitmap_weight(allowed) < count) {
        hwloc_bitmap_free(allowed);
        return NULL;
    }

    hwloc_cpuset_t *shares = fab_allocate(count, sizeof(hwloc_cpuset_t));
    for (int rank = 0; rank < count; rank++)
        shares[rank] = new_set();
    struct fab_host host = {0};
    struct devices devices = {0};
    if (fab_host_from_hwloc(&host, topology) == FAB_OK)
        find_devices(&host, count, variables, &devices);
    if (!split_near(topology, &devices, allowed, shares, count) &&
        !split(topology, HWLOC_OBJ_CORE, allowed, shares, count))
        split(topology, HWLOC_OBJ_PU, allowed, shares, count);
    for (int rank = 0; rank < count && bind != FAB_BIND_AUTO; rank++)
        fit_to_object(topology, bind, allowed, shares[rank]);
    fab_host_destroy(&host);
    hwloc_bitmap_free(allowed);
    return shares;
}
