/* A link to an aggregator, and the watch on whether that still answers. A process that is stopped
 * or stuck keeps its connections, so the link alone would not tell. */
#ifndef FAB_RUNTIME_OFFLOAD_CONTACT_H
#define FAB_RUNTIME_OFFLOAD_CONTACT_H

#include "base/clock.h"
#include "runtime/net/peer.h"
#include "runtime/offload/protocol.h"

#define FAB_CONTACT_PATIENCE (8 * FAB_SECOND)
#define FAB_CONTACT_PERIOD   (100 * FAB_MILLISECOND)

struct fab_contact {
    struct fab_aggregator_address address;
    struct fab_peer *peer; /* NULL until opened */
    int64_t silence, checked_at;
    bool pinged;
};

/* Reads HOST, HOST:PORT or [IPV6]:PORT. It leaves the IP address to the next function. */
fab_status fab_aggregator_address_parse(const char *text, struct fab_aggregator_address *address);
fab_status fab_aggregator_address_resolve(struct fab_aggregator_address *address);

/* `context` becomes the peer's. `introduction` may be NULL. */
fab_status fab_contact_open(struct fab_contact *contact, struct fab_net *net,
                            const struct fab_introduction *introduction, void *context);

/* Short enough that a call falls back before it times out. */
static inline int64_t fab_contact_patience(double timeout)
{
    return (int64_t)fab_min(FAB_CONTACT_PATIENCE, fab_clock_from_seconds(timeout / 2));
}

static inline void fab_contact_hear(struct fab_contact *contact)
{
    contact->silence = 0;
    contact->pinged = false;
}

/* Call it every period while an answer is awaited, just after a poll. It loses a silent peer. */
void fab_contact_check(struct fab_contact *contact, int64_t patience);

/* Polls until `*answered`, or until the peer is lost, which is the failure. */
fab_status fab_contact_await(struct fab_contact *contact, const bool *answered, int64_t patience);

/* Sets the last error to why the peer was lost. */
fab_status fab_contact_fate(const struct fab_contact *contact);

#endif
