#include "runtime/offload/contact.h"

#include "base/text.h"
#include "runtime/net/outsider.h"

#include <netdb.h>

fab_status fab_aggregator_address_parse(const char *text, struct fab_aggregator_address *address)
{
    const char *name = text + (*text == '['), *colon = strchr(text, ':');
    size_t length = strcspn(name, *text == '[' ? "]" : ":");
    if (*text != '[' && colon != strrchr(text, ':')) /* an IPv6 address with no port */
        length = strlen(text);
    const char *rest = name + length + (name[length] == ']');

    uint64_t port = FAB_AGGREGATOR_PORT;
    bool port_fits =
        *rest == '\0' || (*rest == ':' && fab_text_to_count(rest + 1, UINT16_MAX, &port));
    if (length == 0 || length >= sizeof address->name || !port_fits || port == 0 ||
        (*text == '[' && name[length] != ']') || strpbrk(text, " \t"))
        return fab_fail(FAB_ERR_SETTING,
                        "\"%.100s\" is not an aggregator: write HOST or HOST:PORT, with a name of "
                        "at most %zu bytes and a port from 1 to 65535",
                        text, sizeof address->name - 1);
    *address = (struct fab_aggregator_address){.port = (uint16_t)port};
    memcpy(address->name, name, length);
    return FAB_OK;
}

fab_status fab_aggregator_address_resolve(struct fab_aggregator_address *address)
{
    struct addrinfo *found, wanted = {.ai_socktype = SOCK_STREAM};
    int error = getaddrinfo(address->name, NULL, &wanted, &found);
    if (error != 0)
        return fab_fail(FAB_ERR_PEER, "the aggregator %s has no address: %s", address->name,
                        gai_strerror(error));
    /* IPv4 where there is a choice: it is what every host of a cluster has. */
    const struct addrinfo *best = found;
    for (const struct addrinfo *each = found; each && best->ai_family != AF_INET;
         each = each->ai_next)
        best = each->ai_family == AF_INET ? each : best;
    const void *socket_address = best->ai_addr;
    address->ip =
        best->ai_family == AF_INET
            ? fab_address_from_ipv4(((const struct sockaddr_in *)socket_address)->sin_addr)
            : ((const struct sockaddr_in6 *)socket_address)->sin6_addr;
    freeaddrinfo(found);
    return FAB_OK;
}

fab_status fab_contact_open(struct fab_contact *contact, struct fab_net *net,
                            const struct fab_introduction *introduction, void *context)
{
    contact->peer =
        fab_outsider_visit(net, &contact->address.ip, contact->address.port, contact->address.rail);
    if (!contact->peer)
        return fab_fail_memory("a link to an aggregator");
    contact->peer->context = context;
    if (introduction) {
        struct fab_header header = fab_offload_header(FAB_UP_INTRODUCE, 0, 0, sizeof *introduction);
        fab_peer_post(contact->peer, &header, introduction);
    }
    return FAB_OK;
}

void fab_contact_check(struct fab_contact *contact, int64_t patience)
{
    /* Time in which this process was not looking does not count against the other. */
    int64_t now = fab_clock_now();
    contact->silence += (int64_t)fab_min(now - contact->checked_at, 2 * FAB_CONTACT_PERIOD);
    contact->checked_at = now;
    if (contact->silence >= patience && contact->pinged) {
        fab_error_set("it has not answered for %.2g s", (double)patience / FAB_SECOND);
        fab_peer_lose(contact->peer);
    } else if (contact->silence >= patience / 8 && !contact->pinged) {
        struct fab_header ping = fab_offload_header(FAB_UP_PING, 0, 0, 0);
        fab_peer_post(contact->peer, &ping, NULL);
        contact->pinged = true;
    }
}

fab_status fab_contact_await(struct fab_contact *contact, const bool *answered, int64_t patience)
{
    struct fab_net *net = contact->peer->net;
    while (!*answered && !contact->peer->lost_at) {
        unsigned ticket = fab_net_arm(net, FAB_BELL_NO_BOARD);
        if (!fab_net_poll(net))
            fab_net_sleep(net, ticket, FAB_CONTACT_PERIOD);
        fab_net_disarm(net);
        fab_contact_check(contact, patience);
    }
    return *answered ? FAB_OK : fab_contact_fate(contact);
}

fab_status fab_contact_fate(const struct fab_contact *contact)
{
    return fab_fail(FAB_ERR_PEER, "the aggregator %s:%d %s: %s", contact->address.name,
                    contact->address.port, contact->peer->link ? "was lost" : "cannot be used",
                    contact->peer->fate);
}
