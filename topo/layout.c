#include "topo/layout.h"

#include "base/integer.h"
#include "base/status.h"

#include <stdlib.h>

/* Numbers the hosts as they first appear, through an open-addressed table of their first ranks. */
static fab_status number_hosts(struct fab_layout *layout, const uint64_t *keys)
{
    size_t mask = ((size_t)2 << fab_log2_ceil(layout->size)) - 1;
    int *ranks_plus_one = calloc(mask + 1, sizeof *ranks_plus_one);
    if (!ranks_plus_one)
        return fab_fail_memory("the table of hosts");

    for (int rank = 0; rank < layout->size; rank++) {
        size_t slot = fab_hash(0, keys[rank]) & mask;
        while (ranks_plus_one[slot] && keys[ranks_plus_one[slot] - 1] != keys[rank])
            slot = (slot + 1) & mask;
        if (ranks_plus_one[slot]) {
            layout->host_of[rank] = layout->host_of[ranks_plus_one[slot] - 1];
        } else {
            ranks_plus_one[slot] = rank + 1;
            layout->host_of[rank] = layout->hosts++;
        }
    }
    free(ranks_plus_one);
    return FAB_OK;
}

struct seated_host {
    struct fab_seat seat;
    int number;
};

static int by_seat(const void *a, const void *b)
{
    const struct seated_host *left = a, *right = b;
    if (left->seat.pod != right->seat.pod)
        return left->seat.pod < right->seat.pod ? -1 : 1;
    if (left->seat.leaf != right->seat.leaf)
        return left->seat.leaf < right->seat.leaf ? -1 : 1;
    return left->number - right->number;
}

static fab_status renumber_by_seat(struct fab_layout *layout, const struct fab_seat *seats)
{
    struct seated_host *hosts = calloc(layout->size, sizeof *hosts);
    if (!hosts)
        return fab_fail_memory("the table of hosts");
    for (int rank = 0; rank < layout->size; rank++)
        hosts[layout->host_of[rank]] = (struct seated_host){seats[rank], layout->host_of[rank]};
    qsort(hosts, layout->hosts, sizeof *hosts, by_seat);

    int *new_number = layout->order; /* not yet in use */
    for (int host = 0; host < layout->hosts; host++) {
        new_number[hosts[host].number] = host;
        layout->seats[host] = hosts[host].seat;
    }
    for (int rank = 0; rank < layout->size; rank++)
        layout->host_of[rank] = new_number[layout->host_of[rank]];
    free(hosts);
    return FAB_OK;
}

static void sort_by_host(struct fab_layout *layout)
{
    int *starts = layout->host_starts;
    for (int rank = 0; rank < layout->size; rank++)
        layout->position_of[rank] = starts[layout->host_of[rank] + 1]++;

    layout->fewest_local = layout->size;
    for (int host = 0; host < layout->hosts; host++) {
        layout->fewest_local = (int)fab_min(layout->fewest_local, starts[host + 1]);
        layout->most_local = (int)fab_max(layout->most_local, starts[host + 1]);
        starts[host + 1] += starts[host];
    }

    layout->contiguous = true;
    for (int rank = 0; rank < layout->size; rank++) {
        int position = layout->position_of[rank] += starts[layout->host_of[rank]];
        layout->order[position] = rank;
        layout->contiguous &= position == rank;
    }
}

fab_status fab_layout_init(struct fab_layout *layout, int size, const uint64_t *host_keys,
                           const struct fab_seat *seats)
{
    int *tables = calloc((size_t)size + 1, 4 * sizeof(int) + sizeof(struct fab_seat));
    if (!tables)
        return fab_fail_memory("the layout of the ranks");
    *layout = (struct fab_layout){
        .size = size,
        .host_of = tables,
        .order = tables + size,
        .position_of = tables + 2 * size,
        .host_starts = tables + 3 * size,
        .seats = (struct fab_seat *)(tables + 4 * size + 1),
    };

    fab_status status = number_hosts(layout, host_keys);
    if (status == FAB_OK && seats)
        status = renumber_by_seat(layout, seats);
    if (status == FAB_OK)
        sort_by_host(layout);
    else
        fab_layout_destroy(layout);
    return status;
}

void fab_layout_destroy(struct fab_layout *layout)
{
    free(layout->host_of);
    *layout = (struct fab_layout){0};
}

bool fab_layout_follows_rank_tree(const struct fab_layout *layout)
{
    int before_last = layout->hosts - 1;
    return layout->contiguous && fab_is_power_of_two(layout->most_local) &&
           layout->host_starts[before_last] == before_last * layout->most_local;
}
