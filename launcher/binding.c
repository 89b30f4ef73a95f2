/* Ranks get equal shares of the allowed cores, in order. Where a host has GPUs, local rank i is
 * taken to use GPU i, and the ranks whose GPUs are near the same cores share those. Without GPUs
 * the same goes for RDMA adapters, if each rank can have its own. */
#include "launcher/binding.h"

#include "base/integer.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { DEVICES_MAX = 256 };

struct devices {
    hwloc_obj_t items[DEVICES_MAX];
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
    /* sysfs says all that we need. The others start GPU runtimes, or try X displays. */
    static const char *const unwanted[] = {"gl", "opencl", "cuda", "nvml", "rsmi", "levelzero"};
    setenv("HWLOC_PLUGINS_PATH", "", false);
    if (hwloc_topology_init(topology) != 0)
        return fab_fail_errno("cannot start hwloc");
    for (size_t i = 0; i < FAB_LENGTH(unwanted); i++)
        hwloc_topology_set_components(*topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
                                      unwanted[i]);

    /* hwloc would ignore these two if HWLOC_COMPONENTS is set, or if they are wrong. */
    const char *file = getenv("HWLOC_XMLFILE"), *synthetic = getenv("HWLOC_SYNTHETIC");
    if (file && *file && hwloc_topology_set_xml(*topology, file) != 0)
        return fab_fail_errno("cannot read HWLOC_XMLFILE %s", file);
    if (synthetic && *synthetic && hwloc_topology_set_synthetic(*topology, synthetic) != 0)
        return fab_fail_errno("cannot read HWLOC_SYNTHETIC");
    if (with_devices)
        hwloc_topology_set_io_types_filter(*topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    if (hwloc_topology_load(*topology) != 0)
        return fab_fail_errno("hwloc cannot read the host's topology");
    return FAB_OK;
}

static bool is_gpu(const struct hwloc_pcidev_attr_s *pci)
{
    /* The vendor tells a GPU with a display port from a server's management chip. */
    enum { VGA = 0x0300, DISPLAY = 0x03, ACCELERATOR = 0x12, NVIDIA = 0x10de, AMD = 0x1002 };
    if (pci->class_id == VGA)
        return pci->vendor_id == NVIDIA || pci->vendor_id == AMD;
    return pci->class_id >> 8 == DISPLAY || pci->class_id >> 8 == ACCELERATOR;
}

static uint64_t bus_address(hwloc_obj_t device)
{
    const struct hwloc_pcidev_attr_s *pci = &device->attr->pcidev;
    return (uint64_t)pci->domain << 24 | pci->bus << 16 | pci->dev << 8 | pci->func;
}

static int compare_addresses(const void *left, const void *right)
{
    uint64_t a = bus_address(*(const hwloc_obj_t *)left),
             b = bus_address(*(const hwloc_obj_t *)right);
    return (a > b) - (a < b);
}

/* GPUs that are named by UUID cannot be told apart here, so then none counts. */
static void keep_visible(struct devices *gpus, const char *visible)
{
    struct devices all = *gpus;
    char *copy = fab_copy(visible), *rest = copy;
    uint64_t index;
    for (gpus->count = 0; rest && gpus->count < all.count;) {
        if (!fab_text_to_count(fab_text_trim(strsep(&rest, ",")), all.count - 1, &index))
            break;
        gpus->items[gpus->count++] = all.items[index];
    }
    free(copy);
}

static void find_devices(hwloc_topology_t topology, int ranks, const char *visible_gpus,
                         struct devices *found)
{
    found->count = 0;
    for (hwloc_obj_t pci = NULL; (pci = hwloc_get_next_pcidev(topology, pci));)
        if (is_gpu(&pci->attr->pcidev) && found->count < DEVICES_MAX)
            found->items[found->count++] = pci;
    qsort(found->items, found->count, sizeof(hwloc_obj_t), compare_addresses);
    if (visible_gpus)
        keep_visible(found, visible_gpus);
    if (found->count > 0)
        return;

    for (hwloc_obj_t device = NULL; (device = hwloc_get_next_osdev(topology, device));)
        if (device->attr->osdev.type == HWLOC_OBJ_OSDEV_OPENFABRICS && found->count < DEVICES_MAX)
            found->items[found->count++] = device;
    if (found->count < ranks)
        found->count = 0;
    for (int rank = 0; rank < ranks && found->count > 0; rank++)
        found->items[rank] = found->items[rank * found->count / ranks];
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

static hwloc_const_cpuset_t near(hwloc_topology_t topology, const struct devices *devices, int rank)
{
    return hwloc_get_non_io_ancestor_obj(topology, devices->items[rank % devices->count])->cpuset;
}

/* Fails if some device has too few allowed cores near it, or shares only some with another. */
static bool split_near(hwloc_topology_t topology, const struct devices *devices,
                       hwloc_const_cpuset_t allowed, hwloc_cpuset_t *shares, int count)
{
    hwloc_cpuset_t *group = fab_allocate(count, sizeof(hwloc_cpuset_t)), area = new_set();
    bool fits = devices->count > 0;
    for (int rank = 0; fits && rank < count && rank < devices->count; rank++) {
        hwloc_const_cpuset_t home = near(topology, devices, rank);
        int members = 0;
        for (int other = 0; other < count; other++) {
            if (hwloc_bitmap_isequal(home, near(topology, devices, other)))
                group[members++] = shares[other];
            else if (hwloc_bitmap_intersects(home, near(topology, devices, other)))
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
                                 const char *visible_gpus)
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
    struct devices devices;
    find_devices(topology, count, visible_gpus, &devices);
    if (!split_near(topology, &devices, allowed, shares, count) &&
        !split(topology, HWLOC_OBJ_CORE, allowed, shares, count))
        split(topology, HWLOC_OBJ_PU, allowed, shares, count);
    for (int rank = 0; rank < count && bind != FAB_BIND_AUTO; rank++)
        fit_to_object(topology, bind, allowed, shares[rank]);
    hwloc_bitmap_free(allowed);
    return shares;
}
