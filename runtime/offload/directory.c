/* At start-up rank 0 calls on every aggregator that was named. Those that answer, with what they
 * can take and where they are in the fabric, are what all ranks then choose their algorithms by. */
#include "runtime/offload/stream.h"

#include "base/hostlist.h"
#include "base/random.h"
#include "topo/fabric/seat.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

struct survey {
    struct fab_offload *offload;
    int named, copies, failed;
    char first_failure[FAB_SENTENCE_MAX];
};

static fab_status add_name(const char *text, void *context)
{
    struct survey *survey = context;
    if (survey->named == FAB_AGGREGATORS_MAX)
        return fab_fail(FAB_ERR_SETTING, "there are more than %d", FAB_AGGREGATORS_MAX);
    return fab_aggregator_address_parse(
        text, &survey->offload->aggregators[survey->named++].tether.address);
}

static fab_status read_names(struct survey *survey, const struct fab_settings *settings)
{
    char list[FAB_SETTING_TEXT_MAX], *rest = list;
    memcpy(list, settings->aggregators, sizeof list);
    for (char *item; (item = fab_hostlist_next_item(&rest));) {
        bool is_ipv6 = *item == '[' && memchr(item, ':', strcspn(item, "]"));
        if ((is_ipv6 ? add_name(item, survey) : fab_hostlist_expand(item, add_name, survey)) !=
            FAB_OK)
            return fab_fail(FAB_ERR_SETTING, FAB_SETTING_PREFIX "AGGREGATORS: %s",
                            fab_last_error());
    }
    if (!*settings->aggregator_key)
        return fab_fail(FAB_ERR_SETTING, FAB_SETTING_PREFIX
                        "AGGREGATORS needs FABCOLL_AGGREGATOR_KEY, the key that fabagg was given");
    return FAB_OK;
}

static void note_failure(struct survey *survey)
{
    if (survey->failed++ == 0)
        snprintf(survey->first_failure, sizeof survey->first_failure, "%s", fab_last_error());
}

static bool is_listed(const struct fab_directory *directory,
                      const struct fab_aggregator_address *address)
{
    for (int i = 0; i < directory->count; i++)
        if (directory->addresses[i].port == address->port &&
            IN6_ARE_ADDR_EQUAL(&directory->addresses[i].ip, &address->ip))
            return true;
    return false;
}

/* Once for each rail, so that it roots a tree on each. Our link so far is that of the first. */
static void enter(struct survey *survey, struct fab_aggregator *aggregator)
{
    struct fab_offload *offload = survey->offload;
    struct fab_directory *directory = &offload->directory;
    const struct fab_net *net = offload->net;
    struct fab_aggregator_address address = aggregator->tether.address;
    /* A host's own name often leads to loopback, which would take other hosts to themselves. */
    if (fab_address_is_loopback(&address.ip) && net->roster.layout.hosts > 1)
        address.ip = net->card.addresses.list[0].ip;
    if (is_listed(directory, &address))
        return;
    size_t rails = fab_clamp(aggregator->profile.rails, 1, FAB_AGGREGATORS_MAX / survey->named);
    for (; address.rail < rails; address.rail++) {
        struct fab_aggregator *listed =
            address.rail == 0 ? aggregator
                              : &offload->aggregators[survey->named + survey->copies++];
        listed->tether.address = address;
        listed->profile = aggregator->profile;
        offload->listed[directory->count] = listed;
        directory->addresses[directory->count] = address;
        directory->sites[directory->count++] = (struct fab_aggregator_site){
            FAB_NO_LEAF, (int)fab_min(aggregator->profile.capacity, INT16_MAX)};
    }
}

static void call_on_all(struct survey *survey, int64_t patience)
{
    struct fab_offload *offload = survey->offload;
    struct fab_aggregator *first = offload->aggregators, *end = first + survey->named;
    for (struct fab_aggregator *each = first; each < end; each++) {
        /* A name server may be slow, and the service thread has other ranks to answer. */
        fab_unlock(&offload->net->lock);
        fab_status status = fab_aggregator_address_resolve(&each->tether.address);
        fab_lock(&offload->net->lock);
        if (status != FAB_OK || fab_tether_open(&each->tether, offload->net,
                                                &offload->directory.introduction, each) != FAB_OK)
            note_failure(survey);
    }
    int64_t began = fab_clock_now();
    for (struct fab_aggregator *each = first; each < end; each++) {
        if (!each->tether.peer)
            continue;
        each->tether.silence = fab_clock_now() - began;
        if (fab_tether_await(&each->tether, &each->profiled, patience) == FAB_OK)
            enter(survey, each);
        else
            note_failure(survey);
    }
}

static fab_status seat_beside_hosts(struct fab_offload *offload, const struct fab_fabric *fabric,
                                    const char **names, struct fab_card *cards)
{
    const struct fab_roster *roster = &offload->net->roster;
    const struct fab_layout *layout = &roster->layout;
    if (!names || !cards)
        return fab_fail_memory("the list of hosts");
    for (int host = 0; host < layout->hosts; host++) {
        FAB_TRY(fab_boot_lookup(offload->net->boot, layout->order[layout->host_starts[host]],
                                &cards[host], sizeof *cards));
        names[host] = cards[host].host;
    }
    for (int i = 0; i < offload->directory.count; i++) {
        const struct fab_aggregator *aggregator = offload->listed[i];
        int host =
            fab_fabric_find_beside(fabric, aggregator->tether.address.name, names, layout->hosts);
        if (host < 0)
            host = fab_fabric_find_beside(fabric, aggregator->profile.host, names, layout->hosts);
        if (host >= 0)
            offload->directory.sites[i].leaf =
                (int)roster->seats[layout->order[layout->host_starts[host]]].leaf;
    }
    return FAB_OK;
}

static fab_status find_leaves(struct fab_offload *offload, const char *topology)
{
    int hosts = offload->net->roster.layout.hosts;
    struct fab_topo_files files = {0};
    struct fab_fabric *fabric = NULL;
    const char **names = malloc(hosts * sizeof *names);
    struct fab_card *cards = malloc(hosts * sizeof *cards);
    fab_status status = fab_topo_files_add(&files, topology);
    if (status == FAB_OK && files.fabric.path)
        status = fab_fabric_parse(&files.fabric, &fabric);
    if (status == FAB_OK && fabric)
        status = seat_beside_hosts(offload, fabric, names, cards);
    fab_fabric_free(fabric);
    fab_topo_files_destroy(&files);
    free(names);
    free(cards);
    return status;
}

fab_status fab_directory_survey(struct fab_offload *offload, const struct fab_settings *settings)
{
    struct fab_net *net = offload->net;
    struct fab_introduction *introduction = &offload->directory.introduction;
    struct survey survey = {.offload = offload};
    FAB_TRY(read_names(&survey, settings));
    FAB_TRY(fab_random_fill(introduction->token, sizeof introduction->token));
    introduction->ranks = net->size;
    snprintf(introduction->name, sizeof introduction->name, "%.24s on %.31s",
             program_invocation_short_name, net->card.host);

    introduction->rails = net->card.addresses;
    introduction->rails.count = net->card.tcp_rails;
    introduction->ports = net->roster.machine.verbs ? net->card.ports.rails : 0;
    call_on_all(&survey, fab_tether_patience(net, settings->timeout));
    introduction->rails.count = 0;
    if (survey.failed > 0 && offload->directory.count == 0)
        fab_rescue_warn(offload, survey.first_failure, strlen(survey.first_failure));
    else if (survey.failed > 0)
        fab_log(FAB_LOG_WARN, "going on without %d of %d aggregators because %s", survey.failed,
                survey.named, survey.first_failure);
    return net->roster.seats ? find_leaves(offload, settings->topology) : FAB_OK;
}
