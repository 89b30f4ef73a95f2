#include "topo/host/from_hwloc.h"

#include "base/integer.h"
#include "base/status.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void switch_off(hwloc_topology_t topology, const char *component)
{
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, component);
}

fab_status fab_hwloc_open(hwloc_topology_t *topology)
{
    /* sysfs says all that we need. */
    static const char *const unwanted[] = {"gl",   "pci",  "opencl",   "cuda",
                                           "nvml", "rsmi", "levelzero"};
    if (hwloc_topology_init(topology) != 0)
        return fab_fail_errno("cannot start hwloc");
    for (size_t i = 0; i < FAB_LENGTH(unwanted); i++)
        switch_off(*topology, unwanted[i]);
    return FAB_OK;
}

fab_status fab_hwloc_follow_environment(hwloc_topology_t topology)
{
    const char *file = getenv("HWLOC_XMLFILE"), *synthetic = getenv("HWLOC_SYNTHETIC");
    if (file && *file && hwloc_topology_set_xml(topology, file) != 0)
        return fab_fail_errno("cannot read HWLOC_XMLFILE %s", file);
    if (synthetic && *synthetic && hwloc_topology_set_synthetic(topology, synthetic) != 0)
        return fab_fail_errno("cannot read HWLOC_SYNTHETIC");
    return FAB_OK;
}

/* ---- GPUs ---- */

static bool is_named(hwloc_obj_t object)
{
    return object->type == HWLOC_OBJ_OS_DEVICE && object->name && *object->name;
}

/* The N of a device named `prefix`N, or else -1. */
static int number_after(hwloc_obj_t object, const char *prefix)
{
    uint64_t number;
    size_t length = strlen(prefix);
    return is_named(object) && strncmp(object->name, prefix, length) == 0 &&
                   fab_text_to_count(object->name + length, INT16_MAX, &number)
               ? (int)number
               : -1;
}

static void set_name(struct fab_device *device, hwloc_obj_t object)
{
    snprintf(device->name, sizeof device->name, "%s", object->name);
}

static hwloc_obj_t find_child(hwloc_obj_t function, const char *prefix)
{
    hwloc_obj_t child = function->io_first_child;
    while (child && number_after(child, prefix) < 0)
        child = child->next_sibling;
    return child;
}

/* A GPU has a name for each runtime that knows it. Those of the kernel's DRM say nothing of the
 * order in which programs count. */
static fab_status add_gpu(struct fab_host *host, hwloc_obj_t function, const struct fab_device *at)
{
    static const char *const runtimes[] = {"cuda", "rsmi", "nvml", "ze"};
    struct fab_gpu gpu = {.device = *at, .number = -1};
    hwloc_obj_t named = NULL;
    for (size_t i = 0; i < FAB_LENGTH(runtimes) && !named; i++)
        if ((named = find_child(function, runtimes[i])))
            gpu.number = number_after(named, runtimes[i]);
    if (!named && !fab_pci_is_gpu(&at->pci))
        return FAB_OK;
    if (!named && at->pci.vendor != FAB_VENDOR_NVIDIA)
        named = find_child(function, "card");
    if (named)
        set_name(&gpu.device, named);
    return fab_host_add_gpu(host, &gpu);
}

/* ---- NICs ---- */

static bool is_os_device(hwloc_obj_t object, hwloc_obj_osdev_type_t type)
{
    return is_named(object) && object->attr->osdev.type == type;
}

/* -1 if there is no such fact. */
static long port_fact(hwloc_obj_t device, int port, const char *fact)
{
    char key[32];
    snprintf(key, sizeof key, "Port%d%s", port, fact);
    const char *value = hwloc_obj_get_info_by_name(device, key);
    return value ? strtol(value, NULL, 0) : -1;
}

static bool has_infiniband_address(hwloc_obj_t interface)
{
    const char *address = hwloc_obj_get_info_by_name(interface, "Address");
    return address && strlen(address) > strlen("00:00:00:00:00:00");
}

/* hwloc does not record the link layer. The port's network interface shows it best, and a LID
 * worst, because some Ethernet ports have one. */
static bool is_infiniband(hwloc_obj_t device, int port, const struct fab_pci *pci)
{
    for (hwloc_obj_t other = device->parent->io_first_child; other; other = other->next_sibling) {
        const char *its_port = hwloc_obj_get_info_by_name(other, "Port");
        if (is_os_device(other, HWLOC_OBJ_OSDEV_NETWORK) && its_port &&
            strtol(its_port, NULL, 10) == port)
            return has_infiniband_address(other);
    }
    return fab_pci_is_infiniband(pci) ||
           (!fab_pci_is_ethernet(pci) && port_fact(device, port, "LID") > 0);
}

/* A device goes by its best port. One with no record of its ports is taken to be alive. */
static void describe_ports(hwloc_obj_t device, struct fab_nic *nic)
{
    enum { ACTIVE = 4, PORTS_MAX = 8 };
    nic->dead = port_fact(device, 1, "State") >= 0;
    nic->infiniband = is_infiniband(device, 1, &nic->device.pci);
    for (int port = 1; port <= PORTS_MAX && (nic->dead || !nic->infiniband); port++) {
        if (port_fact(device, port, "State") == ACTIVE) {
            nic->dead = false;
            nic->infiniband = is_infiniband(device, port, &nic->device.pci);
        }
    }
}

static fab_status add_nics(struct fab_host *host, hwloc_obj_t parent, const struct fab_device *at)
{
    const struct fab_nic nameless = {
        .device = *at,
        .rdma = fab_pci_is_infiniband(&at->pci),
        .infiniband = fab_pci_is_infiniband(&at->pci),
        .speed = parent->type == HWLOC_OBJ_PCI_DEVICE ? parent->attr->pcidev.linkspeed : 0,
    };
    int before = host->nic_count;
    for (hwloc_obj_t child = parent->io_first_child; child; child = child->next_sibling) {
        struct fab_nic nic = nameless;
        nic.rdma = is_os_device(child, HWLOC_OBJ_OSDEV_OPENFABRICS);
        if (nic.rdma)
            describe_ports(child, &nic);
        else if (is_os_device(child, HWLOC_OBJ_OSDEV_NETWORK))
            nic.infiniband = has_infiniband_address(child);
        else
            continue;
        set_name(&nic.device, child);
        FAB_TRY(fab_host_add_nic(host, &nic));
    }
    if (host->nic_count == before && fab_pci_is_nic(&at->pci))
        return fab_host_add_nic(host, &nameless);
    return FAB_OK;
}

/* ---- The tree ---- */

static const char *kind_of(hwloc_obj_t object)
{
    if (!object->parent)
        return "host";
    if (object->type == HWLOC_OBJ_PCI_DEVICE)
        return "PCI device";
    if (object->type == HWLOC_OBJ_BRIDGE)
        return object->parent->type == HWLOC_OBJ_BRIDGE ? "PCI switch" : "host bridge";
    if (object->type == HWLOC_OBJ_PACKAGE)
        return "socket";
    return object->memory_arity > 0 ? "NUMA node" : "group of cores";
}

static fab_status add_object(struct fab_host *host, hwloc_obj_t object, int parent)
{
    struct fab_device at = {0};
    FAB_TRY(fab_host_add_place(host, parent, kind_of(object), object->cpuset, &at.place));
    if (object->type == HWLOC_OBJ_PCI_DEVICE) {
        const struct hwloc_pcidev_attr_s *pci = &object->attr->pcidev;
        at.pci = (struct fab_pci){
            .class = pci->class_id, .vendor = pci->vendor_id, .device = pci->device_id};
        fab_pci_set_busid(&at.pci, pci->domain, pci->bus, pci->dev, pci->func);
        FAB_TRY(add_gpu(host, object, &at));
    }
    FAB_TRY(add_nics(host, object, &at));

    for (hwloc_obj_t child = object->first_child; child; child = child->next_sibling)
        FAB_TRY(add_object(host, child, at.place));
    for (hwloc_obj_t child = object->io_first_child; child; child = child->next_sibling)
        if (child->type != HWLOC_OBJ_OS_DEVICE)
            FAB_TRY(add_object(host, child, at.place));
    return FAB_OK;
}

fab_status fab_host_from_hwloc(struct fab_host *host, hwloc_topology_t topology)
{
    FAB_TRY(add_object(host, hwloc_get_root_obj(topology), FAB_HOST_ROOT));
    fab_host_finish(host);
    return FAB_OK;
}

fab_status fab_host_load_hwloc(struct fab_host *host, hwloc_topology_t topology)
{
    /* That component would move the calling thread to each processor in turn. */
    switch_off(topology, "x86");
    /* A device is no further away because a cgroup forbids the cores beside it. */
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc_topology_set_cache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    if (hwloc_topology_load(topology) != 0)
        return fab_fail(FAB_ERR_SETTING,
                        "hwloc %s refuses it; with HWLOC_XML_VERBOSE=1 it may say why",
                        HWLOC_VERSION);
    return fab_host_from_hwloc(host, topology);
}
