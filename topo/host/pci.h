/* What a PCI function is, and where. */
#ifndef FAB_TOPO_HOST_PCI_H
#define FAB_TOPO_HOST_PCI_H

#include <stdbool.h>
#include <stdint.h>

enum { FAB_VENDOR_AMD = 0x1002, FAB_VENDOR_INTEL = 0x8086, FAB_VENDOR_NVIDIA = 0x10de };

/* What is not known is 0 or empty. */
struct fab_pci {
    char busid[20]; /* 0000:3b:00.0 */
    uint16_t class, vendor, device;
};

void fab_pci_set_busid(struct fab_pci *pci, unsigned domain, uint8_t bus, uint8_t slot,
                       uint8_t function);

/* Takes either case, and a domain of up to 8 digits or none. */
bool fab_pci_parse_busid(struct fab_pci *pci, const char *text);

int fab_pci_compare(const struct fab_pci *a, const struct fab_pci *b);

bool fab_pci_is_gpu(const struct fab_pci *pci);
bool fab_pci_is_nic(const struct fab_pci *pci);
bool fab_pci_is_ethernet(const struct fab_pci *pci);
bool fab_pci_is_infiniband(const struct fab_pci *pci);

#endif
