/* fabagg: what it hears from guests and from parents, and what `fabagg status` hears from it. */
#include "tests/fuzz/peers.h"

#include "runtime/offload/protocol.h"
#include "tools/agg/server.h"
#include "tools/agg/status.h"
#include "tools/common/json.h"

#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>

enum { ASKING = 0xff, SLOTS_MAX = 12, STREAM = 9 };

static int signals;

WRAPPER(signalfd);
WRAPPER(sigprocmask);
WRAPPER(tool_json_print);

int __wrap_signalfd(int fd, const sigset_t *set, int flags)
{
    (void)fd, (void)set, (void)flags;
    return signals = eventfd(0, EFD_CLOEXEC);
}

int __wrap_sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    return fuzz_running ? 0 : __real_sigprocmask(how, set, old);
}

void __wrap_tool_json_print(json_t *value)
{
    char *text = json_dumps(value, 0);
    fuzz_require(text);
    fuzz_note("%s", text);
    free(text);
    json_decref(value);
}

static void stop(void)
{
    eventfd_write(signals, 1);
}

void fuzz_target(void)
{
    static struct agg_options options = {.json = true};
    uint8_t slots = fuzz_byte();
    if (options.slots == 0)
        fuzz_require(fab_settings_load(&options.settings) == FAB_OK);
    options.settings.transports = FAB_TRANSPORT_TCP;
    options.slots = fab_max(slots % (SLOTS_MAX + 1), 2);
    fab_log_configure(FAB_LOG_NONE, -1);
    peers_open(false, slots == ASKING ? NULL : stop);
    if (slots == ASKING)
        fuzz_accepts(agg_status(&options, "192.0.2.200"));
    else
        fuzz_require(agg_serve(&options) == FAB_OK);
    peers_close();
}

/* ---- Samples ---- */

static void put(int peer, enum fab_offload_type type, uint32_t piece)
{
    peers_put_fragment(peer, fab_offload_header(type, STREAM, piece, 0), NULL);
}

static void put_join(int peer, uint64_t job, struct fab_join join)
{
    struct fab_header introduction =
        fab_offload_header(FAB_UP_INTRODUCE, 0, 0, sizeof(struct fab_introduction));
    peers_put_fragment(peer, introduction, &(struct fab_introduction){.token = {job}, .ranks = 4});
    peers_put_fragment(peer, fab_offload_header(FAB_UP_JOIN, STREAM, 0, sizeof join), &join);
}

/* The two children are `first` and the next peer. */
static void put_stream(int first, uint64_t job, int levels)
{
    for (int child = 0; child < 2; child++)
        put_join(first + child, job,
                 (struct fab_join){.ranks = 4, .child = child, .children = 2, .levels = levels});
    put(first, FAB_UP_WANT, 0);
    put(first + 1, FAB_UP_WANT, 0);
}

static void put_piece(int peer, uint32_t piece, enum fab_collective collective, fab_dtype dtype,
                      size_t bytes)
{
    struct fab_header header = fab_offload_header(FAB_UP_PIECE, STREAM, piece, bytes);
    header.signature =
        (struct fab_signature){.collective = collective, .dtype = dtype, .op = FAB_AVG};
    peers_put_fragment(peer, header, NULL);
}

static void expect_word(const char *name, int peer, enum fab_offload_type type, uint32_t piece,
                        size_t bytes)
{
    char expected[64];
    snprintf(expected, sizeof expected, "to %d: type %d, slice %u, %zu bytes\n", peer, type, piece,
             bytes);
    fuzz_sample(name, expected);
}

static void streams(void)
{
    fuzz_put_byte(SLOTS_MAX);
    put_stream(1, 1, 1);
    put_piece(1, 0, FAB_ALLREDUCE, FAB_F32, 64);
    put_piece(1, 1, FAB_BROADCAST, FAB_U8, 5);
    put_piece(2, 0, FAB_ALLREDUCE, FAB_F32, 64);
    put_piece(2, 1, FAB_BROADCAST, FAB_U8, 0);
    put(1, FAB_UP_QUERY, 0);
    put(1, FAB_UP_PING, 0);
    put(1, FAB_UP_LEAVE, 0);
    put(2, FAB_UP_LEAVE, 0);
    expect_word("two children", 2, FAB_DOWN_RESULT, 1, 5);

    fuzz_put_byte(4);
    put_stream(1, 1, 2);
    put_stream(3, 2, 1);
    peers_put_plug(2);
    for (uint32_t piece = 0; piece < 3; piece++) {
        put_piece(1, piece, FAB_ALLREDUCE, FAB_BF16, 6);
        put_piece(2, piece, FAB_ALLREDUCE, FAB_BF16, 6);
        put_piece(3, piece, FAB_ALLREDUCE, FAB_I64, 8);
    }
    peers_put_wait(2500);
    expect_word("two jobs and too few slots", 1, FAB_DOWN_HOLD, 2, 0);

    fuzz_put_byte(SLOTS_MAX);
    for (int child = 0; child < 2; child++)
        put_join(1 + 2 * child, 1,
                 (struct fab_join){
                     .ranks = 4, .child = child, .children = 2, .levels = 2, .parent_children = 2});
    put(1, FAB_UP_WANT, 0);
    put(3, FAB_UP_WANT, 0);
    put(2, FAB_DOWN_GO, 0);
    put_piece(1, 0, FAB_ALLREDUCE, FAB_F16, 8);
    put_piece(3, 0, FAB_ALLREDUCE, FAB_F16, 8);
    peers_put_fragment(2, fab_offload_header(FAB_DOWN_RESULT, STREAM, 0, 8), NULL);
    put(2, FAB_DOWN_HOLD, 1);
    put(2, FAB_DOWN_DISMISSED, 0);
    expect_word("a leaf and its parent", 3, FAB_DOWN_RESULT, 0, 8);
}

/* A guest that is dropped takes its stream with it, which the other is told. */
static void expect_drop(const char *name)
{
    char expected[64];
    peers_put_wait(100);
    peers_put_wait(100);
    snprintf(expected, sizeof expected, "to 2: type %d,", FAB_DOWN_DISMISSED);
    fuzz_sample(name, expected);
}

static void limits(void)
{
    fuzz_put_byte(SLOTS_MAX);
    put_stream(1, 1, 1);
    put_piece(1, 0, FAB_ALLREDUCE, FAB_U8, FAB_PIECE_BYTES + 1);
    expect_drop("a piece past its size");

    fuzz_put_byte(SLOTS_MAX);
    put_stream(1, 1, 1);
    for (uint32_t piece = 0; piece <= FAB_STREAM_WINDOW_MAX; piece++)
        put_piece(1, piece, FAB_BARRIER, FAB_U8, 0);
    expect_drop("a piece beyond the window");

    fuzz_put_byte(SLOTS_MAX);
    put_stream(1, 1, 1);
    struct fab_join crowd = {.ranks = FAB_RANKS_MAX, .children = FAB_AGGREGATE_MEMBERS_MAX + 1};
    peers_put_fragment(1, fab_offload_header(FAB_UP_JOIN, STREAM + 1, 0, sizeof crowd), &crowd);
    expect_drop("a stream of too many children");
}

void fuzz_samples(void)
{
    streams();
    limits();

    fuzz_put_byte(SLOTS_MAX);
    peers_put_call();
    peers_put_greeting(0, FAB_HELLO, FAB_GUEST);
    fuzz_put_no_change();
    peers_put_hearing(0);
    peers_put_greeting(0, FAB_CONFIRM, FAB_GUEST);
    fuzz_put_no_change();
    peers_put_frame(0, (struct fab_frame){.flags = FAB_FRAME_NUMBERED, .header.type = FAB_UP_QUERY},
                    NULL);
    peers_put_echo(0);
    fuzz_sample("a guest's handshake", "a greeting of kind 3\n");

    struct {
        struct fab_aggregator_figures totals;
        struct fab_job_figures job;
    } report = {.job.name = "train \xff"};
    fuzz_put_byte(ASKING);
    peers_put_fragment(1, fab_offload_header(FAB_DOWN_FIGURES, 0, 0, sizeof report), &report);
    fuzz_sample("a report", "\"name\": \"train ");
}
