#include "topo/host/pci.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NETWORK = 0x02, DISPLAY = 0x03, ACCELERATOR = 0x12 };
enum {
    ETHERNET = 0x0200,
    INFINIBAND = 0x0207,
    FABRIC = 0x0208,
    VGA = 0x0300,
    OLD_INFINIBAND = 0x0c06
};

void fab_pci_set_busid(struct fab_pci *pci, unsigned domain, uint8_t bus, uint8_t slot,
                       uint8_t function)
{
    snprintf(pci->busid, sizeof pci->busid, "%04x:%02x:%02x.%x", domain, bus, slot, function);
}

/* Reads up to `digits` hexadecimal digits and the character `end`, and moves past them. */
static bool take_field(const char **text, size_t digits, char end, unsigned *value)
{
    size_t length = strspn(*text, "0123456789abcdefABCDEF");
    if (length == 0 || length > digits || (*text)[length] != end)
        return false;
    *value = strtoul(*text, NULL, 16);
    *text += length + 1;
    return true;
}

bool fab_pci_parse_busid(struct fab_pci *pci, const char *text)
{
    unsigned domain = 0, bus, slot, function;
    bool has_domain = strchr(text, ':') != strrchr(text, ':');
    if ((has_domain && !take_field(&text, 8, ':', &domain)) || !take_field(&text, 2, ':', &bus) ||
        !take_field(&text, 2, '.', &slot) || !take_field(&text, 1, '\0', &function))
        return false;
    fab_pci_set_busid(pci, domain, bus, slot, function);
    return true;
}

int fab_pci_compare(const struct fab_pci *a, const struct fab_pci *b)
{
    int longer = (int)strlen(a->busid) - (int)strlen(b->busid);
    return longer ? longer : strcmp(a->busid, b->busid);
}

bool fab_pci_is_gpu(const struct fab_pci *pci)
{
    /* The maker tells a GPU with a display port from a server's management chip. */
    enum { ATI_ES1000 = 0x515e };
    if (pci->class == VGA)
        return pci->vendor == FAB_VENDOR_NVIDIA ||
               (pci->vendor == FAB_VENDOR_AMD && pci->device != ATI_ES1000);
    return pci->class >> 8 == DISPLAY || pci->class >> 8 == ACCELERATOR;
}

bool fab_pci_is_nic(const struct fab_pci *pci)
{
    return pci->class >> 8 == NETWORK || pci->class == OLD_INFINIBAND;
}

bool fab_pci_is_ethernet(const struct fab_pci *pci)
{
    return pci->class == ETHERNET;
}

/* Omni-Path is a FABRIC, and looks like InfiniBand through verbs. */
bool fab_pci_is_infiniband(const struct fab_pci *pci)
{
    return pci->class == INFINIBAND || pci->class == OLD_INFINIBAND || pci->class == FABRIC;
}
