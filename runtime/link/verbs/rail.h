/* A rail: one port in use. All its queue pairs share one completion queue, one receive queue and
 * one pool of registered buffers, so pinned memory does not grow with the peers. */
#ifndef FAB_RUNTIME_LINK_VERBS_RAIL_H
#define FAB_RUNTIME_LINK_VERBS_RAIL_H

#include "base/integer.h"
#include "runtime/link/verbs/port.h"

/* Buffers below FAB_RAIL_RECEIVES receive and the others send. A work request's id is its buffer.
 */
enum {
    FAB_RAIL_RECEIVES = 64,
    FAB_RAIL_SENDS = 48,
    FAB_RAIL_BUFFERS = FAB_RAIL_RECEIVES + FAB_RAIL_SENDS
};

#define FAB_RAIL_PAYLOAD_MAX  (32 * FAB_KIB)
#define FAB_RAIL_BUFFER_BYTES (FAB_RAIL_PAYLOAD_MAX + FAB_CACHE_LINE)

struct fab_rail {
    const struct fab_port *port;
    struct ibv_pd *domain;
    struct ibv_comp_channel *channel;
    struct ibv_cq *completions;
    struct ibv_srq *receives;
    struct ibv_mr *region;
    char *pool;
    int free_sends[FAB_RAIL_SENDS], free_send_count;
};

/* After a failure the rail is closed, and the error is a clause that names the port. */
fab_status fab_rail_open(struct fab_rail *rail, const struct fab_port *port);
void fab_rail_close(struct fab_rail *rail);

/* Hands a receive buffer to the device. */
fab_status fab_rail_post_receive(struct fab_rail *rail, int buffer);

/* Asks for an event on `channel` at the next completion. */
void fab_rail_arm(struct fab_rail *rail);

static inline bool fab_rail_is_open(const struct fab_rail *rail)
{
    return rail->port != NULL;
}

/* The payload that follows the header starts a cache line. */
static inline struct fab_header *fab_rail_buffer(const struct fab_rail *rail, int buffer)
{
    return (struct fab_header *)(void *)(rail->pool + buffer * FAB_RAIL_BUFFER_BYTES +
                                         FAB_CACHE_LINE) -
           1;
}

#endif
