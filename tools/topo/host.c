/* fabtopo host: each GPU's nearest NICs, and the one that its rank would use. */
#include "base/integer.h"
#include "tools/common/json.h"
#include "tools/topo/commands.h"
#include "topo/host/choice.h"
#include "topo/host/read.h"

#include <stdio.h>
#include <string.h>

struct survey {
    struct fab_host host;
    bool candidates[FAB_HOST_NICS_MAX], best[FAB_HOST_NICS_MAX];
    int chosen[FAB_HOST_GPUS_MAX];
};

static void survey_host(struct survey *survey, const char *path)
{
    struct fab_host *host = &survey->host;
    int places[FAB_HOST_GPUS_MAX];
    tool_require(fab_host_read(host, path));
    fab_choice_candidates(host, survey->candidates);
    memcpy(survey->best, survey->candidates, sizeof survey->best);
    fab_choice_keep_best(host, survey->best);
    for (int i = 0; i < host->gpu_count; i++)
        places[i] = host->gpus[i].device.place;
    fab_choice_share(host, survey->best, places, host->gpu_count, survey->chosen);
}

static const struct fab_device *chosen_nic(const struct survey *survey, int gpu)
{
    return survey->chosen[gpu] < 0 ? NULL : &survey->host.nics[survey->chosen[gpu]].device;
}

static const char *busid_or(const struct fab_device *device, const char *none)
{
    return *device->pci.busid ? device->pci.busid : none;
}

/* ---- JSON ---- */

static json_t *gpu_json(const struct survey *survey, int index)
{
    const struct fab_host *host = &survey->host;
    const struct fab_device *gpu = &host->gpus[index].device, *nic = chosen_nic(survey, index);
    int nearest[FAB_HOST_NICS_MAX];
    int ties = fab_choice_nearest(host, survey->candidates, gpu->place, nearest);
    json_t *names = json_array();
    for (int i = 0; i < ties; i++)
        tool_json_append(names, tool_json_text(host->nics[nearest[i]].device.name));
    return json_pack("{s:o, s:s?, s:o, s:o}", "name", tool_json_text(gpu->name), "busid",
                     busid_or(gpu, NULL), "nearest_nics", names, "nic",
                     tool_json_text(nic ? nic->name : NULL));
}

static json_t *nic_json(const struct fab_nic *nic, bool usable)
{
    return json_pack("{s:o, s:s?, s:s, s:b, s:b}", "name", tool_json_text(nic->device.name),
                     "busid", busid_or(&nic->device, NULL), "link_layer",
                     nic->infiniband ? "infiniband" : "ethernet", "down", nic->dead, "usable",
                     usable);
}

static void print_json(const struct survey *survey)
{
    json_t *gpus = json_array(), *nics = json_array();
    for (int i = 0; i < survey->host.gpu_count; i++)
        tool_json_append(gpus, gpu_json(survey, i));
    for (int i = 0; i < survey->host.nic_count; i++)
        if (survey->candidates[i])
            tool_json_append(nics, nic_json(&survey->host.nics[i], survey->best[i]));
    tool_json_print(json_pack("{s:o, s:o}", "gpus", gpus, "nics", nics));
}

/* ---- Tables ---- */

static const char *shared_place(const struct fab_host *host, const struct fab_device *a,
                                const struct fab_device *b)
{
    return host->places[fab_host_common_place(host, a->place, b->place)].kind;
}

static void print_gpus(const struct survey *survey, int width)
{
    const struct fab_host *host = &survey->host;
    printf("%-*s  %-12s  %-*s  %-14s  %s\n", width, "GPU", "Bus address", width, "NIC",
           "Both on one", "Nearest NICs");
    for (int index = 0; index < host->gpu_count; index++) {
        const struct fab_device *gpu = &host->gpus[index].device, *nic = chosen_nic(survey, index);
        bool served = survey->chosen[index] >= 0;
        int nearest[FAB_HOST_NICS_MAX];
        int ties = fab_choice_nearest(host, survey->candidates, gpu->place, nearest);
        printf("%-*s  %-12s  %-*s  %-14s  ", width, gpu->name, busid_or(gpu, "-"), width,
               served ? nic->name : "-", served ? shared_place(host, gpu, nic) : "-");
        for (int i = 0; i < ties; i++)
            printf("%s%s%s", i ? ", " : "", host->nics[nearest[i]].device.name,
                   host->nics[nearest[i]].dead ? " (down)" : "");
        puts(ties ? "" : "-");
    }
}

static const char *verdict(const struct survey *survey, int index)
{
    const struct fab_nic *nics = survey->host.nics;
    if (survey->best[index])
        return "yes";
    if (nics[index].dead)
        return "no: down";
    for (int i = 0; i < survey->host.nic_count; i++)
        if (survey->best[i] && nics[i].infiniband != nics[index].infiniband)
            return "no: others are InfiniBand";
    return "no: others are far faster";
}

static void print_nics(const struct survey *survey, int width)
{
    printf("%-*s  %-12s  %-10s  %s\n", width, "NIC", "Bus address", "Link layer", "Usable");
    for (int i = 0; i < survey->host.nic_count; i++) {
        const struct fab_nic *nic = &survey->host.nics[i];
        if (survey->candidates[i])
            printf("%-*s  %-12s  %-10s  %s\n", width, nic->device.name, busid_or(&nic->device, "-"),
                   nic->infiniband ? "InfiniBand" : "Ethernet", verdict(survey, i));
    }
}

static void print_tables(const struct survey *survey)
{
    const struct fab_host *host = &survey->host;
    size_t width = strlen("GPU");
    for (int i = 0; i < host->gpu_count; i++)
        width = fab_max(width, strlen(host->gpus[i].device.name));
    for (int i = 0; i < host->nic_count; i++)
        width = fab_max(width, survey->candidates[i] ? strlen(host->nics[i].device.name) : 0);

    if (host->gpu_count > 0)
        print_gpus(survey, (int)width);
    else
        puts("No GPUs: each rank gets the NIC nearest its cores.");
    putchar('\n');
    if (host->nic_count > 0)
        print_nics(survey, (int)width);
    else
        puts("No NICs.");
}

static void run(const struct tool_arguments *arguments)
{
    struct survey survey = {0};
    survey_host(&survey, arguments->count > 0 ? arguments->operands[0] : NULL);
    if (arguments->json)
        print_json(&survey);
    else
        print_tables(&survey);
    fab_host_destroy(&survey.host);
}

const struct tool_command topo_host_command = {
    .name = "host",
    .operands = "[FILE]",
    .most_operands = 1,
    .summary = "Shows each GPU's NIC, on this host or in hwloc or NCCL XML.",
    .run = run,
};
