#include "tools/topo/roll.h"

#include "coll/predict/traffic.h"
#include "launcher/hostfile.h"
#include "launcher/machine.h"
#include "tools/common/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_HOSTS = 8 };

/* Hostfiles are read by fabrun's own code, which asks these. No imagined host is this machine. */
bool fab_machine_is_named(const char *name)
{
    (void)name;
    return false;
}

bool fab_machine_is_user(const char *user)
{
    (void)user;
    return false;
}

/* Adds a host with as many of `slots` as the job still needs. `wanted` is 0 for all there are. */
static void enrol(struct topo_roll *roll, const char *name, int slots, int wanted)
{
    if (wanted && slots > wanted - roll->total)
        slots = wanted - roll->total;
    if (slots == 0)
        return;
    if (roll->total + slots > FAB_TRAFFIC_RANKS_MAX)
        tool_refuse("the job is past the limit of %d ranks; give --ranks", FAB_TRAFFIC_RANKS_MAX);
    roll->ranks = fab_grow(roll->ranks, roll->names.count, sizeof *roll->ranks);
    roll->ranks[roll->names.count] = slots;
    roll->total += slots;
    fab_strings_add(&roll->names, name);
}

static void call_named(struct topo_roll *roll, struct topo_roll_request request)
{
    struct fab_hosts hosts = {0};
    if (request.hostfile)
        tool_require(fab_hostfile_read(&hosts, request.hostfile));
    if (request.hosts)
        tool_require(fab_hostfile_add_entry(&hosts, request.hosts));
    if (hosts.count == 0)
        tool_refuse("no host is named");

    int share = (int)fab_divide_up(request.ranks, hosts.count);
    for (int i = 0; i < hosts.count; i++) {
        const struct fab_host *host = hosts.items[i];
        int slots = host->uncounted ? (int)fab_max(host->slots, share) : host->slots;
        enrol(roll, host->name, request.ranks_per_host ? request.ranks_per_host : slots,
              request.ranks);
    }
    fab_hosts_clear(&hosts);
}

static int whole_first_then_by_name(const void *a, const void *b, void *rails)
{
    const struct fab_fabric_host *left = a, *right = b;
    int order = (left->port_count < *(int *)rails) - (right->port_count < *(int *)rails);
    return order ? order : strverscmp(left->name, right->name);
}

static void call_from_fabric(struct topo_roll *roll, struct topo_roll_request request)
{
    const struct fab_fabric *fabric = request.fabric;
    struct fab_fabric_host *hosts = fab_allocate(fabric->host_count, sizeof *hosts);
    int count = 0, slots = request.ranks_per_host;
    for (int i = 0; i < fabric->host_count; i++)
        if (!fabric->hosts[i].fragment)
            hosts[count++] = fabric->hosts[i];
    qsort_r(hosts, count, sizeof *hosts, whole_first_then_by_name, &request.rails);

    if (!slots)
        slots = (int)fab_round_up(fab_max(fab_divide_up(request.ranks, fab_max(count, 1)), 1),
                                  request.rails);
    for (int i = 0; i < count; i++)
        enrol(roll, hosts[i].name, slots, request.ranks);
    free(hosts);
}

static void call_made_up(struct topo_roll *roll, struct topo_roll_request request)
{
    int slots = request.ranks_per_host ? request.ranks_per_host : request.rails;
    int count = request.ranks ? (int)fab_divide_up(request.ranks, slots) : DEFAULT_HOSTS;
    for (int i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "host%d", i);
        enrol(roll, name, slots, request.ranks);
    }
}

void topo_roll_call(struct topo_roll *roll, struct topo_roll_request request)
{
    *roll = (struct topo_roll){0};
    if (request.hosts || request.hostfile)
        call_named(roll, request);
    else if (request.fabric)
        call_from_fabric(roll, request);
    else
        call_made_up(roll, request);
    if (roll->total < request.ranks)
        tool_refuse("--ranks is %d, but the %zu hosts have room for %d; raise --ranks-per-host",
                    request.ranks, roll->names.count, roll->total);
}

void topo_roll_shuffle(struct topo_roll *roll, uint64_t seed)
{
    for (size_t left = roll->names.count; left > 1; left--) {
        size_t pick = fab_hash(fab_hash(0, seed), left) % left;
        char *name = roll->names.items[pick];
        int ranks = roll->ranks[pick];
        roll->names.items[pick] = roll->names.items[left - 1];
        roll->ranks[pick] = roll->ranks[left - 1];
        roll->names.items[left - 1] = name;
        roll->ranks[left - 1] = ranks;
    }
}

void topo_roll_destroy(struct topo_roll *roll)
{
    fab_strings_clear(&roll->names);
    free(roll->ranks);
}
