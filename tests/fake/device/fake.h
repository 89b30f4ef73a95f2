/* A strict stand-in for libibverbs, as tests see it.
 *
 * A test builds a fabric of hosts, devices and ports, alters their fields to play an odd adapter,
 * and puts each of its threads on a host. Whatever an adapter would refuse, hang on or get wrong is
 * noted as a violation. Fabrics are independent, so several may run at once. */
#ifndef FAB_TESTS_FAKE_DEVICE_FAKE_H
#define FAB_TESTS_FAKE_DEVICE_FAKE_H

#include "base/list.h"

#include <infiniband/verbs.h>
#include <net/if.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>

enum {
    FAKE_HOSTS_MAX = 8,
    FAKE_DEVICES_MAX = 10,
    FAKE_PORTS_MAX = 2,
    FAKE_GIDS = 16,
    FAKE_PKEYS = 4,
    FAKE_TRAPS_MAX = 2,
    FAKE_SGES_MAX = 4,
    FAKE_HANGUPS_MAX = 64,
};

enum fake_fault {
    FAKE_SOUND,
    FAKE_DOWN,       /* the cable is out, and the port says so */
    FAKE_DROPS,      /* all is lost, without a word */
    FAKE_DEAF,       /* what it sends arrives, but it hears nothing */
    FAKE_LOSES_ACKS, /* data gets through both ways, but no acknowledgement does */
    FAKE_HOLDS,      /* a switch keeps the packets, and delivers them when the port is mended */
    FAKE_GIVES_UP,   /* the next message arrives, yet its sender runs out of retries at once */
};

/* A wire of limited speed. */
struct fake_pace {
    double bytes_per_second; /* 0 for no limit */
    int64_t free_at;
};

struct fake_port {
    struct fake_device *device;
    int number;
    struct ibv_port_attr facts;
    struct ibv_gid_entry gids[FAKE_GIDS]; /* a hole is all zero */
    uint16_t pkeys[FAKE_PKEYS];
    char interface[IF_NAMESIZE];
    int network;             /* only ports on one network reach each other */
    enum ibv_mtu switch_mtu; /* longer packets vanish */
    struct fake_pace pace;
    enum fake_fault fault;
    uint64_t bytes; /* that it sent and that arrived */
};

struct fake_device {
    struct ibv_device verbs;
    struct fake_host *host;
    struct ibv_device_attr facts;
    struct fake_port ports[FAKE_PORTS_MAX];
    uint32_t inline_max;
    uint32_t ece; /* the options that it knows; with none, it has no ECE */
    bool lacks_rc, lacks_write_with_imm;
    /* As Soft-RoCE: no event tells of the last receive, and completions outlive their pair. */
    bool soft;
    bool dead;
    struct fab_list contexts, pairs;
    uint32_t pairs_made;
};

/* Makes calls fail. Those that free something never do, and ibv_poll_cq only if it is named. */
struct fake_sabotage {
    const char *call; /* NULL for any */
    int spared, times, error;
    int passed;
    const char *struck; /* the last call that failed */
};

/* Memory whose traffic is counted. */
struct fake_watch {
    const void *base;
    size_t bytes;
    bool sealed; /* a write is a violation */
    uint64_t read, written;
};

/* One process on a machine of its own. Its addresses are all within 127.0.0.0/8. */
struct fake_host {
    struct fake_fabric *fabric;
    int index;
    char name[16];
    struct fake_device devices[FAKE_DEVICES_MAX];
    int device_count;
    enum ibv_fork_status fork_status;
    rlim_t memlock;
    struct fake_sabotage sabotage;
    struct fake_watch watch;
    size_t pinned, most_pinned; /* registrations and queues, in whole pages */
    int registrations, registrations_made;
    bool holds_hangups;
    int hangups[FAKE_HANGUPS_MAX], hangup_count;
};

/* The traffic of one queue pair. It outlasts the pair. */
struct fake_flow {
    struct fab_list node;
    struct fake_port *from, *to;
    struct ibv_qp_attr attributes;
    uint32_t ece;
    bool open;
    struct fake_pace pace;
    uint64_t bytes;
};

/* Lets `spared` messages pass between sound ports, then cuts the port that sends the next. */
struct fake_trap {
    int spared;
    enum fake_fault fault;
    int passed;
    struct fake_port *sprung;
};

struct fake_fabric {
    pthread_mutex_t lock; /* recursive */
    struct fake_host hosts[FAKE_HOSTS_MAX];
    int host_count;
    /* Each message and acknowledgement is up to so many nanoseconds late, by a seeded draw. Pairs
     * then overtake each other, and the end of a write lands before its start. */
    int64_t jitter;
    uint64_t seed;
    struct fake_trap traps[FAKE_TRAPS_MAX]; /* each counts once the one before has sprung */
    struct fab_list flows;
    uint64_t not_ready_naks, late_packets;
    char violation[256]; /* the first */

    struct fab_list objects, busy_pairs, held_packets;
    uint32_t keys_made, draws;
    pthread_t thread;
    pthread_cond_t changed;
    int64_t wakes_at;
    bool closing;
};

static inline void fake_unlock(struct fake_fabric **fabric)
{
    pthread_mutex_unlock(&(*fabric)->lock);
}

/* Holds the lock to the end of the block. Tests need it for any field while other threads run. */
#define FAKE_LOCK(fabric)                                                                          \
    __attribute__((cleanup(fake_unlock))) struct fake_fabric *locked = (fabric);                   \
    pthread_mutex_lock(&locked->lock)

#define FAKE_FLOW(at) fab_container_of(at, struct fake_flow, node)

/* ---- Building ---- */

struct fake_fabric *fake_fabric_create(int hosts);

/* Notes a violation if any verbs object is left. */
void fake_fabric_audit(struct fake_fabric *fabric);
void fake_fabric_free(struct fake_fabric *fabric);

/* Adds a device named fake0, fake1 and so on, with one port. `network` is 0 to 99. */
struct fake_port *fake_add_device(struct fake_host *host, int link_layer, int network);
struct fake_port *fake_add_port(struct fake_device *device, int link_layer, int network);

void fake_set_gid(struct fake_port *port, int index, enum ibv_gid_type type, const char *address);

/* Puts this thread, and the threads that it starts, on `host`. NULL is the real machine. */
void fake_enter(struct fake_host *host);
struct fake_host *fake_this_host(void);

/* For a test that has failed: prints the violation, and the traps and sabotage that have struck. */
void fake_describe(const struct fake_host *host, FILE *file);

/* Makes the registrations there stale, and lifts a seal, since the address may be mapped anew.
 * munmap() does this by itself. */
void fake_note_unmapped(struct fake_host *host, const void *base, size_t bytes);

/* ---- Faults. Each raises the events that an adapter would. ---- */

void fake_cut(struct fake_port *port, enum fake_fault fault);
void fake_mend(struct fake_port *port);
void fake_change_lid(struct fake_port *port, uint16_t lid);
void fake_swap_pkeys(struct fake_port *port, int a, int b);
void fake_move_gid(struct fake_port *port, int from, int to);

/* Cuts spare TCP. While this holds, peers do not hear that the host has hung up a socket. */
void fake_hold_hangups(struct fake_host *host, bool holds);
void fake_overrun_completions(struct fake_device *device);
void fake_kill(struct fake_device *device);
void fake_revive(struct fake_device *device); /* its old contexts stay dead */

#endif
