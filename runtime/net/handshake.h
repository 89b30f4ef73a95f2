/* A handshake is the talk on a new socket, which yields a shared-memory link, a path or a segment:
 *
 *   caller  HELLO    what it wants, and its queue pair
 *   host    WELCOME  shared memory or its own queue pair; or BUSY, or why not
 *   caller  CONFIRM  that it is ready too
 *
 * A KNOCK only asks whether the host is there, and gets BUSY.
 *
 * Each greeting proves the job's secret, and the last two also answer the other side's nonce.
 * When two ranks call each other at once for the same thing, the lower rank's call stands. The
 * service thread drives handshakes, so they finish while either application computes. */
#ifndef FAB_RUNTIME_NET_HANDSHAKE_H
#define FAB_RUNTIME_NET_HANDSHAKE_H

#include "runtime/net/routes.h"
#include "runtime/net/segment.h"

enum fab_greeting_kind {
    FAB_HELLO = 1,
    FAB_KNOCK,
    FAB_WELCOME,
    FAB_BUSY,
    FAB_REFUSED, /* this request */
    FAB_SHUNNED, /* this caller, for good */
    FAB_CONFIRM,
};

/* On this host. A failure is reported by losing the peer, or in the segment. */
void fab_handshake_dial_neighbour(struct fab_peer *peer);
void fab_handshake_fetch_segment(struct fab_net *net, struct fab_segment *segment);

/* One try, at the address of `via`. A failure is noted as a setback. */
void fab_handshake_dial_route(struct fab_route *route, struct fab_route *via,
                              enum fab_greeting_kind kind);

/* Answers calls on the listener's socket, if it has one. */
fab_status fab_handshakes_listen(struct fab_net *net, struct fab_net_watch *listener);

void fab_handshake_end(struct fab_handshake *handshake);
void fab_handshakes_end_all(struct fab_net *net);

/* ---- The rest is for the two sides. ---- */

struct fab_greeting {
    uint32_t wire_version;
    uint16_t kind;
    uint16_t transport; /* 0 for a segment */
    int32_t from, to;
    uint64_t nonce;
    /* Of a HELLO: one that was given up on may still arrive, after its successor. */
    uint64_t serial;
    uint64_t visit;  /* between outsiders */
    bool acquainted; /* the sender has had a fragment of that visit */
    struct fab_card card;
    union {
        struct {
            uint64_t id, bytes;
            int32_t sharers;
        } segment;
        struct {
            uint16_t route, generation;
            uint32_t epoch; /* of the sender's bond */
            struct fab_verbs_endpoint endpoint;
        } path;
        char refusal[192];
    };
    uint64_t proof;
};

struct fab_handshake {
    struct fab_watch watch;
    struct fab_list node;
    struct fab_net *net;
    /* What it is for. On the host's side none is set until the first proof. */
    struct fab_peer *neighbour; /* or an aggregator that is being knocked for */
    struct fab_route *route;
    struct fab_segment *segment;

    struct fab_link *link; /* to the neighbour: made, but not yet confirmed */
    bool has_path;         /* the same for a queue pair, in the route's strand */
    bool calling, knocking, stranger;
    bool connected;  /* the caller has reached the host's kernel */
    uint64_t serial; /* of the HELLO that the host answered */
    uint64_t nonce;  /* of our last greeting; 0 before the first */
    int addressee;   /* of that greeting */
    uint16_t generation;
    uint32_t remote_epoch;

    struct fab_greeting heard;
    size_t bytes_heard;
    int passenger; /* the descriptor that came with it */
};

/* Zeroed but for the handshake, which comes first in its `bytes`. NULL if there is no memory. */
struct fab_handshake *fab_handshake_create(struct fab_net *net, size_t bytes, int fd,
                                           void (*handle)(struct fab_watch *, bool));

/* Closes the socket and forgets all that was said on it. */
void fab_handshake_hang_up(struct fab_handshake *handshake);

/* Completes and sends `greeting`, with `passenger` unless it is -1. */
fab_status fab_handshake_say(struct fab_handshake *handshake, struct fab_greeting *greeting, int to,
                             int passenger);

/* Sets `*whole` when `heard` is complete and proven. Fails on a false greeting or a hang-up. */
fab_status fab_handshake_hear(struct fab_handshake *handshake, bool *whole);

/* Gives what the other side heard as its reason for saying no. */
fab_status fab_handshake_refusal(const struct fab_handshake *handshake);

/* Opens the pending link, on the shared memory `*fd` or if that is -1 on new memory. */
fab_status fab_handshake_open_shm(struct fab_handshake *handshake, int *fd);

/* Describes our end of the route's next path in `greeting`, opening its queue pair if it has one.
 */
fab_status fab_handshake_offer_path(struct fab_handshake *handshake, struct fab_greeting *greeting);

/* Takes the other end of it from the greeting that was heard. */
fab_status fab_handshake_accept_path(struct fab_handshake *handshake);

/* Puts the pending link or path to use. It takes over the socket. */
fab_status fab_handshake_conclude(struct fab_handshake *handshake);

#endif
