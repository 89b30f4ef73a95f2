#include "topo/host/choice.h"

/* A management port is on a far narrower link than the ports that carry a job. */
static void drop_slow(const struct fab_host *host, bool *nics)
{
    enum { FAR_SLOWER = 5 };
    double fastest = 0;
    for (int i = 0; i < host->nic_count; i++)
        if (nics[i] && host->nics[i].speed > fastest)
            fastest = host->nics[i].speed;
    for (int i = 0; i < host->nic_count; i++)
        if (host->nics[i].speed > 0 && host->nics[i].speed * FAR_SLOWER < fastest)
            nics[i] = false;
}

void fab_choice_candidates(const struct fab_host *host, bool *nics)
{
    bool rdma = false;
    for (int i = 0; i < host->nic_count; i++)
        rdma |= host->nics[i].rdma;
    for (int i = 0; i < host->nic_count; i++)
        nics[i] = host->nics[i].rdma == rdma;
    if (!rdma)
        drop_slow(host, nics);
}

/* InfiniBand wins however few its ports, so that a host which has lost some still agrees with the
 * others. */
void fab_choice_keep_best(const struct fab_host *host, bool *nics)
{
    bool infiniband = false;
    for (int i = 0; i < host->nic_count; i++) {
        nics[i] &= !host->nics[i].dead;
        infiniband |= nics[i] && host->nics[i].infiniband;
    }
    for (int i = 0; i < host->nic_count; i++)
        nics[i] &= host->nics[i].infiniband == infiniband;
    drop_slow(host, nics);
}

int fab_choice_nearest(const struct fab_host *host, const bool *nics, int place, int *nearest)
{
    int count = 0, deepest = 0;
    for (int i = 0; i < host->nic_count; i++) {
        if (!nics[i])
            continue;
        int depth =
            host->places[fab_host_common_place(host, place, host->nics[i].device.place)].depth;
        if (depth > deepest)
            count = 0, deepest = depth;
        if (depth == deepest)
            nearest[count++] = i;
    }
    return count;
}

/* Two users' sets of nearest NICs are nested or apart, so it is best to serve first those with the
 * least choice. Until a user is served, `chosen` holds minus one minus the size of its choice. */
void fab_choice_share(const struct fab_host *host, const bool *nics, const int *places, int count,
                      int *chosen)
{
    int nearest[FAB_HOST_NICS_MAX], load[FAB_HOST_NICS_MAX] = {0};
    for (int user = 0; user < count; user++)
        chosen[user] = -1 - fab_choice_nearest(host, nics, places[user], nearest);

    for (int choice = 1; choice <= host->nic_count; choice++) {
        for (int user = 0; user < count; user++) {
            if (chosen[user] != -1 - choice)
                continue;
            int ties = fab_choice_nearest(host, nics, places[user], nearest);
            for (int i = 0; i < ties; i++)
                if (i == 0 || load[nearest[i]] < load[chosen[user]])
                    chosen[user] = nearest[i];
            load[chosen[user]]++;
        }
    }
}
