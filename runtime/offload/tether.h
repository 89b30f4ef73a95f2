/* A link to an aggregator, and the watch on whether that still answers. A process that is stopped
 * or stuck keeps its connections, so the link alone would not tell. */
#ifndef FAB_RUNTIME_OFFLOAD_TETHER_H
#define FAB_RUNTIME_OFFLOAD_TETHER_H

#include "base/clock.h"
#include "runtime/net/peer.h"
#include "runtime/offload/protocol.h"

#define FAB_TETHER_PERIOD (100 * FAB_MILLISECOND)

struct fab_tether {
    struct fab_aggregator_address address;
    struct fab_peer *peer; /* NULL until opened */
    int64_t silence, checked_at;
    bool pinged;
};

/* Reads HOST, HOST:PORT or [IPV6]:PORT. It leaves the IP address to the next function. */
fab_status fab_aggregator_address_parse(const char *text, struct fab_aggregator_address *address);
fab_status fab_aggregator_address_resolve(struct fab_aggregator_address *address);

/* `context` becomes the peer's. `introduction` may be NULL. */
fab_status fab_tether_open(struct fab_tether *tether, struct fab_net *net,
                           const struct fab_introduction *introduction, void *context);

/* As long as a host that is cut off gets, but short enough for a call to fall back before its
 * `timeout`. */
static inline int64_t fab_tether_patience(const struct fab_net *net, double timeout)
{
    return (int64_t)fab_min(4 * FAB_TICKS_TO_DROP * net->tick, fab_clock_from_seconds(timeout / 2));
}

static inline void fab_tether_hear(struct fab_tether *tether)
{
    tether->silence = 0;
    tether->pinged = false;
}

/* Call it every period while an answer is awaited, just after a poll. It loses a silent peer. */
void fab_tether_check(struct fab_tether *tether, int64_t patience);

/* Polls until `*answered`, or until the peer is lost, which is the failure. */
fab_status fab_tether_await(struct fab_tether *tether, const bool *answered, int64_t patience);

/* Sets the last error to why the peer was lost. */
fab_status fab_tether_fate(const struct fab_tether *tether);

#endif
