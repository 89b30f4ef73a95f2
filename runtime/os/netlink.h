/* Asking the kernel's routing socket. Unlike /sys, it speaks of our own network namespace. */
#ifndef FAB_RUNTIME_OS_NETLINK_H
#define FAB_RUNTIME_OS_NETLINK_H

#include <linux/rtnetlink.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Attributes one after the other, or the payload of one. */
struct fab_netlink_span {
    const char *data;
    size_t bytes;
};

typedef void fab_netlink_visitor(const void *header, struct fab_netlink_span attributes,
                                 void *context);

/* Visits all that an RTM_GET* request lists, whose entries begin with `header_bytes`. If the kernel
 * cannot be asked, that is nothing. */
void fab_netlink_list(uint16_t request, size_t header_bytes, fab_netlink_visitor *visit,
                      void *context);

/* The attribute's payload, which is empty if there is none. */
struct fab_netlink_span fab_netlink_find(struct fab_netlink_span attributes, int type);

static inline bool fab_netlink_holds(struct fab_netlink_span payload, const void *value,
                                     size_t bytes)
{
    return payload.bytes == bytes && memcmp(payload.data, value, bytes) == 0;
}

#endif
