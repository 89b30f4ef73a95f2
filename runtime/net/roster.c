#include "runtime/net/roster.h"

#include "base/integer.h"
#include "base/random.h"
#include "runtime/net/soundness.h"
#include "runtime/os/interfaces.h"
#include "runtime/os/process.h"
#include "topo/fabric/seat.h"

#include <stdio.h>
#include <stdlib.h>

/* What rank 0 tells the others. */
struct bulletin {
    uint8_t secret[FAB_SECRET_BYTES];
    uint32_t transports, crowding, all_have_verbs, all_can_pull, one_cache, pooled, rails, seated;
    uint32_t all_favour_pulls, small_caches, one_kernel, tcp_megabits, status;
    char verdict[FAB_SENTENCE_MAX];
    uint64_t host_keys[]; /* by rank, and then the seats and the pool indices */
};

static struct fab_seat *seats_in(struct bulletin *bulletin, int size)
{
    return (struct fab_seat *)(bulletin->host_keys + size);
}

static int32_t *pool_indices_in(struct bulletin *bulletin, int size)
{
    return (int32_t *)(seats_in(bulletin, size) + size);
}

/* What rank 0 keeps while it reads the cards. */
struct survey {
    struct fab_card first, without_verbs;
    int ranks_without_verbs;
    int most_verbs_rails, most_tcp_rails;
    bool several_hosts, all_listen;
    struct fab_topo_file *fabric;
    char (*hosts)[FAB_HOST_NAME_BYTES];
    uint64_t *kernel_keys, *cache_keys;
    uint64_t (*cpus)[FAB_CPU_WORDS];
};

static fab_status read_card(struct fab_boot *boot, int rank, struct survey *survey,
                            struct bulletin *bulletin)
{
    struct fab_card card;
    FAB_TRY(fab_boot_lookup(boot, rank, &card, sizeof card));
    if (card.wire_version != FAB_WIRE_VERSION)
        return fab_fail(
            FAB_ERR_BOOTSTRAP,
            "rank %d runs another version of fabcoll than rank 0, or has another byte order", rank);
    if (!fab_card_is_sound(&card))
        return fab_fail(FAB_ERR_BOOTSTRAP, "the addresses of rank %d arrived damaged", rank);
    if (card.status != FAB_OK)
        return fab_fail((fab_status)card.status, "rank %d on %s could not start: %s", rank,
                        card.host, card.failure);
    if (card.agreement != survey->first.agreement)
        return fab_fail(FAB_ERR_SETTING,
                        "rank %d on %s differs from rank 0 on %s in FABCOLL_ALGO, "
                        "FABCOLL_REPRODUCIBLE, FABCOLL_PACING, FABCOLL_AGGREGATORS or the rules in "
                        "FABCOLL_TUNING, or in whether FABCOLL_TRACE is set",
                        rank, card.host, survey->first.host);

    if (card.ports.count == 0 && survey->ranks_without_verbs++ == 0)
        survey->without_verbs = card;
    survey->most_verbs_rails = (int)fab_max(survey->most_verbs_rails, card.ports.rails);
    survey->most_tcp_rails = (int)fab_max(survey->most_tcp_rails, card.tcp_rails);
    survey->several_hosts |= card.host_key != survey->first.host_key;
    survey->all_listen &= card.tcp_port != 0;
    survey->kernel_keys[rank] = card.kernel_key;
    survey->cache_keys[rank] = card.cache_key;
    memcpy(survey->cpus[rank], card.cpus, sizeof card.cpus);
    memcpy(survey->hosts[rank], card.host, sizeof card.host);
    bulletin->all_can_pull &= card.can_pull;
    bulletin->all_favour_pulls &= card.favours_pulls;
    bulletin->small_caches &= card.has_small_cache;
    bulletin->tcp_megabits = fab_rate_lesser(bulletin->tcp_megabits, card.tcp_megabits);
    bulletin->host_keys[rank] = card.host_key;
    bulletin->transports &= card.transports;
    return FAB_OK;
}

static fab_status survey_cores(const struct survey *survey, int size, struct bulletin *bulletin)
{
    struct fab_layout kernels;
    FAB_TRY(fab_layout_init(&kernels, size, survey->kernel_keys, NULL));
    bulletin->one_kernel = kernels.hosts == 1;
    bulletin->one_cache = bulletin->pooled = true;
    for (int kernel = 0; kernel < kernels.hosts; kernel++) {
        int start = kernels.host_starts[kernel], end = kernels.host_starts[kernel + 1], cpus = 0;
        for (int word = 0; word < FAB_CPU_WORDS; word++) {
            uint64_t used = 0;
            for (int position = start; position < end; position++)
                used |= survey->cpus[kernels.order[position]][word];
            cpus += __builtin_popcountll(used);
        }
        bulletin->crowding =
            fab_max(bulletin->crowding, fab_divide_up(end - start, fab_max(cpus, 1)));
        for (int position = start, first = kernels.order[start]; position < end; position++) {
            int rank = kernels.order[position];
            bulletin->one_cache &= survey->cache_keys[rank] != 0 &&
                                   survey->cache_keys[rank] == survey->cache_keys[first];
            bulletin->pooled &=
                memcmp(survey->cpus[rank], survey->cpus[first], sizeof *survey->cpus) == 0;
            pool_indices_in(bulletin, size)[rank] = position - start;
        }
    }
    fab_layout_destroy(&kernels);
    return FAB_OK;
}

/* Rank 0 alone warns, so that a job of any size says it once. */
static fab_status judge_network(const struct survey *survey, int size, struct bulletin *bulletin)
{
    bool verbs = bulletin->transports & FAB_TRANSPORT_VERBS,
         tcp = bulletin->transports & FAB_TRANSPORT_TCP;
    const struct fab_card *lacking = &survey->without_verbs;
    bulletin->all_have_verbs = verbs && survey->ranks_without_verbs == 0;
    bulletin->rails = bulletin->all_have_verbs ? survey->most_verbs_rails : survey->most_tcp_rails;
    if (size == 1 || (!survey->several_hosts && (bulletin->transports & FAB_TRANSPORT_SHM)))
        return FAB_OK;

    if (!verbs && !tcp)
        return fab_fail(FAB_ERR_SETTING, "the ranks cannot all share memory, and FABCOLL_TRANSPORT "
                                         "allows neither verbs nor tcp on every rank");
    if (!survey->all_listen)
        return fab_fail(FAB_ERR_BOOTSTRAP,
                        "the launcher put all ranks on one host, but they differ in host name, "
                        "network namespace or FABCOLL_TRANSPORT");
    if (!verbs || survey->ranks_without_verbs == 0)
        return FAB_OK;
    if (!tcp)
        return fab_fail(FAB_ERR_SETTING,
                        "%s cannot use verbs because %s, and FABCOLL_TRANSPORT does not allow tcp",
                        lacking->host, lacking->why_no_verbs);
    fab_log(FAB_LOG_WARN, "%d of %d ranks fall back to TCP: %s cannot use verbs because %s",
            survey->ranks_without_verbs, size, lacking->host, lacking->why_no_verbs);
    return FAB_OK;
}

static fab_status seat_ranks(const struct survey *survey, const struct fab_fabric *fabric, int size,
                             struct bulletin *bulletin)
{
    const char **names = malloc(size * sizeof *names);
    if (!names)
        return fab_fail_memory("the list of hosts");
    for (int rank = 0; rank < size; rank++)
        names[rank] = survey->hosts[rank];
    int unknown = 0;
    fab_status status =
        fab_fabric_seat_hosts(fabric, names, size, seats_in(bulletin, size), &unknown);
    free(names);

    bulletin->seated = true;
    if (status == FAB_OK && unknown > 0 && survey->several_hosts)
        fab_log(FAB_LOG_WARN,
                "%d of %d ranks are on hosts that %s does not have, so rings may cross the spines "
                "more than they need",
                unknown, size, survey->fabric->path);
    return status;
}

static fab_status read_fabric(const struct survey *survey, int size, struct bulletin *bulletin)
{
    struct fab_fabric *fabric;
    if (!survey->fabric->path)
        return FAB_OK;
    FAB_TRY(fab_fabric_parse(survey->fabric, &fabric));
    fab_status status = seat_ranks(survey, fabric, size, bulletin);
    fab_fabric_free(fabric);
    return status;
}

static fab_status survey_job(struct fab_boot *boot, struct survey *survey,
                             struct bulletin *bulletin)
{
    if (!survey->hosts || !survey->kernel_keys || !survey->cache_keys || !survey->cpus)
        return fab_fail_memory("the list of ranks");
    bulletin->transports = survey->first.transports;
    bulletin->all_can_pull = bulletin->all_favour_pulls = bulletin->small_caches = true;
    for (int rank = 0; rank < boot->size; rank++)
        FAB_TRY(read_card(boot, rank, survey, bulletin));
    FAB_TRY(survey_cores(survey, boot->size, bulletin));
    FAB_TRY(judge_network(survey, boot->size, bulletin));
    FAB_TRY(read_fabric(survey, boot->size, bulletin));
    return fab_random_fill(bulletin->secret, sizeof bulletin->secret);
}

static void write_bulletin(struct fab_boot *boot, const struct fab_card *card,
                           struct fab_topo_file *fabric, struct bulletin *bulletin)
{
    struct survey survey = {
        .first = *card,
        .all_listen = true,
        .fabric = fabric,
        .hosts = calloc(boot->size, sizeof *survey.hosts),
        .kernel_keys = calloc(boot->size, sizeof *survey.kernel_keys),
        .cache_keys = calloc(boot->size, sizeof *survey.cache_keys),
        .cpus = calloc(boot->size, sizeof *survey.cpus),
    };
    bulletin->status = survey_job(boot, &survey, bulletin);
    if (bulletin->status != FAB_OK)
        snprintf(bulletin->verdict, sizeof bulletin->verdict, "%s", fab_last_error());
    free(survey.hosts);
    free(survey.kernel_keys);
    free(survey.cache_keys);
    free(survey.cpus);
}

static fab_status read_bulletin(struct bulletin *bulletin, int rank, int size,
                                struct fab_roster *roster)
{
    if ((bulletin->status != FAB_OK && !*bulletin->verdict) ||
        bulletin->crowding > (uint32_t)size || bulletin->rails > FAB_ADDRESSES_MAX)
        return fab_fail(FAB_ERR_BOOTSTRAP, "what rank 0 says of the job arrived damaged");
    if (bulletin->status != FAB_OK)
        return fab_fail((fab_status)bulletin->status, "%.*s", FAB_SENTENCE_MAX - 1,
                        bulletin->verdict);
    memcpy(roster->secret, bulletin->secret, sizeof roster->secret);
    roster->transports = bulletin->transports;
    roster->machine =
        (struct fab_machine){bulletin->transports & FAB_TRANSPORT_SHM, bulletin->all_have_verbs,
                             (int)bulletin->crowding, .rails = (int)bulletin->rails};
    roster->machine.tcp_megabits = bulletin->tcp_megabits;
    roster->machine.one_kernel = bulletin->one_kernel;
    roster->machine.one_cache = bulletin->one_cache;
    roster->machine.small_caches = bulletin->small_caches;
    roster->machine.single_copy = bulletin->all_can_pull;
    roster->machine.pulls_pay =
        bulletin->all_can_pull && bulletin->all_favour_pulls && bulletin->one_cache;
    roster->pool_index = bulletin->pooled ? pool_indices_in(bulletin, size)[rank] : -1;
    if (bulletin->seated) {
        roster->seats = malloc(size * sizeof *roster->seats);
        if (!roster->seats)
            return fab_fail_memory("the ranks' seats");
        memcpy(roster->seats, seats_in(bulletin, size), size * sizeof *roster->seats);
    }
    return fab_layout_init(&roster->layout, size, bulletin->host_keys, NULL);
}

/* A launcher knows only that its wait was in vain. Sets the last error if it finds out more. */
static fab_status blame_stopped(struct fab_boot *boot, const struct fab_card *own,
                                fab_status status)
{
    struct fab_card card;
    for (int rank = 0; status == FAB_ERR_TIMEOUT && boot->all_published && rank < boot->size &&
                       fab_boot_lookup(boot, rank, &card, sizeof card) == FAB_OK;
         rank++)
        if (fab_card_sees_process(own, &card) && fab_process_is_stopped(card.pid))
            return fab_fail(status,
                            "fab_init timed out waiting for rank %d on %s, which is stopped", rank,
                            card.host);
    return status;
}

fab_status fab_roster_agree(struct fab_boot *boot, const struct fab_card *card,
                            struct fab_topo_file *fabric, struct fab_roster *roster)
{
    FAB_TRY(blame_stopped(boot, card, fab_boot_publish(boot, card, sizeof *card)));

    size_t bytes = sizeof(struct bulletin) +
                   boot->size * (sizeof(uint64_t) + sizeof(struct fab_seat) + sizeof(int32_t));
    struct bulletin *bulletin = calloc(1, bytes);
    if (!bulletin)
        return fab_fail_memory("the list of ranks");
    if (boot->rank == 0)
        write_bulletin(boot, card, fabric, bulletin);
    fab_status status = blame_stopped(boot, card, fab_boot_broadcast(boot, bulletin, bytes));
    if (status == FAB_OK)
        status = read_bulletin(bulletin, boot->rank, boot->size, roster);
    free(bulletin);
    return status;
}

fab_status fab_roster_decline(struct fab_boot *boot, struct fab_card *card, fab_status status)
{
    char error[FAB_SENTENCE_MAX];
    snprintf(error, sizeof error, "%s", fab_last_error());
    snprintf(card->failure, sizeof card->failure, "%s", fab_last_error());
    card->status = status;

    struct fab_roster unused = {0};
    fab_roster_agree(boot, card, &(struct fab_topo_file){0}, &unused);
    fab_roster_destroy(&unused);
    return fab_fail(status, "%s", error);
}

void fab_roster_destroy(struct fab_roster *roster)
{
    fab_layout_destroy(&roster->layout);
    free(roster->seats);
}
