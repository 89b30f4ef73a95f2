#include "runtime/link/verbs/query.h"

#include "runtime/link/verbs/verbs.h"

#include <infiniband/verbs.h>

int fab_verbs_query_mtu(const char *device, int port)
{
    struct ibv_device **list = ibv_get_device_list(NULL), **found = list;
    if (!list)
        return 0;
    while (*found && strcmp(ibv_get_device_name(*found), device) != 0)
        found++;
    struct ibv_context *context = *found ? ibv_open_device(*found) : NULL;
    struct ibv_port_attr facts;
    int mtu = context && ibv_query_port(context, port, &facts) == 0 ? 128 << facts.active_mtu : 0;
    if (context)
        ibv_close_device(context);
    ibv_free_device_list(list);
    return mtu;
}

fab_status fab_verbs_try(const struct fab_settings *settings)
{
    struct fab_verbs *verbs;
    struct fab_port_addresses ports;
    FAB_TRY(fab_verbs_open(settings, 2, &verbs, &ports));
    fab_verbs_close(verbs);
    return FAB_OK;
}
