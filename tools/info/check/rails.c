#include "tools/info/check/rails.h"

#include "tools/common/command.h"

#include <stdlib.h>

/* One subnet is the best sign of one rail, but all rails may share one, or be routed. */
enum { LIKENESS_MAX = 3 };

static int likeness(const struct check_device *a, const struct check_device *b)
{
    return 2 * (a->address.prefix > 0 && fab_address_shares_subnet(&a->address, &b->address.ip)) +
           (strcmp(a->name, b->name) == 0);
}

static bool has_like(const struct check_host *host, int transport, const struct check_device *model)
{
    for (int i = 0; i < host->counts[transport]; i++)
        if (likeness(&host->devices[transport][i], model) > 0)
            return true;
    return false;
}

static bool is_taken(const struct check_rails *rails, int host, const struct check_device *device)
{
    for (int i = 0; i < rails->count; i++)
        if (rails->list[i].devices[host] == device)
            return true;
    return false;
}

/* With a likeness of 0, hosts that share neither names nor subnets pair their rails in order. */
static void attach(const struct check_crowd *crowd, struct check_rails *rails, int host, int wanted)
{
    const struct check_host *own = &crowd->hosts[host];
    for (struct check_rail *rail = rails->list; rail < rails->list + rails->count; rail++) {
        for (int i = 0; i < own->counts[rail->transport] && !rail->devices[host]; i++) {
            const struct check_device *device = &own->devices[rail->transport][i];
            if (likeness(device, rail->devices[rail->founder]) == wanted &&
                !is_taken(rails, host, device) &&
                (wanted > 0 || (device->is_rail &&
                                !has_like(&crowd->hosts[rail->founder], rail->transport, device))))
                rail->devices[host] = device;
        }
    }
}

static void attach_all(const struct check_crowd *crowd, struct check_rails *rails, int host)
{
    for (int wanted = LIKENESS_MAX; wanted >= 0; wanted--)
        attach(crowd, rails, host, wanted);
}

static void found_rails(const struct check_crowd *crowd, struct check_rails *rails, int host,
                        int transport)
{
    for (int i = 0; i < crowd->hosts[host].counts[transport]; i++) {
        const struct check_device *device = &crowd->hosts[host].devices[transport][i];
        if (!device->is_rail || is_taken(rails, host, device) || rails->count == CHECK_RAILS_MAX)
            continue;
        struct check_rail *rail = &rails->list[rails->count++];
        *rail = (struct check_rail){
            transport, host,
            .devices = tool_allocate(crowd->host_count, sizeof(const struct check_device *))};
        rail->devices[host] = device;
    }
}

/* A host that has lost its fast interfaces takes the management network for a rail. */
static bool is_outvoted(const struct check_rail *rail, int hosts)
{
    int votes = 0;
    for (int host = 0; host < hosts; host++)
        if (check_rail_reaches(rail, host))
            votes += rail->devices[host]->is_rail ? 1 : -1;
    return votes < 0;
}

void check_rails_find(const struct check_crowd *crowd, struct check_rails *rails)
{
    for (int transport = 0; transport < CHECK_TRANSPORTS; transport++) {
        for (int host = 0; host < crowd->host_count; host++) {
            attach_all(crowd, rails, host);
            found_rails(crowd, rails, host, transport);
        }
    }
    for (int host = 0; host < crowd->host_count; host++)
        attach_all(crowd, rails, host);

    int kept = 0;
    for (int i = 0; i < rails->count; i++) {
        if (is_outvoted(&rails->list[i], crowd->host_count))
            free(rails->list[i].devices);
        else
            rails->list[kept++] = rails->list[i];
    }
    rails->count = kept;
}

bool *check_rail_cleared(const struct check_rail *rail, int hosts)
{
    bool *cleared = tool_allocate(hosts, sizeof *cleared);
    for (const struct check_pair *pair = rail->pairs; pair < rail->pairs + rail->pair_count; pair++)
        if (check_pair_is_good(rail, pair))
            cleared[pair->hosts[0]] = cleared[pair->hosts[1]] = true;
    return cleared;
}
