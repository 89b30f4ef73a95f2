/* A rail's buffers are few and shared. Neither stalled peers nor failing paths may use them up. */
#include "runtime/link/verbs/state.h"
#include "tests/fake/job.h"

#include <poll.h>

/* More than a rail has buffers. */
enum { CROWD = FAB_RAIL_BUFFERS_MAX + 8 };

struct end {
    struct fab_path_sink sink;
    struct fab_path *path;
    uint32_t frames; /* sent or received */
};

struct cable {
    struct end near, far;
};

static struct fab_verbs *hosts[3];
static uint32_t payload[FAB_VERBS_PAYLOAD_MAX / sizeof(uint32_t)];

static void on_arrival(struct fab_path_sink *sink, const struct fab_frame *frame, const void *data)
{
    REQUIRE(frame->number == fab_container_of(sink, struct end, sink)->frames++);
    REQUIRE(frame->header.bytes == sizeof payload && memcmp(data, payload, sizeof payload) == 0);
}

static void on_failure(struct fab_path_sink *sink)
{
    (void)sink;
    FAIL("%s", fab_last_error());
}

static struct job *open_hosts(bool soft)
{
    struct job *job = job_create(FAB_LENGTH(hosts), ROCE, 1);
    struct fab_settings settings;
    struct fab_port_addresses ports;
    REQUIRE_OK(fab_settings_load(&settings));
    EACH_HOST (host, job) {
        host->devices->soft = soft;
        fake_enter(host);
        REQUIRE_OK(fab_verbs_open(&settings, CROWD, &hosts[host->index], &ports));
    }
    for (size_t i = 0; i < FAB_LENGTH(payload); i++)
        payload[i] = i;
    return job;
}

static void close_hosts(struct job *job)
{
    for (size_t host = 0; host < FAB_LENGTH(hosts); host++)
        fab_verbs_close(hosts[host]);
    job_close(job);
}

/* From host 0. */
static void plug(struct cable *cable, int host)
{
    struct fab_verbs_endpoint near, far;
    cable->near = cable->far = (struct end){.sink = {on_arrival, on_failure}};
    REQUIRE_OK(fab_verbs_path_open(hosts[0], 0, &cable->near.sink, &cable->near.path, &near));
    REQUIRE_OK(fab_verbs_path_open(hosts[host], 0, &cable->far.sink, &cable->far.path, &far));
    REQUIRE_OK(fab_verbs_path_connect(cable->near.path, &far, 0));
    REQUIRE_OK(fab_verbs_path_connect(cable->far.path, &near, 0));
}

static void unplug(struct cable *cable)
{
    cable->near.path->close(cable->near.path);
    cable->far.path->close(cable->far.path);
}

static bool polls(int host)
{
    return fab_verbs_poll(fab_verbs_hub(hosts[host]));
}

static bool sends(struct cable *cable)
{
    struct fab_frame frame = {.number = cable->near.frames, .header.bytes = sizeof payload};
    struct iovec piece = {payload, sizeof payload};
    bool taken = cable->near.path->send(cable->near.path,
                                        &(struct fab_parcel){&frame, &piece, .piece_count = 1});
    cable->near.frames += taken;
    return taken;
}

/* As a sleeping rank does it: it tries again only when its hub has had news. */
static void send_patiently(struct cable *cable)
{
    struct fab_hub *hub = fab_verbs_hub(hosts[0]);
    while (!sends(cable)) {
        for (hub->arm(hub); !polls(0); hub->arm(hub))
            REQUIRE(poll(&(struct pollfd){.fd = hub->fd, .events = POLLIN}, 1,
                         PATIENCE / FAB_MILLISECOND) == 1);
    }
}

static bool has_delivered(const struct cable *cable, int host)
{
    polls(0);
    polls(host);
    return cable->far.frames == cable->near.frames;
}

static bool has_all_send_buffers(void)
{
    polls(0);
    return hosts[0]->rails->free_count == hosts[0]->rails->send_count;
}

/* Host 1 does not poll, so this ends only if it has all its receive buffers. */
static void use_up_receives(struct cable *cable)
{
    for (int frame = 0; frame < hosts[1]->budget.rail_receives; frame++) {
        send_patiently(cable);
        AWAIT(has_all_send_buffers());
    }
}

SCENARIO(stalled_peers_starve_no_other)
{
    static struct cable stalled[CROWD], live;
    struct job *job = open_hosts(false);
    plug(&live, 2);
    for (struct cable *cable = stalled; cable < stalled + CROWD; cable++) {
        plug(cable, 1);
        if (cable == stalled)
            use_up_receives(cable);
        send_patiently(cable);
    }
    REQUIRE(hosts[0]->rails->free_count == 0);

    for (int frame = 0; frame < 10; frame++) {
        send_patiently(&live);
        AWAIT(has_delivered(&live, 2));
    }
    for (struct cable *cable = stalled; cable < stalled + CROWD; cable++)
        AWAIT(has_delivered(cable, 1));
    for (struct cable *cable = stalled; cable < stalled + CROWD; cable++)
        unplug(cable);
    unplug(&live);
    close_hosts(job);
}

static bool has_one_path(int host)
{
    fab_verbs_tend(hosts[host]);
    return hosts[host]->rails->path_count == 1;
}

/* The path that stays keeps the rails from being opened afresh. */
static void close_busy_paths(bool soft)
{
    struct cable lasting, brief;
    struct job *job = open_hosts(soft);
    plug(&lasting, 1);
    size_t spent = hosts[0]->budget.spent_bytes;
    for (int round = 0; round < CROWD; round++) {
        plug(&brief, 1);
        for (int frame = 0; frame < round % 8; frame++)
            sends(&brief);
        unplug(&brief);
        fab_verbs_tend(hosts[round % 3 == 0]);
    }
    AWAIT(has_one_path(0));
    AWAIT(has_one_path(1));
    REQUIRE(hosts[0]->rails->queued == 0 && hosts[0]->budget.spent_bytes == spent);

    use_up_receives(&lasting);
    AWAIT(has_delivered(&lasting, 1));
    unplug(&lasting);
    close_hosts(job);
}

SCENARIO(closed_paths_give_back_every_buffer)
{
    close_busy_paths(false);
    close_busy_paths(true);
}
