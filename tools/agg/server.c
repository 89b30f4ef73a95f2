#include "tools/agg/server.h"

#include "runtime/net/outsider.h"
#include "runtime/os/descriptor.h"
#include "tools/agg/party.h"
#include "tools/agg/stream.h"
#include "tools/common/json.h"

#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>

/* The next call of a job mostly follows sooner than a sleeper could be woken. */
#define WAKEFUL_TIME FAB_MILLISECOND

/* A dead guest is noticed within this, even while other jobs keep the links busy. */
#define SWEEP_PERIOD (10 * FAB_MILLISECOND)

/* The queue pairs that it sets memory aside for. Over TCP it takes as many as it can open. */
enum { GUESTS = 1024 };

struct daemon {
    struct agg_server server;
    struct fab_watch signals, input;
    bool stopping;
};

static void stop(struct daemon *daemon, struct fab_watch *watch)
{
    daemon->stopping = true;
    fab_service_forget(&daemon->server.net.service, watch);
    fab_net_rouse(&daemon->server.net);
}

static void on_signal(struct fab_watch *watch, bool expired)
{
    (void)expired;
    stop(fab_container_of(watch, struct daemon, signals), watch);
}

static void on_input(struct fab_watch *watch, bool expired)
{
    (void)expired;
    char ignored[256];
    if (read(watch->fd, ignored, sizeof ignored) <= 0)
        stop(fab_container_of(watch, struct daemon, input), watch);
}

static bool pass(struct agg_server *server)
{
    bool moved = fab_net_poll(&server->net);
    fab_list_each_safe (node, &server->busy)
        moved |= agg_stream_serve(fab_container_of(node, struct agg_stream, busy));
    return moved;
}

static void tend(struct agg_server *server)
{
    fab_list_each (job, &server->jobs) {
        fab_list_each (node, &agg_job_at(job)->streams) {
            struct agg_stream *stream = agg_stream_at(node);
            agg_stream_tend(stream);
            if (stream->parent &&
                (stream->ascent == AGG_WANTING_ABOVE || stream->answered != stream->folded))
                fab_tether_check(&stream->parent->tether, stream->job->patience);
        }
    }
}

static void doze(struct agg_server *server)
{
    unsigned ticket = fab_net_arm(&server->net, FAB_BELL_NO_BOARD);
    agg_parties_sweep(server, false);
    if (!pass(server))
        fab_net_sleep(&server->net, ticket,
                      fab_list_empty(&server->net.outsiders.peers) ? FAB_FOREVER
                                                                   : FAB_TETHER_PERIOD);
    fab_net_disarm(&server->net);
}

static void run(struct daemon *daemon)
{
    struct agg_server *server = &daemon->server;
    int64_t moved_at = 0, swept_at = 0, tended_at = 0;
    while (!daemon->stopping) {
        bool moved = pass(server);
        int64_t now = fab_clock_now();
        if (now - swept_at >= SWEEP_PERIOD) {
            agg_parties_sweep(server, false);
            swept_at = now;
        }
        if (now - tended_at >= FAB_TETHER_PERIOD) {
            tend(server);
            tended_at = now;
        }
        if (moved)
            moved_at = now;
        if (now - moved_at > WAKEFUL_TIME)
            doze(server);
        else if (!moved || fab_lock_is_wanted(&server->net.lock))
            fab_lock_yield(&server->net.lock);
    }
}

static fab_status watch(struct daemon *daemon, struct fab_watch *watch, int fd,
                        void (*handle)(struct fab_watch *, bool))
{
    fab_watch_init(watch, fd, handle);
    return fab_service_watch(&daemon->server.net.service, watch, EPOLLIN);
}

/* fabrun reads the plain form. */
static void announce(const struct agg_server *server, bool json)
{
    const struct fab_card *card = &server->net.card;
    if (json)
        tool_json_print(json_pack("{s:o, s:i, s:i}", "host", tool_json_text(card->host), "port",
                                  card->tcp_port, "slots", (int)server->pool.slots));
    else
        printf("fabagg: listening on port %d of %s, with %u slots\n", card->tcp_port, card->host,
               server->pool.slots);
    fflush(stdout);
}

static fab_status serve(struct daemon *daemon, const struct agg_options *options, int signals)
{
    struct agg_server *server = &daemon->server;
    FAB_TRY(watch(daemon, &daemon->signals, signals, on_signal));
    if (options->attached && watch(daemon, &daemon->input, STDIN_FILENO, on_input) != FAB_OK)
        return fab_fail(FAB_ERR_ARGUMENT, "--attached needs a pipe as standard input");
    fab_outsiders_accept(&server->net, options->settings.aggregator_key, agg_party_hear, server);

    announce(server, options->json);
    run(daemon);
    server->net.outsiders.deliver = NULL;
    agg_parties_sweep(server, true);
    return FAB_OK;
}

static fab_status open_and_serve(struct daemon *daemon, const struct agg_options *options,
                                 int signals)
{
    struct agg_server *server = &daemon->server;
    FAB_TRY(agg_pool_open(&server->pool, (uint32_t)options->slots));
    FAB_TRY(fab_net_open_alone(&server->net, &options->settings, GUESTS, (uint16_t)options->port));
    fab_lock(&server->net.lock);
    fab_status status = serve(daemon, options, signals);
    fab_unlock(&server->net.lock);
    fab_net_close(&server->net);
    return status;
}

fab_status agg_serve(const struct agg_options *options)
{
    struct daemon daemon = {
        .server = {.capacity = (int)options->capacity, .started_at = fab_clock_now()}};
    fab_list_init(&daemon.server.parties);
    fab_list_init(&daemon.server.jobs);
    fab_list_init(&daemon.server.busy);

    /* Links keep a copy of each result until it is acknowledged. That memory is needed again at
     * once, and would otherwise go back to the kernel and be faulted in for every window. */
    mallopt(M_TRIM_THRESHOLD, 64 * FAB_MIB);

    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGTERM);
    sigprocmask(SIG_BLOCK, &ending, NULL);
    signal(SIGPIPE, SIG_IGN);
    int signals = signalfd(-1, &ending, SFD_CLOEXEC);
    if (signals < 0)
        return fab_fail_errno("cannot wait for signals");

    fab_status status = open_and_serve(&daemon, options, signals);
    agg_pool_close(&daemon.server.pool);
    fab_close(&signals);
    return status;
}
