/* Tagged messages as requests. A message's first fragment is matched to a receive by rank and tag;
 * from there on it is a flow like any other. */
#ifndef FAB_RUNTIME_ENGINE_MESSAGE_H
#define FAB_RUNTIME_ENGINE_MESSAGE_H

#include "runtime/engine/request.h"
#include "runtime/net/flow.h"

struct fab_message {
    fab_request request;
    /* The caller sets these: */
    char *buffer;
    size_t bytes;
    int rank, tag;
    fab_envelope *report; /* may be NULL */
    fab_claim **claim;    /* where a probe puts its claim, if it makes one */
    fab_claim *claimed;   /* what a receive takes, in place of a match */
    bool synchronous;

    size_t done; /* bytes sent */
    uint32_t ticket;
    bool has_flow, opened, cancelled;
    fab_envelope envelope;
    union {
        struct fab_outflow out;
        struct fab_inflow in;
    };
};

extern const struct fab_request_ops fab_send_ops, fab_receive_ops, fab_probe_ops;

/* Takes over the first fragment of a message for `comm`. */
void fab_message_arrive(fab_comm *comm, struct fab_fragment *opening);

/* Ends a receive or a probe that has no match yet, and leaves any other request alone. */
void fab_message_cancel(fab_request *request);

bool fab_message_is_claimed(const fab_comm *comm, const fab_claim *claim);

#endif
