/* One rank's place in a job: its peers, the links to them, and the means to sleep until one of
 * them has news. Ranks here are those of the world. All but open and close need the lock. */
#ifndef FAB_RUNTIME_NET_NET_H
#define FAB_RUNTIME_NET_NET_H

#include "runtime/link/bond.h"
#include "runtime/link/shm.h"
#include "runtime/link/tcp.h"
#include "runtime/net/deafness.h"
#include "runtime/net/roster.h"
#include "runtime/os/interfaces.h"
#include "runtime/os/service.h"

/* A descriptor that the service thread watches on behalf of the whole rank. */
struct fab_net_watch {
    struct fab_watch watch;
    struct fab_net *net;
};

struct fab_peer;
typedef void fab_deliver_fn(struct fab_peer *peer, const struct fab_header *header,
                            const void *payload);

/* See outsider.h. */
struct fab_outsiders {
    struct fab_list peers;
    uint8_t key[FAB_SECRET_BYTES];
    fab_deliver_fn *deliver; /* NULL while none is accepted */
    void *context;
    bool takes_guests;
};

enum { FAB_HUBS_MAX = 3, FAB_POLLS_PER_SERVING = 64 };

struct fab_net {
    struct fab_lock lock;
    int rank, size;
    struct fab_boot *boot;
    struct fab_card card;
    struct fab_roster roster;

    struct fab_stock stock;
    struct fab_shm_hub shm;
    struct fab_tcp_hub tcp;
    struct fab_verbs *verbs; /* NULL if this rank cannot use them */
    struct fab_interfaces interfaces;
    int verbs_rail, tcp_rail; /* the port and the interface that this rank prefers */
    struct fab_hub *hubs[FAB_HUBS_MAX];
    struct fab_net_watch hub_watches[FAB_HUBS_MAX];
    int hub_count;

    struct fab_peer **peers; /* by rank; NULL until first needed */
    struct fab_list known_peers;
    struct fab_outsiders outsiders;
    struct fab_list peers_with_mail; /* those that we owe control fragments */
    struct fab_list notices;         /* fragments that belong to no flow, for the engine to take */
    struct fab_list regions;         /* that the user has registered */
    bool knocked;                    /* the service thread should poll for one */
    unsigned losses;                 /* of peers, so far */
    size_t eager_budget, credit_batch;
    size_t eager_max,
        awaited_max; /* the longest message on credit: of any flow, and of an awaited one */
    bool starved;    /* a fragment was dropped for lack of memory, so no stream can be trusted */

    struct fab_service service;
    struct fab_net_watch local_listener, tcp_listener;
    struct fab_list handshakes,
        strangers; /* handshakes under way, after and before the first proof */
    int stranger_count, spare_descriptor;
    struct fab_deafness deafness;
    struct fab_list offered_segments;
    uint64_t hellos_sent;
    struct fab_bonds bonds;
    int bond_count;
    struct fab_net_watch ticker;
    int64_t tick;
    int ticks_stalled;               /* in a row, with a thread asleep and no data arriving */
    bool data_arrived, path_overdue; /* during this tick */
    bool attended,
        deserted; /* polled by others than the service thread in this tick; not in the last */
    bool warned_of_tcp;
    int64_t calm_at; /* until then, no queue pair is tried again where connecting has blocked */
    uint32_t doubted_nics, warned_of_nics; /* a bit for each port, and then for each interface */

    struct fab_belfry *belfry;
    int bell;     /* our index in the belfry */
    int sleepers; /* threads of this rank */
};

/* Takes over `boot`, whatever the outcome. `agreement` is as in the card. */
fab_status fab_net_open(struct fab_net *net, struct fab_boot *boot,
                        const struct fab_settings *settings, uint64_t agreement);

/* A net with no job, for outsiders alone. It has room for `guests`, and listens on `port` or if
 * that is 0 on any. */
fab_status fab_net_open_alone(struct fab_net *net, const struct fab_settings *settings, int guests,
                              uint16_t port);

/* Gives what was sent a moment to arrive. */
void fab_net_close(struct fab_net *net);

/* Returns whether anything moved. */
bool fab_net_poll(struct fab_net *net);

/* The same, but it may hear only `link`. That saves TCP a system call, and often a packet: reading
 * what another peer sent early makes the kernel acknowledge it, where our answer would have. */
bool fab_net_listen(struct fab_net *net, struct fab_link *link);

/* For the service thread: polls until nothing moves, at most so many times, and wakes sleepers.
 * Returns whether anything moved. */
bool fab_net_serve(struct fab_net *net, int polls);

/* Once a tick. If nobody else has polled since the last, the service thread does from now on at
 * every event, so that many senders to a rank that computes do not find its paths silent. */
void fab_net_stand_in(struct fab_net *net);

/* To sleep: arm, look for work once more, sleep if there was none, and disarm. `awaited` is as for
 * a bell. Sleeping gives up the lock. */
unsigned fab_net_arm(struct fab_net *net, int awaited);
void fab_net_sleep(struct fab_net *net, unsigned ticket, int64_t nanoseconds);
void fab_net_disarm(struct fab_net *net);

static inline size_t fab_net_belfry_bytes(const struct fab_net *net)
{
    return fab_belfry_bytes(fab_layout_local_size(&net->roster.layout, net->rank));
}

/* Takes over the host's belfry, in place of a private one. No thread may be asleep. */
void fab_net_share_belfry(struct fab_net *net, void *memory);

/* Wakes this rank's own sleeping threads. */
static inline void fab_net_rouse(struct fab_net *net)
{
    if (net->sleepers > 0)
        fab_bell_wake(&net->belfry->bells[net->bell]);
}

/* Whether `rank` is reached through shared memory. */
static inline bool fab_net_is_neighbour(const struct fab_net *net, int rank)
{
    const int *host_of = net->roster.layout.host_of;
    return net->roster.machine.shared_memory && host_of[rank] == host_of[net->rank];
}

#endif
