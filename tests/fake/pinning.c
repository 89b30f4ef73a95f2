/* What one rank of a large job pins. It opens a path for every peer and as many more as it may,
 * all to itself. The fake sizes queues as mlx5 does. */
#include "runtime/link/verbs/verbs.h"
#include "tests/fake/job.h"

enum { RANKS = 1024, PATHS = RANKS - 1 + FAB_EXTRA_PATHS_MAX };

static void on_arrival(struct fab_path_sink *sink, const struct fab_frame *frame,
                       const void *payload)
{
    (void)sink;
    (void)frame;
    (void)payload;
}

static void on_failure(struct fab_path_sink *sink)
{
    (void)sink;
    FAIL("%s", fab_last_error());
}

static bool sends(struct fab_verbs *verbs, struct fab_path *path)
{
    static char payload[FAB_VERBS_PAYLOAD_MAX];
    struct fab_frame frame = {.header.bytes = sizeof payload};
    struct iovec piece = {payload, sizeof payload};
    while (fab_verbs_hub(verbs)->poll(fab_verbs_hub(verbs)))
        ;
    return path->send(path, &(struct fab_parcel){&frame, &piece, .piece_count = 1});
}

/* Returns how many paths it got. */
static int open_all(int rails, bool shared_receives)
{
    static struct fab_path_sink sink = {on_arrival, on_failure};
    static struct fab_path *paths[PATHS];
    struct job *job = job_create(1, ROCE, rails);
    struct fake_host *host = job->fabric->hosts;
    for (int rail = 0; rail < rails; rail++)
        host->devices[rail].facts.max_srq = shared_receives;
    fake_enter(host);

    struct fab_settings settings;
    struct fab_verbs *verbs;
    struct fab_port_addresses ports;
    struct fab_verbs_endpoint endpoint;
    int count = 0;
    REQUIRE_OK(fab_settings_load(&settings));
    REQUIRE_OK(fab_verbs_open(&settings, RANKS, &verbs, &ports));
    for (; count < PATHS &&
           fab_verbs_path_open(verbs, count % rails, &sink, &paths[count], &endpoint) == FAB_OK;
         count++) {
        REQUIRE_OK(fab_verbs_path_connect(paths[count], &endpoint, 0));
        AWAIT(sends(verbs, paths[count]));
    }
    printf("# %d rails, %s SRQ: %d paths pin %.1f MiB\n", rails, shared_receives ? "with" : "no",
           count, (double)host->most_pinned / FAB_MIB);
    REQUIRE(host->most_pinned < 32 * FAB_MIB);
    for (int i = 0; i < count; i++)
        paths[i]->close(paths[i]);
    fab_verbs_close(verbs);
    job_close(job);
    return count;
}

SCENARIO(a_rank_of_1024_pins_under_32_mib)
{
    for (int rails = 1; rails <= FAB_PORTS_MAX; rails *= 2)
        REQUIRE(open_all(rails, true) == PATHS);
}

SCENARIO(without_a_shared_queue_paths_are_refused_before_32_mib)
{
    REQUIRE_WITHIN(open_all(2, false), 128, PATHS - 1);
    REQUIRE_WORDS(fab_last_error(), "no shared receive queue");
}
