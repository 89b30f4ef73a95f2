/* Joining a job and leaving it. */
#include "coll/algorithms/algorithms.h"
#include "coll/choose.h"
#include "runtime/api/collectives.h"
#include "runtime/api/configuration.h"
#include "runtime/api/memory.h"
#include "runtime/api/submit.h"
#include "runtime/api/tracing.h"
#include "runtime/engine/arrival.h"
#include "runtime/engine/health/health.h"
#include "runtime/engine/progress.h"
#include "runtime/net/peer.h"
#include "runtime/trace/trace.h"

#include "config.h"

#include <stdio.h>
#include <stdlib.h>

const char *fab_version(void)
{
    return PACKAGE_VERSION;
}

/* A digest of all that steers the choice of algorithm and of slices, or adds calls. */
static uint64_t agreement(const struct fab_engine *engine)
{
    const struct fab_settings *settings = &engine->settings;
    uint64_t algorithm = engine->algorithm ? 1 + fab_algorithm_index(engine->algorithm) : 0;
    uint64_t modes =
        settings->reproducible | settings->pacing << 1 | fab_trace_is_wanted(settings->trace) << 2;
    uint64_t digest = fab_hash_text(engine->tuning.digest, settings->aggregators);
    return fab_hash(fab_hash(digest, algorithm), modes);
}

static fab_status join(struct fab_engine *engine, const fab_config *config)
{
    struct fab_settings *settings = &engine->settings;
    struct fab_boot_callback callback;
    FAB_TRY(fab_config_resolve(config, settings, &callback));
    fab_log_configure(settings->log, -1);
    if (!fab_algorithm_find(settings->algorithm, FAB_SETTING_PREFIX "ALGO", &engine->algorithm))
        return FAB_ERR_SETTING;
    if (engine->algorithm == &fab_innetwork && !*settings->aggregators)
        return fab_fail(FAB_ERR_SETTING,
                        "the algorithm is innetwork, but no aggregator was named: use fabrun "
                        "--aggregators, or set " FAB_SETTING_PREFIX "AGGREGATORS");
    FAB_TRY(fab_tuning_load(&engine->tuning, settings->tuning));

    struct fab_boot *boot;
    FAB_TRY(fab_boot_open(settings, &callback, &boot));
    fab_log_configure(settings->log, boot->rank);
    if (fab_recorder_open(&engine->recorder, boot) != FAB_OK) {
        fab_boot_close(boot);
        return FAB_ERR_MEMORY;
    }
    FAB_TRY(fab_net_open(&engine->net, boot, settings, agreement(engine)));
    fab_recorder_join(engine);
    if (boot->rank == 0)
        fab_log(FAB_LOG_INFO, "%d ranks on %d hosts met through %s, at up to %d ranks to a core",
                boot->size, engine->net.roster.layout.hosts, boot->name,
                engine->net.roster.machine.crowding);
    return FAB_OK;
}

/* On a copy, so that the world's calls are counted from the program's first. */
static fab_status share(void *data, size_t bytes, void *world)
{
    fab_comm *copy;
    FAB_TRY(fab_comm_dup(world, &copy));
    fab_status status = fab_broadcast(copy, data, bytes, FAB_U8, 0, NULL);
    /* Nobody may begin a rescue until all can hear of one. */
    if (status == FAB_OK)
        status = fab_barrier(copy, NULL);
    fab_comm_free(copy);
    return status;
}

static fab_status find_aggregators(struct fab_engine *engine, fab_comm *world)
{
    struct fab_offload *offload = NULL;
    fab_status status = fab_offload_open(&engine->net, &engine->settings, share, world, &offload);
    fab_lock(&engine->net.lock);
    engine->offload = offload;
    fab_unlock(&engine->net.lock);
    return status;
}

static fab_status create_world(struct fab_engine *engine, fab_comm **world)
{
    int size = engine->net.size;
    FAB_TRY(fab_health_open(engine));
    engine->operands = malloc(size * sizeof *engine->operands);
    engine->copies = malloc(size * sizeof *engine->copies);
    int *members = engine->operands && engine->copies ? malloc(size * sizeof *members) : NULL;
    if (!members)
        return fab_fail_memory("the world communicator");
    for (int rank = 0; rank < size; rank++)
        members[rank] = rank;

    FAB_TRY(fab_comm_create(engine, FAB_WORLD_ID, members, size, engine->net.rank, world));
    engine->health.heir = *world;
    (*world)->references++;
    fab_progress_attend(engine, true);
    return fab_arrive(*world);
}

static fab_status start(struct fab_engine *engine, fab_comm **world)
{
    fab_lock(&engine->net.lock);
    fab_status status = create_world(engine, world);
    fab_unlock(&engine->net.lock);
    FAB_TRY(status);
    FAB_TRY(find_aggregators(engine, *world));
    FAB_TRY(fab_tracing_begin(*world));
    return engine->settings.progress_thread ? fab_progress_thread_start(engine) : FAB_OK;
}

static bool is_quiet(const void *engine)
{
    return fab_health_is_quiet(engine);
}

/* Keeps the last error, though closing the links may set errors of its own. */
static void leave(struct fab_engine *engine, bool together)
{
    char error[FAB_SENTENCE_MAX];
    snprintf(error, sizeof error, "%s", fab_last_error());
    fab_tracing_end(engine, together);
    fab_progress_thread_stop(engine);
    fab_lock(&engine->net.lock);
    /* Newest first, so that ending one call does not start the next in its queue. */
    while (!fab_list_empty(&engine->held))
        fab_request_destroy(fab_container_of(engine->held.previous, fab_request, held));
    if (engine->health.heir)
        fab_progress_wait_until(engine, is_quiet, engine);
    fab_progress_attend(engine, false);
    fab_health_close(engine);
    while (!fab_list_empty(&engine->comms))
        fab_comm_destroy(fab_container_of(engine->comms.next, fab_comm, node));
    fab_fragments_free(&engine->unclaimed);
    fab_offload_close(engine->offload);
    fab_mem_free_all(engine);
    fab_commons_close(&engine->commons);
    fab_unlock(&engine->net.lock);
    fab_net_close(&engine->net);
    fab_error_set("%s", error);
}

static void destroy(struct fab_engine *engine)
{
    fab_spare_scratch_free(&engine->spare_scratch);
    fab_recorder_close(&engine->recorder);
    free(engine->operands);
    free(engine->copies);
    fab_tuning_destroy(&engine->tuning);
    free(engine);
}

fab_status fab_init(const fab_config *config, fab_comm **world)
{
    if (!world)
        return fab_fail(FAB_ERR_ARGUMENT,
                        "fab_init: the pointer for the world communicator is null");
    *world = NULL;
    struct fab_engine *engine = calloc(1, sizeof *engine);
    if (!engine)
        return fab_fail_memory("the runtime");
    fab_list_init(&engine->comms);
    fab_list_init(&engine->active);
    fab_list_init(&engine->held);
    fab_list_init(&engine->unclaimed);

    fab_status status = join(engine, config);
    if (status == FAB_OK && (status = start(engine, world)) != FAB_OK) {
        leave(engine, false);
        *world = NULL;
    }
    if (status != FAB_OK)
        destroy(engine);
    else
        engine->recorder.journal->joined = true;
    return status;
}

fab_status fab_finalize(fab_comm *world)
{
    if (!world || world->id != FAB_WORLD_ID)
        return fab_fail(FAB_ERR_ARGUMENT, "fab_finalize: the communicator is %s",
                        world ? "not the world that fab_init gave" : "null");
    struct fab_engine *engine = world->engine;
    fab_lock(&engine->net.lock);
    engine->health.finalizing = true;
    fab_health_turn(engine);
    fab_comm *heir = engine->health.heir;
    bool failed = heir->reported;
    bool went_on = engine->recorder.journal->written != engine->health.calls_at_timeout;
    double timeout = went_on ? 0 : engine->health.final_timeout;
    fab_unlock(&engine->net.lock);

    /* After a failure that the caller has heard of, there is nobody to wait for. */
    fab_status status = failed ? FAB_OK : fab_final_barrier(heir, timeout);
    leave(engine, heir == world && !failed && status == FAB_OK);
    destroy(engine);
    return status;
}
