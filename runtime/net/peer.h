/* Another rank, as this one knows it: the link, and the fragments that wait at either end of it. */
#ifndef FAB_RUNTIME_NET_PEER_H
#define FAB_RUNTIME_NET_PEER_H

#include "runtime/net/net.h"

/* A fragment that is kept until there is a place for it. */
struct fab_fragment {
    struct fab_list node;
    struct fab_peer *peer;
    struct fab_stock *stock;
    struct fab_header header;
    _Alignas(FAB_PAYLOAD_ALIGNMENT) char payload[];
};

/* The ranks of outsiders. Where the lower rank goes first, the guest does, at both ends. */
enum { FAB_GUEST = -1, FAB_AGGREGATOR = INT32_MAX };

struct fab_visit {
    uint64_t id;
    struct in6_addr ip; /* of an aggregator */
    uint16_t port;
    int rail;
    int64_t began_at; /* of a guest */
};

enum fab_loss { FAB_LOSS_OTHER, FAB_LOSS_ENDED, FAB_LOSS_UNREACHABLE };

struct fab_peer {
    struct fab_net *net;
    int rank;
    struct fab_sink sink;
    struct fab_link *link;           /* NULL until it is needed, and for a neighbour made */
    struct fab_routes *routes;       /* of a peer that is no neighbour; their bond is the link */
    struct fab_handshake *handshake; /* under way with a neighbour */
    struct fab_watch hangup;         /* the socket of that handshake, afterwards */
    struct fab_list known, with_mail;

    struct fab_list inflows; /* receives that have a place ready */
    struct fab_list early;   /* data and questions that came before their receive */
    struct fab_list grants;  /* READY fragments that their sends have not yet seen */
    struct fab_list mail;    /* control fragments to send; they need no credit */
    int64_t eager_credit;    /* bytes that we may still send unasked */
    size_t eager_used;       /* its bytes that we have used and not yet credited */
    uint32_t messages_posted, messages_opened; /* tagged sends open in the order of posting */

    struct fab_visit visit; /* of an outsider */
    void *context;          /* its owner's */

    struct fab_key last_key; /* of the last that it sent for a collective */
    struct fab_signature last_signature;

    enum fab_loss loss;
    int64_t lost_at; /* 0 while it is well */
    char host[FAB_HOST_NAME_BYTES];
    char fate[256]; /* why it was lost */
};

static inline bool fab_rank_is_outside(int rank)
{
    return rank == FAB_GUEST || rank == FAB_AGGREGATOR;
}

struct fab_peer_name {
    char text[FAB_HOST_NAME_BYTES + 24];
};

/* "rank 3 on h2" */
struct fab_peer_name fab_peer_name(const struct fab_peer *peer);

/* NULL, and the net starved, if there is no memory. */
struct fab_peer *fab_peer_create(struct fab_net *net, int rank);
void fab_peer_destroy(struct fab_peer *peer);

static inline struct fab_peer *fab_peer_get(struct fab_net *net, int rank)
{
    return net->peers[rank] ? net->peers[rank] : fab_peer_create(net, rank);
}

void fab_peer_connect(struct fab_peer *peer);

/* The part of that for a peer on another host, once its card is known. */
fab_status fab_peer_call_at(struct fab_peer *peer, const struct fab_card *card);

/* The link, if it can be used now. Otherwise one is on its way, unless the peer is lost. */
static inline struct fab_link *fab_peer_link(struct fab_peer *peer)
{
    if (!peer->link)
        fab_peer_connect(peer);
    return peer->lost_at ? NULL : peer->link;
}

/* Takes over a neighbour's `link`, and `socket`, whose closing then means that it is gone. */
void fab_peer_attach(struct fab_peer *peer, struct fab_link *link, struct fab_watch *socket);

/* The thread's last error says why. What the peer sent before may still be received. */
void fab_peer_lose(struct fab_peer *peer);
void fab_peer_lose_by(struct fab_peer *peer, enum fab_loss loss);

/* Sends a control fragment, now or later. */
void fab_peer_post(struct fab_peer *peer, const struct fab_header *header, const void *payload);
bool fab_peer_send_mail(struct fab_peer *peer);

/* Whether the link can be closed with nothing lost. */
bool fab_peer_settled(struct fab_peer *peer);

/* Appends a copy to `list`, or starves the net. */
void fab_fragment_keep(struct fab_list *list, struct fab_peer *peer,
                       const struct fab_header *header, const void *payload);
void fab_fragment_free(struct fab_fragment *fragment);
void fab_fragments_free(struct fab_list *list);

#endif
