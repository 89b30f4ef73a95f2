/* A fabric: switches, the cables between them, and the ports by which hosts hang on leaves.
 * A rail is the same port of every host. */
#ifndef FAB_TOPO_FABRIC_FABRIC_H
#define FAB_TOPO_FABRIC_FABRIC_H

#include "topo/fabric/seat.h"

enum {
    FAB_FABRIC_SWITCHES_MAX = 1 << 14,
    FAB_FABRIC_LINKS_MAX = 1 << 18, /* of host ports, and again of cables */
    FAB_FABRIC_RAILS_MAX = 64,      /* ports on one host */
    FAB_FABRIC_NAME_MAX = 255,      /* characters of an id, a name or a description */
    FAB_FABRIC_TIERS = 8,           /* any higher switch counts as of the last */
};

struct fab_fabric_switch {
    char *id, *name; /* the name is the id, unless the file has a better one that is unique */
    bool implied;    /* not in the file: it stands for the network that joins blocks */
    int tier;        /* leaves are at 0 */
    int host_ports;  /* a leaf has some */
    int rail;        /* of most of its host ports, or -1 if they are mixed */
    /* Switches that reach each other without climbing above tier t have the same group[t].
     * group[0] is the switch itself, and group[1] its pod. */
    int group[FAB_FABRIC_TIERS];
};

/* Rates are bits of data a second each way, and 0 where the file does not say. So are the numbers
 * of ports. */
struct fab_fabric_cable {
    int ends[2], ports[2];
    double rate;
    bool descends; /* the file says that ends[0] is above ends[1] */
};

struct fab_fabric_port {
    char *host_name;
    bool named; /* otherwise `host_name` is only the adapter's id */
    char device[24];
    int device_port;
    uint64_t guid;
    int leaf, leaf_port;
    double rate;
    int host, rail;
};

struct fab_fabric_host {
    const char *name;
    /* An adapter without a host name, on a fabric of several rails: part of a host, and nothing
     * says which. */
    bool fragment;
    int port_count;
    struct fab_fabric_port *ports; /* in the order of their devices */
};

struct fab_fabric {
    int switch_count, cable_count, port_count, host_count;
    struct fab_fabric_switch *switches;
    struct fab_fabric_cable *cables;
    struct fab_fabric_port *ports;
    struct fab_fabric_host *hosts;
    int rails;
    int adapters, aggregation_nodes; /* the first includes the second */
};

/* Host `name`, in any case and with or without a domain. -1 if there is none, or several. */
int fab_fabric_find_host(const struct fab_fabric *fabric, const char *name);

/* NULL if the host lacks that rail. */
const struct fab_fabric_port *fab_fabric_port_on(const struct fab_fabric_host *host, int rail);

/* ---- Making one: start from zeroed memory, add the parts, and finish. Texts are copied. ---- */

/* The new switch is the last. `name` may be NULL. */
fab_status fab_fabric_add_switch(struct fab_fabric *fabric, const char *id, const char *name);
fab_status fab_fabric_add_cable(struct fab_fabric *fabric, struct fab_fabric_cable cable);
fab_status fab_fabric_add_port(struct fab_fabric *fabric, const char *host,
                               struct fab_fabric_port port);

/* Works out the hosts, tiers, groups and rails. */
fab_status fab_fabric_finish(struct fab_fabric *fabric);

#endif
