/* A handshake is the handshake on a new socket, which yields a link or a shared segment:
 *
 *   caller  HELLO    what it wants, and its queue pair
 *   host    WELCOME  shared memory or its own queue pair; or BUSY, or REFUSED and why
 *   caller  CONFIRM  the transport that both will use
 *
 * Each greeting proves the job's secret, and the last two also answer the other side's nonce.
 * When two ranks call each other at once, the lower rank's call stands. The service thread drives
 * handshakes, so they finish while either application computes. */
#ifndef FAB_RUNTIME_NET_HANDSHAKE_H
#define FAB_RUNTIME_NET_HANDSHAKE_H

#include "runtime/net/peer.h"
#include "runtime/net/segment.h"

/* A failure is reported by losing the peer, or in the segment. */
void fab_handshake_dial_peer(struct fab_peer *peer);
void fab_handshake_fetch_segment(struct fab_net *net, struct fab_segment *segment);

/* Answers calls on the listener's socket, if it has one. */
fab_status fab_handshakes_listen(struct fab_net *net, struct fab_net_watch *listener);

void fab_handshake_end(struct fab_handshake *handshake);
void fab_handshakes_end_all(struct fab_net *net);

/* ---- The rest is for the two sides, in dial.c and answer.c. ---- */

enum fab_greeting_kind { FAB_HELLO = 1, FAB_WELCOME, FAB_BUSY, FAB_REFUSED, FAB_CONFIRM };

struct fab_greeting {
    uint32_t wire_version;
    uint16_t kind;
    uint16_t transport; /* 0 for a segment */
    int32_t from, to;
    uint64_t nonce;
    uint64_t
        serial; /* of a HELLO: one that was given up on may still arrive, after its successor */
    char host[FAB_HOST_NAME_BYTES];
    union {
        struct {
            uint64_t id, bytes;
            int32_t sharers;
        } segment;
        struct {
            struct fab_verbs_endpoint endpoint;
            int32_t host_port; /* the index of the port that the host should use */
        } verbs;
        char refusal[192];
    };
    uint64_t proof;
};

struct fab_handshake {
    struct fab_watch watch;
    struct fab_list node;
    struct fab_net *net;
    struct fab_peer *peer;       /* for a link; on the host's side, NULL until the first proof */
    struct fab_segment *segment; /* on the caller's side */
    struct fab_link *link;       /* made, but not yet confirmed */
    bool calling, stranger;
    uint64_t serial; /* of the HELLO that the host answered */
    uint64_t nonce;  /* of our last greeting; 0 before the first */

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

/* Opens the pending link, on the shared memory `*fd` or if that is -1 on new memory. */
fab_status fab_handshake_open_shm(struct fab_handshake *handshake, int *fd);

/* Gives the peer its link: the pending one, or for TCP the socket itself. */
fab_status fab_handshake_conclude(struct fab_handshake *handshake, unsigned transport);

/* Called when verbs have failed for the reason in the last error. Fails unless TCP may step in. */
fab_status fab_handshake_fall_back(struct fab_handshake *handshake);

#endif
