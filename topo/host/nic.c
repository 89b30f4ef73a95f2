#include "topo/host/nic.h"

#include "base/integer.h"
#include "base/status.h"
#include "topo/host/choice.h"
#include "topo/host/read.h"
#include "topo/host/visible.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* ---- Placing the usable NICs ---- */

/* The innermost PCI function on the path of /sys/class/CLASS/NAME. */
static bool find_in_sysfs(const char *class, const char *name, struct fab_pci *pci)
{
    char link[PATH_MAX], path[PATH_MAX];
    bool found = false;
    if (!name)
        return false;
    snprintf(link, sizeof link, "/sys/class/%s/%s", class, name);
    for (char *rest = realpath(link, path); rest;)
        found |= fab_pci_parse_busid(pci, strsep(&rest, "/"));
    return found;
}

static bool find_busid(const struct fab_nic_name *name, struct fab_pci *pci)
{
    return find_in_sysfs("infiniband", name->device, pci) ||
           find_in_sysfs("net", name->interface, pci);
}

static const struct fab_nic *find_named(const struct fab_host *host, const char *name)
{
    for (int i = 0; name && i < host->nic_count; i++)
        if (strcmp(host->nics[i].device.name, name) == 0)
            return &host->nics[i];
    return NULL;
}

/* In a file without names, a NIC is named by its bus address. */
static const struct fab_nic *find_nic(const struct fab_host *host, const struct fab_nic_name *name)
{
    struct fab_pci pci;
    const struct fab_nic *nic = find_named(host, name->device);
    if (!nic)
        nic = find_named(host, name->interface);
    return !nic && find_busid(name, &pci) ? find_named(host, pci.busid) : nic;
}

static const char *or_empty(const char *name)
{
    return name ? name : "";
}

static int compare_names(const void *left, const void *right, void *names)
{
    int i = *(const int *)left, j = *(const int *)right;
    const struct fab_nic_name *a = (struct fab_nic_name *)names + i,
                              *b = (struct fab_nic_name *)names + j;
    int order = strverscmp(or_empty(a->device), or_empty(b->device));
    if (order == 0)
        order = strverscmp(or_empty(a->interface), or_empty(b->interface));
    return order ? order : i - j;
}

/* Replaces the host's NICs with the usable ones, and says in `order` which is which. */
static fab_status keep_usable(struct fab_host *host, const struct fab_nic_name *usable, int count,
                              int *order)
{
    struct fab_nic *nics = calloc(count, sizeof *nics);
    if (!nics)
        return fab_fail_memory("a host's NICs");
    for (int i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_names, (void *)usable);
    for (int i = 0; i < count; i++) {
        const struct fab_nic *known = find_nic(host, &usable[order[i]]);
        nics[i] = known ? *known : (struct fab_nic){.device.place = FAB_HOST_ROOT};
        nics[i].dead = false;
    }
    free(host->nics);
    host->nics = nics;
    host->nic_count = count;
    return FAB_OK;
}

/* ---- Choosing ---- */

/* Works out every local rank's choice, to know its own. */
static fab_status choose_by_gpu(const struct fab_host *host, const bool *nics,
                                const struct fab_visible_gpus *visible, int index, int size,
                                int *nic)
{
    /* Where a rank is shown one GPU of several, the other ranks are taken to have the others. */
    bool apart = visible->count == 1 && host->gpu_count > 1;
    int users = apart ? (int)fab_round_up(size, host->gpu_count) : size;
    if (apart)
        index += visible->gpus[0] - index % host->gpu_count;

    int *places = calloc(2 * (size_t)users, sizeof *places);
    if (!places)
        return fab_fail_memory("the choice of a NIC");
    for (int user = 0; user < users; user++) {
        int gpu = apart ? user % host->gpu_count : visible->gpus[user % visible->count];
        places[user] = host->gpus[gpu].device.place;
    }
    fab_choice_share(host, nics, places, users, places + users);
    *nic = places[users + index];
    free(places);
    return FAB_OK;
}

static fab_status find_own_place(const struct fab_host *host, int *place)
{
    cpu_set_t bound[8] = {0};
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    if (!cpus)
        return fab_fail_memory("a set of processors");
    sched_getaffinity(0, sizeof bound, bound);
    for (unsigned cpu = 0; cpu < CHAR_BIT * sizeof bound; cpu++)
        if (CPU_ISSET_S(cpu, sizeof bound, bound))
            hwloc_bitmap_set(cpus, cpu);
    *place = fab_host_place_of_cpus(host, cpus);
    hwloc_bitmap_free(cpus);
    return FAB_OK;
}

/* A rank cannot see where the others are bound. Launchers either fill one socket after another, or
 * deal ranks to the sockets in turn; then one socket's ranks would all pick alike, if the turns did
 * not slip by one whenever they come round together with the sockets. */
static int take_turn(int index, int ties, int sockets)
{
    int period = ties;
    while (period % sockets != 0)
        period += ties;
    return (period == ties * sockets ? index : index + index / period) % ties;
}

static fab_status choose_by_cores(const struct fab_host *host, const bool *nics, int index,
                                  int *nic)
{
    int place, nearest[FAB_HOST_NICS_MAX], all = 0;
    FAB_TRY(find_own_place(host, &place));
    for (int i = 0; i < host->nic_count; i++)
        all += nics[i];
    int ties = fab_choice_nearest(host, nics, place, nearest);
    *nic = nearest[take_turn(index, ties, all / ties)];
    return FAB_OK;
}

static fab_status choose(struct fab_host *host, const struct fab_nic_name *usable, int count,
                         int index, int size, int *chosen)
{
    int order[FAB_HOST_NICS_MAX], nic;
    bool nics[FAB_HOST_NICS_MAX];
    struct fab_visible_gpus visible;
    FAB_TRY(keep_usable(host, usable, count, order));
    memset(nics, true, sizeof nics);
    fab_choice_keep_best(host, nics);
    fab_visible_gpus_find(&visible, host, environ);
    FAB_TRY(visible.count > 0 ? choose_by_gpu(host, nics, &visible, index, size, &nic)
                              : choose_by_cores(host, nics, index, &nic));
    *chosen = order[nic];
    return FAB_OK;
}

/* Reading the live host takes tens of milliseconds, in every rank. */
static bool is_worth_reading(const struct fab_nic_name *usable, int count)
{
    struct fab_pci pci;
    for (int i = 0; count > 1 && i < count; i++)
        if (getenv("HWLOC_XMLFILE") || find_busid(&usable[i], &pci))
            return true;
    return false;
}

fab_status fab_nic_choose(const char *host_file, const struct fab_nic_name *usable, int count,
                          int local_index, int local_size, int *chosen)
{
    if (count < 1 || count > FAB_HOST_NICS_MAX || local_index < 0 || local_index >= local_size)
        return fab_fail(FAB_ERR_ARGUMENT, "local rank %d of %d cannot choose among %d NICs",
                        local_index, local_size, count);
    struct fab_host host = {0};
    int root;
    fab_status status = host_file || is_worth_reading(usable, count)
                            ? fab_host_read(&host, host_file)
                            : fab_host_add_place(&host, FAB_HOST_ROOT, "host", NULL, &root);
    if (status == FAB_OK)
        status = choose(&host, usable, count, local_index, local_size, chosen);
    fab_host_destroy(&host);
    return status;
}
