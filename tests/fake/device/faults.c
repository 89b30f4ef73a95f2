/* What tests do to a running fabric. */
#include "tests/fake/device/parts.h"

static void announce(struct fake_device *device, int port, enum ibv_event_type event)
{
    fab_list_each (node, &device->contexts)
        fake_raise(&fab_container_of(node, struct fake_context, in_device)->object,
                   (struct ibv_async_event){{.port_num = port}, event});
}

void fake_cut(struct fake_port *port, enum fake_fault fault)
{
    FAKE_LOCK(port->device->host->fabric);
    port->fault = fault;
    if (fault != FAKE_DOWN)
        return;
    port->facts.state = IBV_PORT_DOWN;
    announce(port->device, port->number, IBV_EVENT_PORT_ERR);
}

void fake_mend(struct fake_port *port)
{
    FAKE_LOCK(port->device->host->fabric);
    if (port->facts.state != IBV_PORT_ACTIVE)
        announce(port->device, port->number, IBV_EVENT_PORT_ACTIVE);
    port->facts.state = IBV_PORT_ACTIVE;
    port->fault = FAKE_SOUND;
    fab_list_each_safe (node, &locked->held_packets) {
        struct fake_message *message = fab_container_of(node, struct fake_message, node);
        if (message->from->fault == FAKE_HOLDS || message->to->fault == FAKE_HOLDS)
            continue;
        locked->late_packets++;
        fake_respond(message, false);
        fab_list_remove(node);
        free(message);
    }
}

bool fake_traps_count(struct fake_port *from)
{
    struct fake_trap *traps = from->device->host->fabric->traps;
    for (struct fake_trap *trap = traps; trap < traps + FAKE_TRAPS_MAX && trap->fault; trap++) {
        if (trap->sprung)
            continue;
        if (trap->passed++ < trap->spared)
            return false;
        trap->sprung = from;
        fake_cut(from, trap->fault);
        return true;
    }
    return false;
}

void fake_change_lid(struct fake_port *port, uint16_t lid)
{
    FAKE_LOCK(port->device->host->fabric);
    port->facts.lid = lid;
    announce(port->device, port->number, IBV_EVENT_LID_CHANGE);
}

void fake_swap_pkeys(struct fake_port *port, int a, int b)
{
    FAKE_LOCK(port->device->host->fabric);
    uint16_t pkey = port->pkeys[a];
    port->pkeys[a] = port->pkeys[b];
    port->pkeys[b] = pkey;
    announce(port->device, port->number, IBV_EVENT_PKEY_CHANGE);
}

void fake_move_gid(struct fake_port *port, int from, int to)
{
    FAKE_LOCK(port->device->host->fabric);
    port->gids[to] = port->gids[from];
    port->gids[from] = (struct ibv_gid_entry){0};
    announce(port->device, port->number, IBV_EVENT_GID_CHANGE);
}

#define PAIR(node) fab_container_of(node, struct fake_qp, in_device)

void fake_overrun_completions(struct fake_device *device)
{
    FAKE_LOCK(device->host->fabric);
    fab_list_each (node, &device->pairs) {
        struct fake_cq *cq = FAKE(cq, PAIR(node)->verbs.recv_cq);
        if (!cq->overrun)
            fake_cq_overrun(cq);
        fake_qp_break(PAIR(node), IBV_EVENT_QP_FATAL);
    }
}

void fake_kill(struct fake_device *device)
{
    FAKE_LOCK(device->host->fabric);
    device->dead = true;
    fab_list_each (node, &device->contexts)
        fab_container_of(node, struct fake_context, in_device)->dead = true;
    announce(device, 0, IBV_EVENT_DEVICE_FATAL);
    fab_list_each (node, &device->pairs)
        fake_qp_fail(PAIR(node));
}

void fake_revive(struct fake_device *device)
{
    FAKE_LOCK(device->host->fabric);
    device->dead = false;
}

/* It takes no lock, since the failure may be that the lock is never let go. */
void fake_describe(const struct fake_host *host, FILE *file)
{
    const struct fake_fabric *fabric = host->fabric;
    fprintf(file, "seed %d; ", (int)fabric->seed);
    fprintf(file, "on %s; violation: %s\n", host->name,
            *fabric->violation ? fabric->violation : "none");
    for (const struct fake_trap *trap = fabric->traps; trap < fabric->traps + FAKE_TRAPS_MAX;
         trap++)
        if (trap->sprung)
            fprintf(file, "fault %d struck %s on %s after %d messages\n", trap->fault,
                    trap->sprung->device->verbs.name, trap->sprung->device->host->name,
                    trap->spared);
    for (host = fabric->hosts; host < fabric->hosts + fabric->host_count; host++)
        if (host->sabotage.struck)
            fprintf(file, "%s failed on %s after %d calls\n", host->sabotage.struck, host->name,
                    host->sabotage.spared);
}
