/* The link over a TCP connection: the fall-back where verbs cannot be used. */
#ifndef FAB_RUNTIME_LINK_TCP_H
#define FAB_RUNTIME_LINK_TCP_H

#include "runtime/link/link.h"

struct fab_tcp_hub {
    struct fab_hub hub;
    char *spare_landing;
};

/* Close it even after a failure, and after its links. */
fab_status fab_tcp_hub_open(struct fab_tcp_hub *hub);
void fab_tcp_hub_close(struct fab_tcp_hub *hub);

/* On success the link owns `fd`. */
fab_status fab_tcp_link_open(struct fab_tcp_hub *hub, int fd, struct fab_sink *sink,
                             struct fab_link **link);

#endif
