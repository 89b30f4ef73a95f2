/* A flow is one message on its way, as fragments, from an outflow to the inflow with the same key.
 *
 * Links always deliver, so one stalled message never holds up another. What bounds the fragments
 * that then wait for their inflow is this. A short message goes at once while the sender has
 * credit, which comes back as fragments are used: on data going the other way, or else in batches.
 * Any other waits until the receiver says READY, and so lands straight in its place: receivers pace
 * senders. For a long message the receiver says so by itself; otherwise the sender must ASK.
 *
 * Across the network, the fragments that READY calls for are bulk. They stay in the sender's buffer
 * until they have arrived, and land by their offsets in any order. If the place is in a region,
 * READY names it as a target for the sender's device to write to.
 *
 * Within a host, the ASK may lend the sender's buffer. A receiver that can then reads it in one
 * copy and says PULLED; one that cannot says READY as ever. */
#ifndef FAB_RUNTIME_NET_FLOW_H
#define FAB_RUNTIME_NET_FLOW_H

#include "runtime/net/peer.h"

/* Below this, two copies through shared memory cost less than a system call. */
#define FAB_LEND_BYTES_LEAST (8 * FAB_KIB)

/* What both ends know of a message. */
struct fab_flow {
    struct fab_peer *peer;
    struct fab_key key;
    struct fab_signature signature;
    size_t bytes_left;
    char *whole;  /* if not NULL, the message is to be copied from or to this one stretch */
    bool asks;    /* the receiver may expect another length, so it cannot tell when to say READY */
    bool paced;   /* others may be sending to the receiver too, so it is never on credit */
    bool awaited; /* its call has little else under way, so a wait for READY would not be hidden */
    bool tagged;
    bool synchronous; /* never on credit, so that finishing shows that the receiver was there */
    struct fab_list *regions; /* its request's own, or NULL */
};

enum fab_outflow_state {
    FAB_OUTFLOW_NEW,
    FAB_OUTFLOW_AWAITING_READY,
    FAB_OUTFLOW_LENT,
    FAB_OUTFLOW_EAGER,
    FAB_OUTFLOW_GRANTED,
    FAB_OUTFLOW_WRITTEN,
};

struct fab_outflow {
    struct fab_flow flow;
    enum fab_outflow_state state; /* start at FAB_OUTFLOW_NEW */
    uint64_t last_fragment;       /* in its link's count */
    size_t offset;                /* of the next bulk */
    bool in_place;                /* a device may be reading the sender's buffer */
    struct fab_target target;     /* it has none if it has no ports */
};

/* The most that the next fragment may hold; 0 if none may be written now. */
size_t fab_outflow_room(struct fab_outflow *out);

/* False if the link is full. Even a message of no bytes has one fragment. */
bool fab_outflow_write(struct fab_outflow *out, const struct iovec *pieces, int piece_count,
                       size_t bytes);

/* In place of the two above, for a collective's message that is too short to lend and is not paced.
 * Sends it on credit as one fragment, or else does nothing. Of the flow, it needs only `peer`,
 * which has a link, `key`, `signature` and `bytes_left`. */
bool fab_outflow_write_whole(struct fab_outflow *out, const struct iovec *pieces, int piece_count);

/* Whether the message will arrive with no more help from the sender. */
static inline bool fab_outflow_done(const struct fab_outflow *out)
{
    return out->state == FAB_OUTFLOW_WRITTEN &&
           out->flow.peer->link->departed >= out->last_fragment;
}

/* Afterwards the buffer may be changed without harm to the receiver. */
void fab_outflow_cancel(struct fab_outflow *out);

enum fab_inflow_state { FAB_INFLOW_POSTED, FAB_INFLOW_DONE, FAB_INFLOW_MISMATCH };

struct fab_inflow {
    struct fab_flow flow;
    /* Called for each fragment while it still lies in the link's memory, not always in order. With
     * no bytes it only tells of progress. */
    void (*land)(struct fab_inflow *in, size_t offset, const char *data, size_t bytes);
    enum fab_inflow_state state;
    struct fab_signature theirs; /* after a mismatch */
    size_t bytes;
    bool exposed; /* a device may be writing to `whole` */

    struct fab_list node;
};

/* `opening` is the notice that began a tagged message, which is then freed; otherwise NULL. */
void fab_inflow_post(struct fab_inflow *in, struct fab_fragment *opening);
/* Afterwards nothing lands. */
void fab_inflow_cancel(struct fab_inflow *in);

/* Whether the message is in, and its sender is sure to finish with no more help from us. */
static inline bool fab_inflow_done(const struct fab_inflow *in)
{
    bool may_owe_pulled = in->flow.bytes_left > 0 && !fab_list_empty(&in->flow.peer->mail);
    return in->state == FAB_INFLOW_DONE && !may_owe_pulled;
}

void fab_flow_deliver(struct fab_peer *peer, const struct fab_header *header, const void *payload);

/* The first fragment that waits for an inflow with this key, or NULL. */
static inline struct fab_fragment *fab_flow_peek(const struct fab_peer *peer,
                                                 const struct fab_key *key)
{
    fab_list_each (node, &peer->early) {
        struct fab_fragment *fragment = fab_container_of(node, struct fab_fragment, node);
        if (fab_key_equal(&fragment->header.key, key))
            return fragment;
    }
    return NULL;
}

/* Frees a fragment that no inflow will take, and gives its sender the credit back. */
void fab_flow_discard(struct fab_fragment *fragment);

/* The same for all that wait at any peer for flows of communicator `comm`. */
void fab_flows_discard(struct fab_net *net, uint64_t comm);

#endif
