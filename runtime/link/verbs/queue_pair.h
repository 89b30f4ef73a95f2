/* Taking a reliable-connected queue pair from nothing to ready to send. */
#ifndef FAB_RUNTIME_LINK_VERBS_QUEUE_PAIR_H
#define FAB_RUNTIME_LINK_VERBS_QUEUE_PAIR_H

#include "runtime/link/verbs/rail.h"

enum { FAB_SENDS_PER_QUEUE_PAIR = 16 };

struct fab_queue_pair {
    struct ibv_qp *handle;
    uint32_t inline_max;
    uint32_t first_packet;
};

fab_status fab_queue_pair_create(struct fab_queue_pair *pair, struct fab_rail *rail);
fab_status fab_queue_pair_connect(struct fab_queue_pair *pair, const struct fab_port *port,
                                  const struct fab_verbs_endpoint *remote);

#endif
