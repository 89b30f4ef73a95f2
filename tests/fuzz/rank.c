/* A rank that makes a few calls, and all that it can hear meanwhile: greetings, frames, fragments
 * of flows, notices, and the words of aggregators and of rescues. */
#include "tests/fuzz/peers.h"

#include "runtime/engine/health/notice.h"
#include "runtime/offload/protocol.h"

#include <stdio.h>

enum setup { THREE_RANKS = 1, PLUGGED = 2, AGGREGATED = 4, REPRODUCIBLE = 8 };
enum call {
    NO_CALL,
    RECEIVE,
    SEND,
    ALLREDUCE,
    BROADCAST,
    ALLTOALL,
    ALLGATHERV,
    ALLTOALLV,
    CALL_KINDS
};

enum { CALLS = 3, RANKS_MAX = 3, TAG = 7 };

struct work {
    enum call call;
    size_t count;
    int32_t *data;
    fab_request *request;
    fab_envelope envelope;
};

static int ranks;

static int gather(const void *mine, void *all, size_t bytes, void *context)
{
    bool *has_cards = context;
    for (int rank = 0; rank < ranks; rank++) {
        void *block = memcpy((char *)all + rank * bytes, mine, bytes);
        if (*has_cards || rank == 0)
            continue;
        peers_move_card(block, rank);
        fuzz_alter(block, bytes);
    }
    *has_cards = true;
    return 0;
}

static fab_status share_with_nobody(void *data, size_t bytes, void *context)
{
    (void)data, (void)bytes, (void)context;
    return FAB_OK;
}

WRAPPER(fab_offload_open);
fab_status __wrap_fab_offload_open(struct fab_net *net, const struct fab_settings *settings,
                                   fab_offload_share_fn *share, void *context,
                                   struct fab_offload **opened)
{
    (void)share;
    return __real_fab_offload_open(net, settings, share_with_nobody, context, opened);
}

static fab_status join(unsigned setup, fab_comm **world)
{
    const char *settings[][2] = {
        {"TRANSPORT", "tcp"},
        {"TIMEOUT", "3"},
        {"WARN_AFTER", "1"},
        {"LOG", "none"},
        {"REPRODUCIBLE", setup & REPRODUCIBLE ? "1" : "0"},
        {"ALGO", setup & AGGREGATED ? "innetwork" : "doubling"},
        {"AGGREGATORS", setup & AGGREGATED ? "192.0.2.200" : ""},
        {"AGGREGATOR_KEY", "key"},
    };
    fab_config *config;
    bool has_cards = false;
    fuzz_require(fab_config_create(&config) == FAB_OK);
    for (size_t i = 0; i < FAB_LENGTH(settings); i++)
        fuzz_require(fab_config_set(config, settings[i][0], settings[i][1]) == FAB_OK);
    fuzz_require(fab_config_set_bootstrap(config, 0, ranks, gather, &has_cards) == FAB_OK);
    fab_status status = fab_init(config, world);
    fab_config_free(config);
    return status;
}

static fab_status start(fab_comm *world, struct work *work)
{
    fab_opts opts = FAB_OPTS_INIT;
    opts.request = &work->request;
    size_t count = work->count;
    const size_t counts[RANKS_MAX] = {count, count, count}, offsets[] = {0, count, 2 * count};
    int32_t *data = work->data;
    switch (work->call) {
    case RECEIVE:
        return fab_recv(world, data, count, FAB_I32, FAB_ANY_RANK, TAG, &work->envelope, &opts);
    case SEND:
        return fab_send(world, data, count, FAB_I32, 1, TAG, &opts);
    case ALLREDUCE:
        return fab_allreduce(world, data, data, count, FAB_I32, FAB_SUM, &opts);
    case BROADCAST:
        return fab_broadcast(world, data, count, FAB_I32, 1, &opts);
    case ALLTOALL:
        return fab_alltoall(world, data, data, count, FAB_I32, &opts);
    case ALLGATHERV:
        return fab_allgatherv(world, data, data, counts, offsets, FAB_I32, &opts);
    case ALLTOALLV:
        return fab_alltoallv(world, data, counts, offsets, data + RANKS_MAX * count, counts,
                             offsets, FAB_I32, &opts);
    default:
        return FAB_OK;
    }
}

/* Unlike fuzz_accepts() it takes any sentence, since a verdict's is the judge's. */
static bool succeeds(fab_status status)
{
    if (status != FAB_OK)
        fuzz_note("%s", fab_last_error());
    return status == FAB_OK;
}

static void run(fab_comm *world, struct work *works)
{
    bool failed = false;
    for (int i = 0; i < CALLS; i++)
        succeeds(start(world, &works[i]));
    for (int i = 0; i < CALLS; i++) {
        if (!works[i].request)
            continue;
        if (succeeds(fab_wait(&works[i].request)))
            fuzz_note("call %d has %d", i, works[i].data[0]);
        else
            failed = true;
    }
    fab_comm *survivors;
    if (failed && succeeds(fab_comm_shrink(world, &survivors)))
        fuzz_note("%d survive", fab_comm_size(survivors));
    succeeds(fab_finalize(world));
}

void fuzz_target(void)
{
    unsigned setup = fuzz_byte();
    struct work works[CALLS] = {0};
    int32_t *buffers[CALLS];
    for (int i = 0; i < CALLS; i++) {
        works[i].call = fuzz_byte() % CALL_KINDS;
        works[i].count = fuzz_short();
        size_t blocks = works[i].call >= ALLTOALL ? 2 * RANKS_MAX : 1;
        works[i].data = buffers[i] = calloc(fab_max(blocks * works[i].count, 1), sizeof(int32_t));
        fuzz_require(buffers[i]);
        buffers[i][0] = 21;
    }
    ranks = setup & THREE_RANKS ? RANKS_MAX : 2;
    peers_open(setup & PLUGGED, NULL);
    fab_comm *world;
    if (fuzz_accepts(join(setup, &world)))
        run(world, works);
    peers_close();
    for (int i = 0; i < CALLS; i++)
        free(buffers[i]);
}

/* ---- Samples ---- */

static void put_calls(unsigned setup, enum call first, enum call second, size_t count)
{
    fuzz_put_byte((int)setup);
    for (int i = 0; i < CALLS; i++) {
        fuzz_put_byte(i == 0 ? first : i == 1 ? second : NO_CALL);
        fuzz_put_short(count);
    }
}

static void begin(unsigned setup, enum call first, enum call second, size_t count)
{
    put_calls(setup, first, second, count);
    for (int rank = 1; rank < (setup & THREE_RANKS ? RANKS_MAX : 2); rank++)
        fuzz_put_no_change();
}

static const int32_t five = 5;

static const struct fab_header message = {.key = {FAB_WORLD_ID, 0, UINT32_MAX},
                                          .signature = {.count = sizeof five, .root = TAG},
                                          .bytes = sizeof five,
                                          .type = FAB_FRAGMENT_DATA,
                                          .flags = FAB_FRAGMENT_EAGER | FAB_FRAGMENT_TAGGED};

static void put_hello(int connection)
{
    peers_put_call();
    peers_put_greeting(connection, FAB_HELLO, 1);
}

static void put_handshake(void)
{
    put_hello(0);
    fuzz_put_no_change();
    peers_put_hearing(0);
    peers_put_greeting(0, FAB_CONFIRM, 1);
    fuzz_put_no_change();
}

static void expect_hang_up(const char *name)
{
    peers_put_hearing(0);
    fuzz_sample(name, "a hang-up\n");
}

static void greetings(void)
{
    begin(0, RECEIVE, NO_CALL, 1);
    put_hello(0);
    FUZZ_PUT_CHANGE(struct fab_greeting, proof, 1);
    expect_hang_up("a false proof");

    begin(0, RECEIVE, NO_CALL, 1);
    put_hello(0);
    FUZZ_PUT_CHANGE(struct fab_greeting, card.addresses.count, 200);
    expect_hang_up("a card with too many addresses");

    begin(0, RECEIVE, NO_CALL, 1);
    put_hello(0);
    FUZZ_PUT_CHANGE(struct fab_greeting, transport, FAB_TRANSPORT_SHM);
    expect_hang_up("a call for shared memory from another host");

    begin(0, RECEIVE, NO_CALL, 1);
    put_hello(0);
    FUZZ_PUT_CHANGE(struct fab_greeting, transport, 0);
    expect_hang_up("a call for a segment from another host");

    put_calls(0, SEND, NO_CALL, 1);
    FUZZ_PUT_CHANGE(struct fab_card, addresses.list[0].prefix, 255);
    fuzz_sample("a published card with a long prefix", "the addresses of rank 1 arrived damaged");
}

static void frames(void)
{
    begin(0, RECEIVE, RECEIVE, 1);
    put_handshake();
    peers_put_frame(
        0, (struct fab_frame){.number = 1, .flags = FAB_FRAME_NUMBERED, .header = message}, NULL);
    peers_put_frame(0, (struct fab_frame){.flags = FAB_FRAME_NUMBERED, .header = message}, &five);
    fuzz_sample("frames out of order", "call 0 has 5\ncall 1 has 0\n");

    begin(0, ALLREDUCE, ALLTOALL, 20000);
    peers_put_hearing(0);
    peers_put_greeting(0, FAB_WELCOME, 1);
    fuzz_put_no_change();
    peers_put_hearing(0);
    for (int i = 0; i < 12; i++)
        peers_put_echo(0);
    fuzz_sample("bulk through a mirror", "call 0 has 42\n");

    begin(0, BROADCAST, NO_CALL, 1);
    put_handshake();
    peers_put_hearing(0);
    peers_put_hang_up(0);
    peers_put_wait(500);
    fuzz_sample("a path that is closed", "rank 1 on peer was lost during broadcast #1");

    begin(0, RECEIVE, ALLREDUCE, 1);
    peers_put_greeting(0, FAB_WELCOME, 1);
    fuzz_put_no_change();
    peers_put_frame(0, (struct fab_frame){.number = FAB_BOND_WINDOW, .flags = FAB_FRAME_NUMBERED},
                    NULL);
    fuzz_sample("a frame beyond the window", "it sent a frame that makes no sense");

    begin(0, RECEIVE, NO_CALL, 1);
    put_handshake();
    peers_put_frame(0, (struct fab_frame){.header.bytes = FAB_TCP_PAYLOAD_MAX + 1}, NULL);
    for (int i = 0; i < 20; i++)
        peers_put_hearing(0); /* past the probe */
    fuzz_sample("a frame past its size", "a hang-up\n");
}

static void flows(void)
{
    begin(PLUGGED, SEND, RECEIVE, 40000);
    peers_put_reflection(1, FAB_FRAGMENT_ASK, FAB_FRAGMENT_ASK);
    peers_put_reflection(1, FAB_FRAGMENT_READY, FAB_FRAGMENT_READY);
    for (int i = 0; i < 3; i++)
        peers_put_reflection(1, FAB_FRAGMENT_DATA, FAB_FRAGMENT_DATA);
    fuzz_sample("a long message", "call 0 has 21\ncall 1 has 21\n");

    begin(PLUGGED, RECEIVE, NO_CALL, 1);
    peers_put_fragment(
        1, (struct fab_header){.signature.count = INT64_MAX, .type = FAB_FRAGMENT_CREDIT}, NULL);
    peers_put_fragment(1, message, &five);
    fuzz_sample("credit that overflows", "call 0 has 5\n");

    struct fab_header unknown = message;
    unknown.type = FAB_FRAGMENT_OFFLOAD - 1;
    begin(PLUGGED, RECEIVE, NO_CALL, 1);
    peers_put_fragment(1, unknown, NULL);
    peers_put_fragment(1, message, &five);
    fuzz_sample("a fragment of no known type", "call 0 has 5\n");
}

static void put_notice(enum fab_notice_kind kind, uint64_t subject, const void *body, size_t bytes)
{
    peers_put_fragment(1,
                       (struct fab_header){.key = {subject, 1, kind},
                                           .bytes = (uint32_t)bytes,
                                           .type = FAB_FRAGMENT_NOTICE},
                       body);
}

static void notices(void)
{
    struct fab_cause cause = {
        .status = FAB_ERR_PEER, .blame = FAB_BLAME_LOST, .culprit = 2, .sentence = "so it is said"};
    begin(PLUGGED | THREE_RANKS, ALLREDUCE, NO_CALL, 1);
    put_notice(FAB_NOTICE_VERDICT, FAB_WORLD_ID, &cause, sizeof cause);
    for (int i = 0; i < 16; i++) {
        peers_put_wait(200);
        peers_put_reflection(1, FAB_FRAGMENT_NOTICE, FAB_FRAGMENT_NOTICE);
    }
    fuzz_sample("a verdict", "so it is said\n");

    begin(PLUGGED | THREE_RANKS, ALLREDUCE, RECEIVE, 1);
    for (int i = 0; i < 16; i++) {
        peers_put_wait(300);
        peers_put_reflection(1 + i % 2, FAB_FRAGMENT_NOTICE, FAB_FRAGMENT_NOTICE);
    }
    fuzz_sample("a wait in vain", "timed out after waiting 3 s");

    for (enum call call = ALLGATHERV; call <= ALLTOALLV; call++) {
        struct fab_signature other = {.count = 9,
                                      .collective =
                                          call == ALLGATHERV ? FAB_ALLGATHER : FAB_ALLTOALL,
                                      .dtype = FAB_I32,
                                      .uneven = true};
        begin(PLUGGED | THREE_RANKS, call, NO_CALL, 1);
        for (int rank = 1; rank < RANKS_MAX; rank++)
            peers_put_fragment(
                rank, (struct fab_header){.key = {FAB_WORLD_ID, 1, 0}, .signature = other}, NULL);
        for (int i = 0; i < 16; i++)
            peers_put_reflection(1 + i / 4 % 2, FAB_FRAGMENT_NOTICE, FAB_FRAGMENT_NOTICE);
        fuzz_sample(call == ALLGATHERV ? "other shared counts" : "other private counts",
                    "in call #1, ");
    }

    /* Each of these was read as if it were whole, and its numbers served as indexes. */
    static const size_t lengths[] = {
        0, 4, 8, 12, 32, sizeof(struct fab_finding), sizeof cause, FAB_NOTICE_BYTES_MAX};
    static char ones[sizeof cause];
    memset(ones, 0x7f, sizeof ones);
    for (int kind = 0; kind <= FAB_NOTICE_KINDS; kind++) {
        char name[64];
        begin(PLUGGED, RECEIVE, NO_CALL, 1);
        for (size_t i = 0; i < FAB_LENGTH(lengths); i++)
            put_notice(kind, i % 2 ? 1000 : FAB_WORLD_ID, lengths[i] <= sizeof ones ? ones : NULL,
                       lengths[i]);
        peers_put_fragment(1, message, &five);
        snprintf(name, sizeof name, "damaged notices of kind %d", kind);
        fuzz_sample(name, "call 0 has 5\n");
    }
}

static void put_aggregator(int peer)
{
    peers_put_fragment(peer, fab_offload_header(FAB_DOWN_PROFILE, 0, 0, sizeof(struct fab_profile)),
                       NULL);
}

static void aggregators(void)
{
    begin(PLUGGED | AGGREGATED, ALLREDUCE, NO_CALL, 8);
    put_aggregator(2);
    peers_put_reflection(2, FAB_UP_WANT, FAB_DOWN_GO);
    peers_put_reflection(2, FAB_UP_PIECE, FAB_DOWN_RESULT);
    fuzz_sample("a result from an aggregator", "call 0 has 21\n");

    begin(PLUGGED | AGGREGATED, ALLREDUCE, NO_CALL, 8);
    put_aggregator(2);
    peers_put_reflection(2, FAB_UP_WANT, FAB_DOWN_DISMISSED);
    peers_put_reflection(1, FAB_RESCUE_HAVE, FAB_RESCUE_REPORT);
    peers_put_reflection(1, FAB_FRAGMENT_DATA, FAB_FRAGMENT_DATA);
    fuzz_sample("a rescue", "call 0 has 42\n");

    begin(AGGREGATED, ALLREDUCE, NO_CALL, 8);
    peers_put_greeting(0, FAB_BUSY, FAB_AGGREGATOR);
    fuzz_put_no_change();
    peers_put_hearing(1);
    fuzz_sample("a knock that an aggregator answers", "a greeting of kind 1\n");
}

void fuzz_samples(void)
{
    greetings();
    frames();
    flows();
    notices();
    aggregators();
}
