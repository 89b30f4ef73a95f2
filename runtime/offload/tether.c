#include "runtime/offload/tether.h"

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
    for (const struct addrinfo *each = found->ai_next; each && best->ai_family != AF_INET;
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

fab_status fab_tether_open(struct fab_tether *tether, struct fab_net *net,
                           const struct fab_introduction *introduction, void *context)
{
    tether->peer =
        fab_outsider_visit(net, &tether->address.ip, tether->address.port, tether->address.rail);
    if (!tether->peer)
        return fab_fail_memory("a link to an aggregator");
    tether->peer->context = context;
    if (introduction) {
        struct fab_header header = fab_offload_header(FAB_UP_INTRODUCE, 0, 0, sizeof *introduction);
        fab_peer_post(tether->peer, &header, introduction);
    }
    return FAB_OK;
}

void fab_tether_check(struct fab_tether *tether, int64_t patience)
{
    /* Time in which this process was not looking does not count against the other. */
    int64_t now = fab_clock_now();
    if (now - tether->checked_at < FAB_TETHER_PERIOD / 2)
        return;
    tether->silence += (int64_t)fab_min(now - tether->checked_at, 2 * FAB_TETHER_PERIOD);
    tether->checked_at = now;
    if (tether->silence >= patience && tether->pinged) {
        fab_error_set("it has not answered for %.3g s", (double)patience / FAB_SECOND);
        fab_peer_lose(tether->peer);
    } else if (tether->silence >= patience / 8 && !tether->pinged) {
        struct fab_header ping = fab_offload_header(FAB_UP_PING, 0, 0, 0);
        ping.signature.count = (uint64_t)patience; /* for a leaf to have with its spine */
        fab_peer_post(tether->peer, &ping, NULL);
        tether->pinged = true;
    }
}

fab_status fab_tether_await(struct fab_tether *tether, const bool *answered, int64_t patience)
{
    struct fab_net *net = tether->peer->net;
    while (!*answered && !tether->peer->lost_at) {
        unsigned ticket = fab_net_arm(net, FAB_BELL_NO_BOARD);
        if (!fab_net_poll(net))
            fab_net_sleep(net, ticket, FAB_TETHER_PERIOD);
        fab_net_disarm(net);
        fab_tether_check(tether, patience);
    }
    return *answered ? FAB_OK : fab_tether_fate(tether);
}

fab_status fab_tether_fate(const struct fab_tether *tether)
{
    return fab_fail(FAB_ERR_PEER, "the aggregator %s:%d %s: %s", tether->address.name,
                    tether->address.port, tether->peer->link ? "was lost" : "cannot be used",
                    tether->peer->fate);
}
