#include "runtime/engine/progress.h"

#include "runtime/engine/health/health.h"
#include "runtime/engine/message.h"
#include "runtime/engine/watchdog.h"
#include "runtime/os/cpu.h"
#include "runtime/os/thread.h"

/* A wait spins, then yields, then sleeps. Spinning is for a neighbour that is about to answer, and
 * only helps if it has a core of its own. Yielding lasts longer than a sleep and a wake-up cost. */
enum { SPINS = 1000, YIELDS_LEAST = 4 };
#define YIELD_TIME FAB_MILLISECOND

/* News from the network wakes two threads in turn. On a slow machine that outlasts YIELD_TIME, and
 * two ranks would keep putting each other to sleep, so there it goes by the count as well. */
enum { NETWORK_YIELDS = 2000 };
#define NETWORK_YIELD_TIME (20 * FAB_MILLISECOND)

/* While data flows, the watchdog gets its turn only this rarely. */
enum { PASSES_PER_CLOCK_READ = 1 << 14 };

/* More than a link holds, so that the notice that was knocked for is among them. */
enum { POLLS_PER_KNOCK = 256 };

struct idleness {
    unsigned spins, yields;
    int64_t since;
};

static void abandon(fab_request *request)
{
    request->failed = true;
    fab_request_finish(request);
}

static bool advance(fab_request *request)
{
    bool moved = request->comm->status == FAB_OK && request->ops->advance(request);
    if (request->comm->status != FAB_OK && fab_request_is_running(request)) {
        abandon(request);
        return true;
    }
    request->moved |= moved;
    return moved;
}

static void take_notices(struct fab_engine *engine)
{
    struct fab_list *notices = &engine->net.notices;
    bool of_health = false;
    while (!fab_list_empty(notices)) {
        struct fab_fragment *notice = fab_container_of(notices->next, struct fab_fragment, node);
        fab_comm *comm = fab_comm_find(engine, notice->header.key.comm);
        fab_list_remove(&notice->node);
        of_health |= notice->header.type == FAB_FRAGMENT_NOTICE;
        if (notice->header.type == FAB_FRAGMENT_NOTICE)
            fab_health_hear(engine, notice);
        else if (comm)
            fab_message_arrive(comm, notice);
        else
            fab_list_append(&engine->unclaimed, &notice->node);
    }
    if (of_health)
        fab_health_turn(engine);
}

void fab_progress_start(fab_request *request)
{
    struct fab_engine *engine = request->comm->engine;
    request->failed = request->comm->status != FAB_OK;
    request->moved = true;
    if (request->failed) {
        request->state = FAB_REQUEST_FINISHED;
        return;
    }
    if (!fab_list_empty(&engine->net.notices))
        take_notices(engine);
    fab_recorder_begin(&engine->recorder, request);
    request->ops->start(request);
    if (request->state == FAB_REQUEST_ACTIVE)
        advance(request);
}

/* Never waits. Returns whether anything moved. */
static bool pass(struct fab_engine *engine)
{
    bool moved = fab_net_poll(&engine->net);
    if (!fab_list_empty(&engine->net.notices)) {
        take_notices(engine);
        moved = true;
    }
    fab_list_each_safe (node, &engine->active)
        moved |= advance(fab_container_of(node, fab_request, node));
    if (moved)
        fab_net_rouse(&engine->net);
    return moved;
}

static int64_t watch(struct fab_engine *engine)
{
    int64_t now = fab_clock_now();
    if (now >= engine->next_inspection)
        fab_watchdog_inspect(engine, now);
    if (now >= engine->recorder.next_look)
        fab_recorder_look(engine, now);
    return now;
}

void fab_progress_poll(struct fab_engine *engine)
{
    if (pass(engine) && ++engine->passes % PASSES_PER_CLOCK_READ != 0)
        return;
    watch(engine);
    if (engine->net.roster.machine.crowding > 1 || fab_lock_is_wanted(&engine->net.lock))
        fab_lock_yield(&engine->net.lock);
}

/* Whose signal on a board would let a request go on. */
static int find_awaited(struct fab_engine *engine)
{
    int awaited = FAB_BELL_NO_BOARD;
    fab_list_each (node, &engine->active) {
        const fab_request *request = fab_container_of(node, fab_request, node);
        struct fab_blockers blockers;
        blockers.count = 0;
        request->ops->find_blockers(request, &blockers);
        for (int i = 0; i < blockers.count; i++) {
            if (!blockers.list[i].on_board)
                continue;
            int bell =
                1 + fab_layout_local_index(&engine->net.roster.layout, blockers.list[i].rank);
            awaited = awaited == FAB_BELL_NO_BOARD || awaited == bell ? bell : FAB_BELL_ANYONE;
        }
    }
    return awaited;
}

static bool doze(struct fab_engine *engine)
{
    int awaited = find_awaited(engine);
    unsigned ticket = fab_net_arm(&engine->net, awaited);
    bool moved = pass(engine) || find_awaited(engine) != awaited;
    if (!moved) {
        /* Only straight after a pass: during a sleep a peer may do its part and then end. */
        watch(engine);
        fab_net_sleep(&engine->net, ticket, fab_watchdog_period(engine));
    }
    fab_net_disarm(&engine->net);
    return moved;
}

/* Ranks that yield stay runnable, and would keep an aggregator on their crowded cores to an equal
 * share, though it has the work of them all. A stream's window hides the time that waking takes. */
static bool has_yielded_enough(const struct fab_engine *engine, const struct idleness *idleness)
{
    if (engine->streaming_lanes > 0 && engine->net.roster.machine.crowding > 1)
        return idleness->yields > 0;
    bool lingers = engine->net.bond_count > 0 && engine->net.roster.machine.crowding <= 1 &&
                   idleness->yields < NETWORK_YIELDS;
    return idleness->yields > YIELDS_LEAST &&
           fab_clock_now() - idleness->since > (lingers ? NETWORK_YIELD_TIME : YIELD_TIME);
}

/* An aggregator on these cores is no rank, so even shares would not be even loads. */
static void return_to_perch(struct fab_engine *engine)
{
    const struct fab_roster *roster = &engine->net.roster;
    if (roster->machine.crowding > 1 && roster->pool_index >= 0 && engine->streaming_lanes == 0)
        fab_perch_return(&engine->perch, roster->pool_index, roster->layout.most_local == 1);
}

bool fab_progress_bide(struct fab_engine *engine, struct fab_peer *peer, unsigned turn)
{
    struct fab_net *net = &engine->net;
    bool crowded = net->roster.machine.crowding > 1;
    if (turn >= (crowded ? YIELDS_LEAST : SPINS) || fab_lock_is_wanted(&net->lock) ||
        !fab_list_empty(&net->notices))
        return false;
    if (fab_net_listen(net, peer->link)) {
        fab_net_rouse(net);
    } else if (crowded) {
        return_to_perch(engine);
        sched_yield();
    } else if (net->bond_count == 0) {
        fab_cpu_relax();
    }
    return true;
}

/* One turn of a wait. The caller must look at what it waits for after each. */
static void drive(struct fab_engine *engine, struct idleness *idleness)
{
    struct fab_lock *lock = &engine->net.lock;
    if (has_yielded_enough(engine, idleness)) {
        if (doze(engine))
            *idleness = (struct idleness){0};
    } else if (pass(engine)) {
        *idleness = (struct idleness){0};
        if (++engine->passes % PASSES_PER_CLOCK_READ == 0)
            watch(engine);
    } else if (engine->net.roster.machine.crowding <= 1 && idleness->spins++ < SPINS) {
        /* A pass over a network's queues is pause enough. */
        if (engine->net.bond_count == 0)
            fab_cpu_relax();
    } else {
        if (++idleness->yields == YIELDS_LEAST)
            idleness->since = watch(engine);
        return_to_perch(engine);
        fab_lock_yield(lock);
    }
    if (fab_lock_is_wanted(lock))
        fab_lock_yield(lock);
}

/* A parked request is on no list that passes go through. */
bool fab_progress_has_finished(fab_request *request)
{
    if (request->state == FAB_REQUEST_PARKED && request->comm->status != FAB_OK)
        abandon(request);
    return !fab_request_is_running(request) &&
           (!request->failed || fab_health_is_settled(request->comm));
}

void fab_progress_wait(fab_request *request)
{
    struct fab_engine *engine = request->comm->engine;
    struct idleness idleness = {0};
    engine->waiting_threads++;
    while (!fab_progress_has_finished(request))
        drive(engine, &idleness);
    engine->waiting_threads--;
    fab_progress_hand_over(engine);
}

void fab_progress_wait_until(struct fab_engine *engine, bool (*holds)(const void *),
                             const void *subject)
{
    struct idleness idleness = {0};
    fab_health_turn(engine);
    engine->waiting_threads++;
    while (!holds(subject))
        drive(engine, &idleness);
    engine->waiting_threads--;
    fab_progress_hand_over(engine);
}

/* `count` if none is started, and more if all those are running. */
static size_t find_finished(fab_request *const *requests, size_t count)
{
    bool running = false;
    for (size_t i = 0; i < count; i++) {
        if (!requests[i] || requests[i]->state == FAB_REQUEST_IDLE)
            continue;
        if (fab_progress_has_finished(requests[i]))
            return i;
        running = true;
    }
    return count + running;
}

size_t fab_progress_wait_any(struct fab_engine *engine, fab_request *const *requests, size_t count)
{
    struct idleness idleness = {0};
    size_t index;
    engine->waiting_threads++;
    while ((index = find_finished(requests, count)) > count)
        drive(engine, &idleness);
    engine->waiting_threads--;
    fab_progress_hand_over(engine);
    return index;
}

bool fab_progress_test(fab_request *request)
{
    if (!fab_progress_has_finished(request))
        fab_progress_poll(request->comm->engine);
    return fab_progress_has_finished(request);
}

static bool is_settled(const void *comm)
{
    return fab_health_is_settled(comm);
}

/* From here on no request of the communicator may touch its buffers, waited for or not. */
static fab_status report_failure(const fab_request *request)
{
    fab_comm *comm = request->comm;
    struct fab_engine *engine = comm->engine;
    fab_progress_wait_until(engine, is_settled, comm);
    fab_list_each_safe (node, &engine->active)
        if (fab_container_of(node, fab_request, node)->comm == comm)
            abandon(fab_container_of(node, fab_request, node));
    if (comm->status == FAB_ERR_TIMEOUT && !comm->reported) {
        engine->health.final_timeout = request->timeout;
        engine->health.calls_at_timeout = engine->recorder.journal->written;
    }
    comm->reported = true;
    fab_recorder_dump(comm);
    return fab_fail(comm->status, "%s", comm->cause.sentence);
}

fab_status fab_progress_collect(fab_request *request)
{
    bool finished = request->state == FAB_REQUEST_FINISHED;
    request->state = FAB_REQUEST_IDLE;
    if (finished && request->failed)
        return report_failure(request);
    return finished && request->ops->outcome ? request->ops->outcome(request) : FAB_OK;
}

static bool has_work(struct fab_engine *engine)
{
    if (!fab_list_empty(&engine->active))
        return true;
    fab_list_each (node, &engine->comms)
        if (!fab_list_empty(&fab_container_of(node, fab_comm, node)->receives))
            return true;
    return false;
}

void fab_progress_hand_over(struct fab_engine *engine)
{
    fab_net_rouse(&engine->net);
    if (engine->progress_thread_runs && has_work(engine))
        pthread_cond_signal(&engine->work_arrived);
}

/* It stands back while an application thread waits, since that one drives everything anyway. It
 * sleeps as soon as it is idle: on a core that it shares with computing, a thread that wakes runs
 * at once, but one that spun or yielded waits for a whole time slice. */
static void *drive_in_background(void *data)
{
    struct fab_engine *engine = data;
    fab_lock(&engine->net.lock);
    while (engine->progress_thread_runs) {
        if (engine->waiting_threads > 0 || !has_work(engine))
            pthread_cond_wait(&engine->work_arrived, &engine->net.lock.mutex);
        else if (!pass(engine))
            doze(engine);
        else if (fab_lock_is_wanted(&engine->net.lock))
            fab_lock_yield(&engine->net.lock);
    }
    fab_unlock(&engine->net.lock);
    return NULL;
}

/* On the service thread. It takes in what has come, but leaves requests to those who wait. */
static void attend(struct fab_service *service)
{
    struct fab_engine *engine = fab_container_of(service, struct fab_engine, net.service);
    if (!fab_health_has_news(engine))
        return;
    engine->net.knocked = false;
    fab_net_serve(&engine->net, POLLS_PER_KNOCK);
    take_notices(engine);
    fab_health_turn(engine);
    fab_net_rouse(&engine->net);
}

void fab_progress_attend(struct fab_engine *engine, bool attending)
{
    engine->net.service.after_turn = attending ? attend : NULL;
    if (attending)
        attend(&engine->net.service);
}

fab_status fab_progress_thread_start(struct fab_engine *engine)
{
    /* The other threads, and the new one, read all three fields. */
    fab_lock(&engine->net.lock);
    engine->work_arrived = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    engine->progress_thread_runs = true;
    fab_status status =
        fab_thread_start(&engine->progress_thread, "fab-progress", drive_in_background, engine);
    if (status != FAB_OK)
        engine->progress_thread_runs = false;
    fab_unlock(&engine->net.lock);
    return status;
}

void fab_progress_thread_stop(struct fab_engine *engine)
{
    if (!engine->progress_thread_runs)
        return;
    fab_lock(&engine->net.lock);
    engine->progress_thread_runs = false;
    fab_net_rouse(&engine->net);
    pthread_cond_signal(&engine->work_arrived);
    fab_unlock(&engine->net.lock);
    pthread_join(engine->progress_thread, NULL);
}
