#include "runtime/link/verbs/registration.h"

#include <stdlib.h>

struct registration {
    struct ibv_mr *handle;
    struct fab_list in_rail;
    void **in_region;
};

static struct registration *add(struct fab_region *region, struct fab_rail *rail, int port)
{
    unsigned access = region->writable ? FAB_ACCESS_WRITABLE | IBV_ACCESS_REMOTE_WRITE
                                       : IBV_ACCESS_RELAXED_ORDERING;
    struct registration *added = malloc(sizeof *added);
    struct ibv_mr *handle =
        added ? ibv_reg_mr(rail->domain, region->base, region->bytes, access) : NULL;
    if (!handle) {
        fab_error_set_pinning(rail->port, "register the program's memory", region->bytes);
        fab_log(FAB_LOG_INFO, "%s; it is copied instead", fab_error_get());
        region->refused_ports |= 1U << port;
        free(added);
        return NULL;
    }
    *added = (struct registration){handle, .in_region = &region->registrations[port]};
    fab_list_append(&rail->registrations, &added->in_rail);
    region->registrations[port] = added;
    return added;
}

const struct ibv_mr *fab_registration_of(struct fab_region *region, struct fab_rail *rail, int port)
{
    struct registration *registration = region->registrations[port];
    if (!registration && !(region->refused_ports >> port & 1))
        registration = add(region, rail, port);
    return registration ? registration->handle : NULL;
}

static void drop(struct registration *registration)
{
    ibv_dereg_mr(registration->handle);
    fab_list_remove(&registration->in_rail);
    *registration->in_region = NULL;
    free(registration);
}

void fab_registrations_drop(struct fab_rail *rail)
{
    fab_list_each_safe (node, &rail->registrations)
        drop(fab_container_of(node, struct registration, in_rail));
}

void fab_verbs_forget(struct fab_region *region)
{
    for (int port = 0; port < FAB_PORTS_MAX; port++)
        if (region->registrations[port])
            drop(region->registrations[port]);
    region->refused_ports = 0;
}
