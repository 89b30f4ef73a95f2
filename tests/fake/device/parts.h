/* The fake's insides. Every function here needs the fabric's lock. */
#ifndef FAB_TESTS_FAKE_DEVICE_PARTS_H
#define FAB_TESTS_FAKE_DEVICE_PARTS_H

#include "base/clock.h"
#include "base/integer.h"
#include "tests/fake/device/fake.h"

#include <errno.h>
#include <stdlib.h>

enum { FAKE_PAGE = 4096, FAKE_PSN_MASK = 0xffffff, FAKE_NEEDS_MAX = 4 };

struct fake_qp;

/* ---- Objects: fabric.c and object.c ---- */

/* The start of all that verbs create. */
struct fake_object {
    struct fab_list node;
    const char *kind;
    struct fake_context *context;
    struct fake_object *needs[FAKE_NEEDS_MAX];
    int dependants, unacknowledged;
    size_t pinned;
    void (*release)(struct fake_object *object); /* may be NULL */
};

struct fake_events {
    int fd; /* readable while the list is not empty */
    struct fab_list list;
};

struct fake_context {
    struct fake_object object;
    struct ibv_context verbs;
    struct fake_device *device;
    struct fab_list in_device;
    struct fake_events events;
    bool dead;
};

struct fake_pd {
    struct fake_object object;
    struct ibv_pd verbs;
    struct fab_list regions;
};

/* FAKE(qp, pointer) is the struct fake_qp around a struct ibv_qp. */
#define FAKE(kind, pointer) fab_container_of(pointer, struct fake_##kind, verbs)
#define FAKE_DEVICE(handle) (FAKE(context, (handle)->context)->device)
#define FAKE_FABRIC(handle) (FAKE_DEVICE(handle)->host->fabric)

void *fake_allocate(size_t bytes);
void fake_free_all(struct fab_list *list); /* of items that start with their node */

/* Returns EINVAL, and sets errno to it. */
int fake_violate(struct fake_fabric *fabric, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* These two give the error with which this call is to fail, also in errno, or 0. */
int fake_sabotaged(struct fake_host *host, const char *call);
int fake_fails(struct ibv_context *context, const char *call);

/* Gives NULL and ENOMEM if the host may not pin so much more. */
void *fake_object_create(struct fake_context *context, const char *kind, size_t bytes,
                         size_t pinned);
void fake_object_need(struct fake_object *object, struct fake_object *needed);
int fake_object_destroy(struct fake_object *object);
void fake_object_free(struct fake_object *object); /* with no checks */

/* What a queue pins: as on mlx5, its size is a power of two. */
static inline size_t fake_queue_bytes(size_t entries, size_t entry_bytes)
{
    return entries ? fab_max((size_t)1 << fab_log2_ceil(entries * entry_bytes), FAKE_PAGE) : 0;
}

/* ---- system.c ---- */

/* 0 if the port has no network interface. */
unsigned fake_interface_index(const struct fake_port *port);

/* ---- events.c ---- */

void fake_events_open(struct fake_events *events);
void fake_events_close(struct fake_events *events);
void fake_events_add(struct fake_events *events, struct fake_object *about,
                     struct ibv_async_event event);
void fake_events_forget(struct fake_events *events, const struct fake_object *about);
void fake_raise(struct fake_object *about, struct ibv_async_event event);

/* ---- memory.c ---- */

/* The memory that a key opens, or NULL and the reason. Local and remote keys differ. */
void *fake_memory_find(struct ibv_pd *pd, uint32_t key, uint64_t address, size_t bytes,
                       unsigned access, const char **reason);
void fake_memory_read(struct fake_host *host, void *into, const void *memory, size_t bytes);
void fake_memory_write(struct fake_host *host, void *memory, const void *from, size_t bytes);

/* ---- completions.c ---- */

struct fake_channel {
    struct fake_object object;
    struct ibv_comp_channel verbs;
    struct fake_events events;
};

struct fake_cq {
    struct fake_object object;
    struct ibv_cq verbs;
    struct fab_list entries;
    int count;
    int owed; /* requests that would add an entry if their pairs failed now */
    struct fake_srq *srq;
    bool armed, overrun;
};

/* Polling a send's completion frees `slots` of its pair's send queue. */
void fake_complete(struct fake_qp *qp, struct ibv_wc completion, int slots);
void fake_cq_check_room(struct fake_cq *cq);
void fake_cq_overrun(struct fake_cq *cq);

/* Returns how many completions of receives went with the pair. */
int fake_cq_forget(struct fake_cq *cq, const struct fake_qp *qp);
int fake_poll_cq(struct ibv_cq *handle, int most, struct ibv_wc *completions);
int fake_req_notify_cq(struct ibv_cq *handle, int solicited_only);

/* ---- receives.c ---- */

struct fake_receive {
    struct fab_list node;
    uint64_t id;
    struct ibv_sge pieces[FAKE_SGES_MAX];
    int piece_count;
};

struct fake_receives {
    struct fab_list list;
    uint32_t count, count_max, pieces_max;
    bool ever_posted;
};

struct fake_srq {
    struct fake_object object;
    struct ibv_srq verbs;
    struct fake_receives receives;
    struct fake_cq *cq;
    bool robbed; /* a pair was destroyed that may have held some of its receives */
};

/* Sets `qp->landing`, if it is not set and a receive is posted. */
bool fake_receive_claim(struct fake_qp *qp);
void fake_receive_finish(struct fake_qp *qp, struct ibv_wc completion);
void fake_receives_flush(struct fake_qp *qp);
int fake_post_recv(struct ibv_qp *handle, struct ibv_recv_wr *request, struct ibv_recv_wr **bad);
int fake_post_srq_recv(struct ibv_srq *handle, struct ibv_recv_wr *request,
                       struct ibv_recv_wr **bad);

/* ---- queue_pair.c and transitions.c ---- */

struct fake_qp {
    struct fake_object object;
    struct ibv_qp verbs;
    struct fab_list in_device, in_busy;
    enum ibv_qp_state state; /* unlike verbs.state, it shows errors */
    struct ibv_qp_attr attributes;
    struct ibv_qp_cap cap;
    bool signals_all, ece_set;
    uint32_t ece;
    struct fake_port *port;
    struct fake_flow *flow; /* from RTR on */
    union ibv_gid source;   /* the GID as it was at RTR */

    struct fab_list unsent, sent, acknowledged;
    uint32_t slots_used, unsignalled, next_psn;
    int retries, not_ready_retries;
    int64_t retry_at; /* 0 while no ACK is awaited */

    struct fake_receives receives;
    struct fake_receive *landing; /* taken by a message that has begun to arrive */
    uint32_t expected_psn;
    bool has_received, last_receive_told, would_not_stop;
};

/* Moves a pair to the error state, and flushes it. */
void fake_qp_fail(struct fake_qp *qp);

/* The same, where the device is the one to decide, and says so with an event. */
void fake_qp_break(struct fake_qp *qp, enum ibv_event_type event);

/* ---- routes.c ---- */

bool fake_gid_is_hole(const union ibv_gid *gid);

/* The error with which a pair's move to RTR along `path` fails, or 0. */
int fake_route_check(const struct fake_port *port, const struct ibv_ah_attr *path);

/* Where the pair's packets go, by the addresses that ports have now; NULL for nowhere. */
struct fake_port *fake_route(const struct fake_qp *qp);

/* ---- sends.c, wire.c and responder.c ---- */

/* All the packets of one request. */
struct fake_message {
    struct fab_list node;
    struct fake_port *from, *to;
    struct fake_flow *flow;
    uint32_t from_pair, psn, packets;
    uint16_t pkey;
    struct ibv_send_wr request; /* without its pointers */
    uint32_t bytes;
    char payload[];
};

struct fake_send {
    struct fab_list node;
    struct ibv_send_wr request;
    struct ibv_sge pieces[FAKE_SGES_MAX];
    uint32_t bytes, psn, packets;
    uint64_t fingerprint;
    int64_t due;
    bool begun, left; /* part of it, and all of it, has been on the wire */
    char inlined[];
};

#define FAKE_FIRST_SEND(list) fab_container_of((list)->next, struct fake_send, node)

enum fake_answer { FAKE_SILENCE, FAKE_ACK, FAKE_NOT_READY, FAKE_BAD_ACCESS, FAKE_BAD_REQUEST };

int fake_post_send(struct ibv_qp *handle, struct ibv_send_wr *request, struct ibv_send_wr **bad);

/* Reads a send's memory. Gives NULL if its keys do not allow that. */
struct fake_message *fake_send_read(struct fake_qp *qp, const struct fake_send *send);
void fake_send_finish(struct fake_qp *qp, struct fake_send *send, enum ibv_wc_status status);

/* Completes all of a pair's sends: the first that has no ACK with `status`, the rest as flushed. */
void fake_sends_flush(struct fake_qp *qp, enum ibv_wc_status status);

int64_t fake_draw_jitter(struct fake_fabric *fabric);

/* Does all that is due, and returns when more will be. */
int64_t fake_wire_advance(struct fake_fabric *fabric);

/* Hands a message to its far end: if `torn`, only its last packet. */
enum fake_answer fake_respond(const struct fake_message *message, bool torn);

/* ---- faults.c ---- */

/* Counts a message that is about to leave. Returns whether that cut its port. */
bool fake_traps_count(struct fake_port *from);

#endif
