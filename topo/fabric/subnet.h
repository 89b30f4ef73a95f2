/* An InfiniBand subnet as ibnetdiscover sees it: nodes that describe themselves, and links. */
#ifndef FAB_TOPO_FABRIC_SUBNET_H
#define FAB_TOPO_FABRIC_SUBNET_H

#include "topo/fabric/parts.h"

enum fab_subnet_kind { FAB_SUBNET_ADAPTER, FAB_SUBNET_SWITCH, FAB_SUBNET_ROUTER };

/* The texts belong to the caller. */
struct fab_subnet_node {
    const char *id, *description;
    enum fab_subnet_kind kind;
    bool listed; /* it has lines of its own, and is not only the far end of a link */
    int number;  /* of a switch, in the fabric */
    bool counted;
};

struct fab_subnet_end {
    int node, port;
    uint64_t guid;
};

struct fab_subnet_link {
    struct fab_subnet_end ends[2];
    double rate;
};

struct fab_subnet {
    int node_count, link_count;
    struct fab_subnet_node *nodes;
    struct fab_subnet_link *links;
    struct fab_index nodes_by_id, links_by_end;
};

/* Adds the node, unless it is known. What a node says of itself replaces what others said. */
fab_status fab_subnet_meet(struct fab_subnet *subnet, struct fab_subnet_node node, int *number);

/* A link may be added from each of its ends. */
fab_status fab_subnet_add_link(struct fab_subnet *subnet, struct fab_subnet_link link);

fab_status fab_subnet_to_fabric(struct fab_subnet *subnet, struct fab_fabric *fabric);
void fab_subnet_destroy(struct fab_subnet *subnet);

#endif
