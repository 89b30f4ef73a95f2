/* What ranks know of each other: a card from each, and the facts that rank 0 draws from them all.
 */
#ifndef FAB_RUNTIME_NET_ROSTER_H
#define FAB_RUNTIME_NET_ROSTER_H

#include "base/siphash.h"
#include "coll/problem.h"
#include "runtime/boot/boot.h"
#include "runtime/link/verbs/verbs.h"
#include "topo/files.h"

enum { FAB_HOST_NAME_BYTES = 48, FAB_CPU_WORDS = 8 };

struct fab_card {
    uint32_t wire_version;
    uint16_t tcp_port; /* 0 if it does not listen */
    uint16_t transports;
    uint64_t local_name; /* of its Unix socket */
    uint64_t host_key;   /* equal where ranks can share memory */
    uint64_t kernel_key; /* equal where they may compete for cores, as containers do */
    uint64_t process_space;
    int32_t pid;
    uint32_t tcp_megabits; /* of its first rail; 0 if unknown */
    uint64_t agreement;    /* a digest of the settings that must be the same everywhere */
    uint64_t cache_key; /* equal where ranks have one last-level cache; 0 if it may use several */
    uint64_t cpus[FAB_CPU_WORDS];
    uint8_t tcp_rails, tcp_usable; /* as in struct fab_interfaces */
    uint8_t queue_pairs;
    bool can_pull; /* it may read its neighbours' memory, as far as it can tell */
    bool favours_pulls, has_small_cache;
    struct fab_addresses addresses;
    struct fab_port_addresses ports;
    char host[FAB_HOST_NAME_BYTES];
    uint8_t status; /* of its start so far */
    union {
        char why_no_verbs[128];
        char failure[128];
    };
};

struct fab_roster {
    uint8_t secret[FAB_SECRET_BYTES];
    unsigned transports; /* allowed on every rank */
    int pool_index; /* among its machine's ranks; negative if those of any machine differ in CPUs */
    struct fab_machine machine;
    struct fab_layout layout; /* with no regard to the fabric */
    struct fab_seat *seats;   /* by rank; NULL if the fabric is unknown */
};

/* Fills in all that does not depend on sockets and devices. */
fab_status fab_card_init(struct fab_card *card, unsigned transports, uint64_t agreement);

/* Whether the id of the other's process means the same to the owner of `own`. */
static inline bool fab_card_sees_process(const struct fab_card *own, const struct fab_card *other)
{
    return own->kernel_key == other->kernel_key && own->process_space != 0 &&
           own->process_space == other->process_space;
}

/* All ranks call it. If the job cannot work, all fail with the same sentence. Only rank 0
 * reads `fabric`, which has no path if there is none. */
fab_status fab_roster_agree(struct fab_boot *boot, const struct fab_card *card,
                            struct fab_topo_file *fabric, struct fab_roster *roster);

/* In its place, on a rank that cannot start: has the others fail too, with the last error. Returns
 * `status`, and keeps that error. */
fab_status fab_roster_decline(struct fab_boot *boot, struct fab_card *card, fab_status status);

void fab_roster_destroy(struct fab_roster *roster);

#endif
