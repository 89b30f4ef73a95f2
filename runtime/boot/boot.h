/* The bootstrap: how the ranks of a job first hear of each other, whoever started them.
 *
 * Each rank publishes one card. Cards are looked up one at a time, when needed, so that under
 * PMIx no rank pays for peers that it never talks to. */
#ifndef FAB_RUNTIME_BOOT_BOOT_H
#define FAB_RUNTIME_BOOT_BOOT_H

#include "base/settings.h"
#include "runtime/os/process.h"

enum { FAB_RANKS_MAX = 1 << 20 };

/* What a user gave to fab_config_set_bootstrap(). `allgather` is NULL if nothing. */
struct fab_boot_callback {
    fab_bootstrap_fn *allgather;
    void *context;
    int rank, size;
};

struct fab_boot {
    const struct fab_boot_ops *ops;
    const char *name; /* for messages: "PMIx" */
    int rank, size;
    bool one_host;      /* the launcher says that all ranks share a host; false if unknown */
    bool all_published; /* so cards can be looked up, to find out why the start has failed */

    /* The rest is for this folder alone. */
    double timeout, warn_after;
    bool has_turn;
};

/* Picks the user's callback, else the nearest launcher (PMIx or torchrun's variables), else a job
 * of one. Fails if the environment says that this is one of several tasks and nothing can reach
 * the others. A process may open many, but those through a launcher only one after another. */
fab_status fab_boot_open(const struct fab_settings *settings,
                         const struct fab_boot_callback *callback, struct fab_boot **boot);

/* All ranks call these two, once each and in this order, with the same `bytes`. The second copies
 * rank 0's buffer to the others. Both give up after the time-out setting. */
fab_status fab_boot_publish(struct fab_boot *boot, const void *card, size_t bytes);
fab_status fab_boot_broadcast(struct fab_boot *boot, void *buffer, size_t bytes);

/* Any time after publishing, from one thread at a time. It needs no help from `rank`, but some
 * launchers never answer for a rank that has exited, and then this times out. */
fab_status fab_boot_lookup(struct fab_boot *boot, int rank, void *card, size_t bytes);

/* Returns whether the launcher is of a kind that may say how a rank has ended. Never waits, so ask
 * again while `*fate` is unknown. */
bool fab_boot_ask_fate(struct fab_boot *boot, int rank, struct fab_process_fate *fate);

/* Does not wait for the other ranks. */
void fab_boot_close(struct fab_boot *boot);

#endif
