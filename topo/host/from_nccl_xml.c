/* NCCL's XML nests <pci> elements in <cpu> elements. A dump has <gpu> and <nic><net> inside them;
 * the files of cloud providers have only addresses and classes. */
#include "base/status.h"
#include "base/text.h"
#include "topo/host/xml.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static fab_status refuse(const xmlNode *element, const char *name, const char *wanted)
{
    const char *value = fab_xml_get(element, name);
    return fab_fail(FAB_ERR_SETTING, "line %d: the %s of <%s> is \"%.60s\", but must be %s",
                    element->line, name, element->name, value ? value : "", wanted);
}

/* An attribute that is absent or empty gives 0. */
static fab_status get_hex(const xmlNode *element, const char *name, int shift, uint16_t *value)
{
    const char *text = fab_xml_get(element, name);
    char *end = NULL;
    unsigned long number = text ? strtoul(text, &end, 16) >> shift : 0;
    if ((end && end[strspn(end, " ")]) || number > UINT16_MAX)
        return refuse(element, name, "a PCI code in hexadecimal");
    *value = number;
    return FAB_OK;
}

static fab_status get_pci(const xmlNode *element, struct fab_pci *pci)
{
    char busid[2 * sizeof pci->busid];
    const char *text = fab_xml_get(element, "busid");
    snprintf(busid, sizeof busid, "%s", text ? text : "");
    if (!fab_pci_parse_busid(pci, fab_text_trim(busid)))
        return refuse(element, "busid", "a PCI address such as 0000:3b:00.0");
    FAB_TRY(get_hex(element, "class", 8, &pci->class));
    FAB_TRY(get_hex(element, "vendor", 0, &pci->vendor));
    return get_hex(element, "device", 0, &pci->device);
}

/* `element` is NULL for a GPU known only by its class. */
static fab_status add_gpu(struct fab_host *host, const xmlNode *element,
                          const struct fab_device *at)
{
    struct fab_gpu gpu = {.device = *at, .number = -1};
    const char *dev = element ? fab_xml_get(element, "dev") : NULL;
    uint64_t number;
    if (dev && fab_text_to_count(dev, INT16_MAX, &number))
        gpu.number = (int)number;
    if (!at->pci.vendor)
        gpu.device.pci.vendor =
            element && fab_xml_get(element, "gcn") ? FAB_VENDOR_AMD : FAB_VENDOR_NVIDIA;
    return fab_host_add_gpu(host, &gpu);
}

/* `element` is NULL for a NIC known only by its class. The file lists only the NICs that are meant
 * for collectives, so all count as RDMA devices. */
static fab_status add_nic(struct fab_host *host, const xmlNode *element,
                          const struct fab_device *at)
{
    struct fab_nic nic = {
        .device = *at, .rdma = true, .infiniband = fab_pci_is_infiniband(&at->pci)};
    const char *name = element ? fab_xml_get(element, "name") : NULL;
    const char *speed = element ? fab_xml_get(element, "speed") : NULL;
    uint64_t megabits;
    snprintf(nic.device.name, sizeof nic.device.name, "%s", name ? name : "");
    if (speed && fab_text_to_count(speed, UINT32_MAX, &megabits))
        nic.speed = (double)megabits;
    return fab_host_add_nic(host, &nic);
}

static fab_status add_children(struct fab_host *host, const xmlNode *parent,
                               const struct fab_device *at);

static fab_status add_pci(struct fab_host *host, const xmlNode *element, int parent)
{
    struct fab_device at = {0};
    int gpus = host->gpu_count, nics = host->nic_count;
    FAB_TRY(get_pci(element, &at.pci));
    FAB_TRY(fab_host_add_place(host, parent, "PCI switch", NULL, &at.place));
    FAB_TRY(add_children(host, element, &at));
    if (host->gpu_count == gpus && fab_pci_is_gpu(&at.pci))
        return add_gpu(host, NULL, &at);
    if (host->nic_count == nics && fab_pci_is_nic(&at.pci))
        return add_nic(host, NULL, &at);
    return FAB_OK;
}

/* Words of 32 bits with commas between, the highest first. */
static bool parse_mask(const char *text, hwloc_bitmap_t cpus)
{
    unsigned bit = 0, word = 0;
    for (size_t i = strlen(text); i-- > 0;) {
        char digit[] = {text[i], '\0'}, *end;
        unsigned long value = strtoul(digit, &end, 16);
        if (*digit == ',')
            bit = 32 * ++word;
        else if (*end)
            return false;
        for (int place = 0; !*end && place < 4; place++, bit++)
            if (value >> place & 1)
                hwloc_bitmap_set(cpus, bit);
    }
    return true;
}

static fab_status add_cpu(struct fab_host *host, const xmlNode *element, int parent)
{
    enum { MASK_MAX = 8192 };
    struct fab_device at = {0};
    const char *mask = fab_xml_get(element, "affinity");
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    if (!cpus)
        return fab_fail_memory("a set of processors");
    fab_status status = !mask || (strlen(mask) <= MASK_MAX && parse_mask(mask, cpus))
                            ? fab_host_add_place(host, parent, "NUMA node", cpus, &at.place)
                            : refuse(element, "affinity", "a mask such as 000000ff,ffff0000");
    hwloc_bitmap_free(cpus);
    return status == FAB_OK ? add_children(host, element, &at) : status;
}

static fab_status add_children(struct fab_host *host, const xmlNode *parent,
                               const struct fab_device *at)
{
    fab_xml_each (child, parent) {
        if (fab_xml_is(child, "cpu"))
            FAB_TRY(add_cpu(host, child, at->place));
        else if (fab_xml_is(child, "pci"))
            FAB_TRY(add_pci(host, child, at->place));
        else if (fab_xml_is(child, "gpu"))
            FAB_TRY(add_gpu(host, child, at));
        else if (fab_xml_is(child, "nic"))
            FAB_TRY(add_children(host, child, at));
        else if (fab_xml_is(child, "net"))
            FAB_TRY(add_nic(host, child, at));
    }
    return FAB_OK;
}

fab_status fab_host_from_nccl_xml(struct fab_host *host, const xmlNode *root)
{
    struct fab_device at = {0};
    FAB_TRY(fab_host_add_place(host, FAB_HOST_ROOT, "host", NULL, &at.place));
    FAB_TRY(add_children(host, root, &at));
    if (host->place_count == 1)
        return fab_fail(FAB_ERR_SETTING, "its <system> has no <cpu>");
    fab_host_finish(host);
    return FAB_OK;
}
