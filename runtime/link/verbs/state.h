/* What the files of this folder share: a rank's rails, and the paths on them. */
#ifndef FAB_RUNTIME_LINK_VERBS_STATE_H
#define FAB_RUNTIME_LINK_VERBS_STATE_H

#include "base/clock.h"
#include "runtime/link/verbs/queue_pair.h"

/* Each message starts with the receiving path's handle; a probe starts with 0. With this bit, what
 * follows that word is the next piece of a frame. */
#define FAB_WORD_PIECE (UINT32_C(1) << 31)

/* A rail that has had no send buffer for so long has lost them all to peers that do not receive. */
#define FAB_CLOG_TIME (10 * FAB_MILLISECOND)

/* In the order of a path's life. */
enum fab_path_stage {
    FAB_PATH_OPEN,
    FAB_PATH_CONNECTED,
    FAB_PATH_FAILING, /* its sink has yet to be told */
    FAB_PATH_FAILED,
    FAB_PATH_DRAINING, /* closed, but the device may still hold buffers */
    FAB_PATH_DRAINED,
};

/* A frame that goes or comes in pieces. */
struct fab_parted_frame {
    struct fab_frame *frame; /* NULL if there is none */
    size_t done;
};

struct fab_verbs_path {
    struct fab_path path;
    struct fab_rail *rail;
    enum fab_path_stage stage;
    uint32_t handle, remote_handle;
    struct fab_queue_pair pair;

    /* Counts of send requests, which wrap: all, up to the last signalled, and known to be over. */
    uint16_t posted, signalled, completed;
    int buffers_held;
    uint32_t message_max, packet_bytes;
    int port, remote_port;
    bool probe_due;

    struct fab_allowance allowance;
    struct fab_pool receive_pool; /* only without a shared receive queue */
    int receives_posted;

    struct fab_pool spare; /* opened when the first piece is sent */
    bool spare_busy;
    struct fab_parted_frame outgoing, incoming;

    struct fab_verbs *verbs;
    struct fab_list in_draining;
    bool may_hold_shared_receive;
    int64_t drain_deadline;
    const char *failed_step; /* with `error`, while it is failing */
    int error;
    const char *fatal_event;
};

struct fab_verbs {
    struct fab_hub hub;
    bool needs_care; /* there may be failures to tell, or a rail about to clog */
    bool failures_to_tell;
    int open_count;
    struct fab_rail *open_rails[FAB_PORTS_MAX];
    struct fab_verbs_path **paths; /* by handle, from 1 to `budget.paths_max` */
    struct fab_budget budget;

    struct fab_list draining;
    int alarm; /* a timer that wakes the hub for what no completion will tell of */
    bool alarm_set;
    int port_count;
    struct fab_port ports[FAB_PORTS_MAX];
    struct fab_rail rails[FAB_PORTS_MAX]; /* opened when first used */
    struct fab_settings settings;
};

static inline struct fab_verbs_path *fab_verbs_path_of(struct fab_path *path)
{
    return fab_container_of(path, struct fab_verbs_path, path);
}

static inline void fab_verbs_note_failure(struct fab_verbs *verbs)
{
    verbs->needs_care = verbs->failures_to_tell = true;
}

/* verbs.c */
fab_status fab_verbs_use_rail(struct fab_verbs *verbs, int port);
void fab_verbs_retire_rail(struct fab_verbs *verbs, struct fab_rail *rail);

/* path.c */
struct fab_verbs_path *fab_verbs_find_path(const struct fab_verbs *verbs,
                                           const struct fab_rail *rail, uint32_t queue_pair);
/* Tells the sink, once, of the thread's last error. */
void fab_verbs_path_fail(struct fab_verbs_path *path);
/* For a sender, whose sink must not be called from within its own call. `error` is an errno. */
void fab_verbs_path_fail_later(struct fab_verbs_path *path, const char *step, int error);
void fab_verbs_tell_failures(struct fab_verbs *verbs);
/* Once the queue pair is destroyed, and none of its completions is left. */
void fab_verbs_path_free(struct fab_verbs_path *path);

/* send.c */
bool fab_verbs_send(struct fab_path *base, const struct fab_parcel *parcel);
bool fab_verbs_send_inline(struct fab_path *base, struct fab_frame *frame);
/* Sends a probe or a piece that waited for a completion. */
void fab_verbs_resume(struct fab_verbs_path *path);

/* pieces.c */
bool fab_verbs_pieces_start(struct fab_verbs_path *path, const struct fab_parcel *parcel);
/* Puts the next piece into the spare buffer, and returns its length. */
uint32_t fab_verbs_pieces_next(struct fab_verbs_path *path);
void fab_verbs_pieces_take(struct fab_verbs_path *path, const void *message, size_t bytes);

/* poll.c */
bool fab_verbs_poll(struct fab_hub *hub);
void fab_verbs_arm(struct fab_hub *hub);
/* Takes every completion that there was on entry. */
void fab_verbs_drain(struct fab_verbs *verbs);

#endif
