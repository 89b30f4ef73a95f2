/* A rail: one port in use. Its queue pairs share one completion queue, one pool of buffers and, if
 * the device can, one receive queue, so that pinned memory hardly grows with the peers. */
#ifndef FAB_RUNTIME_LINK_VERBS_RAIL_H
#define FAB_RUNTIME_LINK_VERBS_RAIL_H

#include "runtime/link/verbs/pool.h"

/* A work request's id. After an error a completion has no opcode, so the id must tell all. */
union fab_work {
    uint64_t id;
    struct {
        uint32_t handle; /* of the path; 0 for a shared receive */
        uint16_t posted; /* the path's count of send requests, with this one */
        uint8_t buffer;
        uint8_t kind;
    };
};

enum fab_work_kind {
    FAB_WORK_RECEIVE,
    FAB_WORK_SEND,     /* that holds no buffer */
    FAB_WORK_BUFFERED, /* that holds `buffer` of the rail's */
    FAB_WORK_PIECE,    /* that holds the path's spare buffer */
    FAB_WORK_PROBE,
};

struct fab_rail {
    struct ibv_cq *completions; /* NULL while the rail is closed */
    struct ibv_srq *receives;   /* NULL if each queue pair needs its own */
    struct fab_pool pool;       /* send buffers, then receive buffers, then a packet of zeros */

    /* The completion queue must hold every request at once, as when all are flushed. Each path has
     * entries reserved for one frame, and can send more while `queued` is below `shared_max`. */
    int queued, shared_max, unreserved;

    int send_count, free_count;
    uint8_t free_sends[FAB_RAIL_BUFFERS_MAX];
    uint32_t holders[FAB_RAIL_BUFFERS_MAX]; /* each send buffer's path, by handle; 0 if free */
    int64_t dry_since; /* when a path first found no send buffer; 0 once one has come back */
    bool clogged;      /* none has come back for long */

    struct fab_port *port;
    struct ibv_comp_channel *channel;
    /* These two outlast the queues, since peers hold keys to regions. */
    struct ibv_pd *domain;
    struct fab_list registrations;

    int path_count;     /* with those that are draining */
    const char *damage; /* if not NULL, why its paths must fail and it must be opened afresh */
    bool device_failed;
    bool may_have_leaked; /* receive buffers: it is opened afresh once it has no paths */
};

void fab_rail_init(struct fab_rail *rail, struct fab_port *port);

/* After a failure the rail is closed, and the error is a clause that names the port. */
fab_status fab_rail_open(struct fab_rail *rail, const struct fab_budget *budget);

/* Keeps the regions' registrations. */
void fab_rail_close(struct fab_rail *rail);

/* Closes the device too, and all that belongs to it. */
void fab_rail_close_device(struct fab_rail *rail);

/* Hands a buffer to the shared receive queue. Returns an errno. */
static inline int fab_rail_post_receive(struct fab_rail *rail, union fab_work work)
{
    struct ibv_sge place = fab_pool_place(&rail->pool, work.buffer);
    struct ibv_recv_wr request = {.wr_id = work.id, .sg_list = &place, .num_sge = 1}, *refused;
    return ibv_post_srq_recv(rail->receives, &request, &refused);
}

static inline void fab_rail_release(struct fab_rail *rail, uint8_t buffer)
{
    rail->holders[buffer] = 0;
    rail->free_sends[rail->free_count++] = buffer;
    rail->dry_since = 0;
    rail->clogged = false;
}

static inline const char *fab_rail_zeros(const struct fab_rail *rail)
{
    return rail->pool.base + rail->pool.bytes - FAB_PACKET_BYTES;
}

/* Asks for an event on `channel` at the next completion. */
bool fab_rail_arm(struct fab_rail *rail);

#endif
