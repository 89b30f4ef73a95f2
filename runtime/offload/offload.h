/* The seam between the engine and whatever reduces in the network. The engine hands over
 * operations, in the same order on every member, and each ends in one of two ways: done on all
 * members, or declined on all with its buffers untouched. Everything here needs the net's lock. */
#ifndef FAB_RUNTIME_OFFLOAD_OFFLOAD_H
#define FAB_RUNTIME_OFFLOAD_OFFLOAD_H

#include "runtime/net/net.h"

struct fab_offload;       /* a rank's */
struct fab_offload_group; /* a communicator's */

/* Copies rank 0's bytes to all ranks. It is called without the lock. */
typedef fab_status fab_offload_share_fn(void *data, size_t bytes, void *context);

/* All ranks call it, without the lock. `*opened` is NULL if the settings name no aggregators, and
 * must otherwise be closed even after a failure: after its groups, and before the net. */
fab_status fab_offload_open(struct fab_net *net, const struct fab_settings *settings,
                            fab_offload_share_fn *share, void *context,
                            struct fab_offload **opened);
void fab_offload_close(struct fab_offload *offload);

/* `members` gives the world rank of each rank in `layout`. Nothing is sent until the first
 * operation. A group that has `failed` need no longer help its other members. */
fab_status fab_offload_group_open(struct fab_offload *offload, uint64_t id,
                                  const struct fab_layout *layout, const int *members, int rank,
                                  struct fab_offload_group **opened);
void fab_offload_group_close(struct fab_offload_group *group, bool failed);

struct fab_aggregation fab_offload_group_describe(const struct fab_offload_group *group);

enum fab_offload_state { FAB_OFFLOAD_RUNNING, FAB_OFFLOAD_DONE, FAB_OFFLOAD_DECLINED };

struct fab_offload_op {
    struct fab_signature signature;
    uint32_t call;
    const char *operand; /* NULL if this member has none */
    char *result;        /* NULL if it wants none; it may be the operand */
    size_t count;        /* of at most FAB_AGGREGATE_BYTES */
    size_t unit_bytes;
    size_t wide_bytes; /* of a unit inside a fold */
    bool partials;     /* the units are those of a staged reduction */
    uint64_t spread;   /* operations that follow each other in this share the load */
    double timeout;
    enum fab_offload_state state;

    /* The rest is private. */
    struct fab_list node;
    struct fab_stream *stream;
    uint32_t first_piece, pieces;
    size_t piece_bytes;
};

/* The operation stays where it is until it has ended or is cancelled. */
fab_status fab_offload_submit(struct fab_offload_group *group, struct fab_offload_op *op);

/* Returns whether anything has moved since the last call. */
bool fab_offload_advance(struct fab_offload_op *op);

/* Only for a group that has failed. */
void fab_offload_cancel(struct fab_offload_op *op);

/* A world rank to ask why the operation stands still. Asking on leads to any that is late. */
int fab_offload_blocker(const struct fab_offload_op *op);

/* The FAB_TRANSPORT_* of an operation that has just been done. */
unsigned fab_offload_transport(const struct fab_offload_op *op);

#endif
