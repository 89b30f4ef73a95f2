/* The path over a TCP connection: the fall-back where verbs cannot be used. */
#ifndef FAB_RUNTIME_LINK_TCP_H
#define FAB_RUNTIME_LINK_TCP_H

#include "base/integer.h"
#include "runtime/link/path.h"
#include "runtime/link/stock.h"

#define FAB_TCP_PAYLOAD_MAX (128 * FAB_KIB)

struct fab_tcp_hub {
    struct fab_hub hub;
    struct fab_stock *stock;
};

/* Close it even after a failure, and after its paths. */
fab_status fab_tcp_hub_open(struct fab_tcp_hub *hub, struct fab_stock *stock);
void fab_tcp_hub_close(struct fab_tcp_hub *hub);

/* On success the path owns `fd`. */
fab_status fab_tcp_path_open(struct fab_tcp_hub *hub, int fd, struct fab_path_sink *sink,
                             struct fab_path **path);

/* Each end sends one first. A path is proven by the other's, so that a switch which drops long
 * packets is found out before any data is entrusted to it. */
void fab_tcp_path_probe(struct fab_path *path);

#endif
