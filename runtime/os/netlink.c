#include "runtime/os/netlink.h"

#include "base/integer.h"

#include <sys/socket.h>
#include <unistd.h>

void fab_netlink_list(uint16_t request, size_t header_bytes, fab_netlink_visitor *visit,
                      void *context)
{
    struct {
        struct nlmsghdr header;
        char no_filter[64];
    } message = {{NLMSG_LENGTH(header_bytes), request, NLM_F_REQUEST | NLM_F_DUMP, 0, 0}, {0}};
    _Alignas(struct nlmsghdr) char answer[32 * FAB_KIB];
    size_t start = NLMSG_SPACE(header_bytes);
    int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
    if (fd < 0)
        return;
    for (bool more = send(fd, &message, message.header.nlmsg_len, 0) > 0; more;) {
        ssize_t left = recv(fd, answer, sizeof answer, 0);
        more = left > 0;
        for (struct nlmsghdr *entry = (void *)answer; more && NLMSG_OK(entry, left);
             entry = NLMSG_NEXT(entry, left)) {
            more = entry->nlmsg_type >= NLMSG_MIN_TYPE && entry->nlmsg_len >= start;
            if (more)
                visit(NLMSG_DATA(entry),
                      (struct fab_netlink_span){(char *)entry + start, entry->nlmsg_len - start},
                      context);
        }
    }
    close(fd);
}

struct fab_netlink_span fab_netlink_find(struct fab_netlink_span attributes, int type)
{
    for (struct rtattr header; attributes.bytes >= sizeof header;) {
        memcpy(&header, attributes.data, sizeof header);
        if (header.rta_len < sizeof header || header.rta_len > attributes.bytes)
            break;
        if ((header.rta_type & NLA_TYPE_MASK) == type)
            return (struct fab_netlink_span){attributes.data + sizeof header,
                                             header.rta_len - sizeof header};
        size_t step = RTA_ALIGN(header.rta_len);
        if (step > attributes.bytes)
            break;
        attributes = (struct fab_netlink_span){attributes.data + step, attributes.bytes - step};
    }
    return (struct fab_netlink_span){0};
}
