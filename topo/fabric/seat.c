/* All rails' rings follow one order of hosts. Each change of leaf between neighbours, on any rail,
 * is a trip over the spines, so the best order is the shortest tour with those changes as its
 * distances. */
#include "topo/fabric/parts.h"
#include "topo/fabric/tour.h"

#include <stdlib.h>

/* No saving in the upper tiers is worth one more change of leaf. */
enum { LEAF_CHANGE = 8 * FAB_FABRIC_TIERS };

struct seating {
    const struct fab_fabric *fabric;
    int count;
    int *members;           /* the job's hosts, sorted by their leaves */
    int *starts;            /* where each seat begins in `members`, then `count` */
    int *order;             /* of the seats */
    int *leaves;            /* by host and rail; -1 where it lacks the rail */
    struct fab_seat *seats; /* by host */
};

static const int *leaves_of(const struct seating *seating, int host)
{
    return &seating->leaves[(size_t)host * seating->fabric->rails];
}

static int compare_leaves(const struct seating *seating, int a, int b)
{
    const struct fab_fabric *fabric = seating->fabric;
    const int *left = fabric->switches[fabric->hosts[a].ports->leaf].group;
    const int *right = fabric->switches[fabric->hosts[b].ports->leaf].group;
    for (int rail = fabric->rails - 1; rail >= 0; rail--) {
        if (leaves_of(seating, a)[rail] >= 0)
            left = fabric->switches[leaves_of(seating, a)[rail]].group;
        if (leaves_of(seating, b)[rail] >= 0)
            right = fabric->switches[leaves_of(seating, b)[rail]].group;
    }
    for (int tier = FAB_FABRIC_TIERS - 1; tier >= 0; tier--)
        if (left[tier] != right[tier])
            return left[tier] - right[tier];
    for (int rail = 0; rail < fabric->rails; rail++)
        if (leaves_of(seating, a)[rail] != leaves_of(seating, b)[rail])
            return leaves_of(seating, b)[rail] - leaves_of(seating, a)[rail];
    return 0;
}

static int by_leaves(const void *a, const void *b, void *seating)
{
    return compare_leaves(seating, *(const int *)a, *(const int *)b);
}

struct separation {
    int leaf_changes;
    int tiers; /* that traffic climbs, on the worst of the rails that both hosts have */
};

static struct separation separation_of(const struct seating *seating, int seat_a, int seat_b)
{
    const struct fab_fabric_switch *switches = seating->fabric->switches;
    const int *left = leaves_of(seating, seating->members[seating->starts[seat_a]]);
    const int *right = leaves_of(seating, seating->members[seating->starts[seat_b]]);
    struct separation separation = {0};
    for (int rail = 0; rail < seating->fabric->rails; rail++) {
        bool both = left[rail] >= 0 && right[rail] >= 0;
        separation.leaf_changes += !both || left[rail] != right[rail];
        while (both && separation.tiers < FAB_FABRIC_TIERS &&
               switches[left[rail]].group[separation.tiers] !=
                   switches[right[rail]].group[separation.tiers])
            separation.tiers++;
    }
    return separation;
}

static fab_status order_seats(const struct seating *seating, int seats)
{
    for (int seat = 0; seat < seats; seat++)
        seating->order[seat] = seat;
    /* The sorted order is as good as any, if the rails are wired alike. */
    if (seats < 3 || seats > FAB_TOUR_STOPS_MAX || seating->fabric->rails == 1)
        return FAB_OK;

    int *distances = calloc((size_t)seats * seats, sizeof *distances);
    if (!distances)
        return fab_fail_memory("the order of the hosts");
    for (int a = 0; a < seats; a++) {
        for (int b = 0; b < a; b++) {
            struct separation separation = separation_of(seating, a, b);
            distances[a * seats + b] = distances[b * seats + a] =
                LEAF_CHANGE * separation.leaf_changes + separation.tiers;
        }
    }
    fab_tour_find(distances, seats, seating->order);
    free(distances);
    return FAB_OK;
}

/* `*after` is the seat that follows them all. */
static fab_status seat_members(struct seating *seating, struct fab_seat *after)
{
    int *members = seating->members, seats = 0;
    qsort_r(members, seating->count, sizeof *members, by_leaves, seating);
    for (int i = 0; i < seating->count; i++)
        if (i == 0 || compare_leaves(seating, members[i - 1], members[i]) != 0)
            seating->starts[seats++] = i;
    seating->starts[seats] = seating->count;
    FAB_TRY(order_seats(seating, seats));

    uint32_t pod = 0;
    for (int place = 0; place < seats; place++) {
        int seat = seating->order[place];
        pod += place > 0 && separation_of(seating, seating->order[place - 1], seat).tiers > 1;
        for (int i = seating->starts[seat]; i < seating->starts[seat + 1]; i++)
            seating->seats[members[i]] = (struct fab_seat){pod, place};
    }
    *after = (struct fab_seat){seats ? pod + 1 : 0, seats};
    return FAB_OK;
}

static void admit(struct seating *seating, int host)
{
    const struct fab_fabric *fabric = seating->fabric;
    seating->members[seating->count++] = host;
    for (int rail = 0; rail < fabric->rails; rail++) {
        const struct fab_fabric_port *port = fab_fabric_port_on(&fabric->hosts[host], rail);
        seating->leaves[(size_t)host * fabric->rails + rail] = port ? port->leaf : -1;
    }
}

fab_status fab_fabric_seat_hosts(const struct fab_fabric *fabric, const char *const *names,
                                 int count, struct fab_seat *seats, int *unknown)
{
    size_t hosts = fabric->host_count;
    int *tables = calloc(hosts + 1, (4 + fabric->rails) * sizeof(int) + sizeof(struct fab_seat));
    if (!tables)
        return fab_fail_memory("the order of the hosts");
    int *admitted = tables;
    struct seating seating = {
        .fabric = fabric,
        .members = tables + hosts,
        .order = tables + 2 * hosts,
        .leaves = tables + 3 * hosts,
        .starts = tables + (3 + fabric->rails) * hosts,
        .seats = (struct fab_seat *)(tables + (4 + fabric->rails) * hosts + 1),
    };
    for (int i = 0; i < count; i++) {
        int host = fab_fabric_find_host(fabric, names[i]);
        if (host >= 0 && !admitted[host]++)
            admit(&seating, host);
    }

    struct fab_seat last;
    fab_status status = seat_members(&seating, &last);
    *unknown = 0;
    for (int i = 0; status == FAB_OK && i < count; i++) {
        int host = fab_fabric_find_host(fabric, names[i]);
        seats[i] = host >= 0 ? seating.seats[host] : last;
        *unknown += host < 0;
    }
    free(tables);
    return status;
}
