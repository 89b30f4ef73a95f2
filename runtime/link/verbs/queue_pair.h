/* Taking a reliable-connected queue pair from nothing to ready to send. */
#ifndef FAB_RUNTIME_LINK_VERBS_QUEUE_PAIR_H
#define FAB_RUNTIME_LINK_VERBS_QUEUE_PAIR_H

#include "runtime/link/verbs/rail.h"

enum { FAB_INLINE_MAX = 256 };

struct fab_queue_pair {
    struct ibv_qp *handle;
    uint32_t number, inline_max, first_packet;
    int depth;
    struct ibv_ece ece;
};

fab_status fab_queue_pair_create(struct fab_queue_pair *pair, struct fab_rail *rail,
                                 const struct fab_allowance *allowance);
fab_status fab_queue_pair_connect(struct fab_queue_pair *pair, const struct fab_port *port,
                                  const struct fab_verbs_endpoint *remote, int copy);

/* For a pair with a receive queue of its own. Returns an errno. */
int fab_queue_pair_post_receive(struct fab_queue_pair *pair, const struct fab_pool *pool,
                                union fab_work work);

/* Moves it to the error state, in which it touches no memory and flushes its requests. */
bool fab_queue_pair_stop(struct fab_queue_pair *pair);

/* Only if this succeeds is `handle` NULL afterwards. */
void fab_queue_pair_destroy(struct fab_queue_pair *pair);

#endif
