/* Speaks the protocol by hand to a fabagg on this host, as guests that hold its key.
 *
 *   usage: guest PORT SCENARIO */
#include "runtime/net/outsider.h"
#include "runtime/offload/tether.h"
#include "tests/collectives/check.h"

#include <stdlib.h>

#define PATIENCE (60 * FAB_SECOND)

enum { STREAM = 77, GUESTS_MAX = 32 };

struct guest {
    struct fab_tether tether;
    struct fab_list mailbox;
    bool has_mail;
};

static struct fab_net net;
static struct fab_aggregator_address address;
static struct guest guests[GUESTS_MAX];
static int guest_count;
static struct fab_list read_mail = {&read_mail, &read_mail};

static void hear(struct fab_peer *peer, const struct fab_header *header, const void *payload)
{
    struct guest *guest = peer->context;
    fab_fragment_keep(&guest->mailbox, peer, header, payload);
    guest->has_mail = true;
    fab_net_rouse(&net);
}

/* The next message must be of `type`. */
static const struct fab_fragment *expect(struct guest *guest, enum fab_offload_type type)
{
    SUCCEEDS(fab_tether_await(&guest->tether, &guest->has_mail, 8 * PATIENCE));
    struct fab_fragment *last = fab_container_of(guest->mailbox.next, struct fab_fragment, node);
    fab_list_remove(&last->node);
    fab_list_append(&read_mail, &last->node);
    guest->has_mail = !fab_list_empty(&guest->mailbox);
    if (last->header.type != type)
        FAIL("guest %d got message %d, not %d", (int)(guest - guests), last->header.type, type);
    return last;
}

static void say(struct guest *guest, enum fab_offload_type type, uint32_t piece)
{
    struct fab_header header = fab_offload_header(type, STREAM, piece, 0);
    fab_peer_post(guest->tether.peer, &header, NULL);
}

/* All that the guest has said is dealt with, and has brought no answer. */
static void expect_nothing(struct guest *guest)
{
    say(guest, FAB_UP_PING, 0);
    expect(guest, FAB_DOWN_PONG);
}

static void expect_drop(struct guest *guest)
{
    FAILS(fab_tether_await(&guest->tether, &guest->has_mail, 8 * PATIENCE), FAB_ERR_PEER,
          "was lost: .*(left|ended|dropped|given up)");
}

static struct guest *visit(uint64_t job)
{
    struct fab_introduction introduction = {{job, job}, 4, .name = "by\033hand"};
    CHECK(guest_count < GUESTS_MAX);
    struct guest *guest = &guests[guest_count++];
    guest->tether.address = address;
    fab_list_init(&guest->mailbox);
    SUCCEEDS(fab_tether_open(&guest->tether, &net, &introduction, guest));
    expect(guest, FAB_DOWN_PROFILE);
    return guest;
}

static void join_as(struct guest *guest, struct fab_join join)
{
    struct fab_header header = fab_offload_header(FAB_UP_JOIN, STREAM, 0, sizeof join);
    fab_peer_post(guest->tether.peer, &header, &join);
}

/* Returns the window. */
static uint64_t resume(struct guest **children, int count, uint32_t piece)
{
    uint64_t window = 0;
    for (int child = 0; child < count; child++)
        say(children[child], FAB_UP_WANT, piece);
    for (int child = 0; child < count; child++)
        window = expect(children[child], FAB_DOWN_GO)->header.signature.count;
    return window;
}

static uint64_t open_stream(uint64_t job, struct guest **children, int count)
{
    for (int child = 0; child < count; child++) {
        children[child] = visit(job);
        join_as(children[child], (struct fab_join){count, child, count, .levels = 1});
    }
    return resume(children, count, 0);
}

static struct fab_header piece_of(uint32_t number)
{
    struct fab_header header = fab_offload_header(FAB_UP_PIECE, STREAM, number, sizeof(float));
    header.signature = (struct fab_signature){1, 0, FAB_ALLREDUCE, FAB_F32, .op = FAB_SUM};
    return header;
}

static void send_value(struct guest *guest, uint32_t number, float value)
{
    struct fab_header header = piece_of(number);
    fab_peer_post(guest->tether.peer, &header, &value);
}

static void expect_sum(struct guest **children, int count, uint32_t number, float sum)
{
    for (int child = 0; child < count; child++) {
        const struct fab_fragment *result = expect(children[child], FAB_DOWN_RESULT);
        CHECK(result->header.key.slice == number && result->header.bytes == sizeof sum);
        CHECK(*(const float *)(const void *)result->payload == sum);
    }
}

static uint32_t slots_in_use(struct guest *guest)
{
    say(guest, FAB_UP_QUERY, 0);
    const struct fab_report *report = (const void *)expect(guest, FAB_DOWN_FIGURES)->payload;
    CHECK(strcmp(report->jobs->name, "by?hand") == 0);
    return report->totals.slots_used;
}

/* ---- Scenarios. All but the last need a pool of 16 slots and no other job. ---- */

/* (0 + 1) + (2 + 3) loses the 1, but the order of arrival would often keep it. */
static void order(void)
{
    static const float values[] = {0x1p24F, 1, 2, -0x1p24F};
    struct guest *children[4];
    open_stream(1, children, 4);
    for (uint32_t first = 0; first < 4; first++) {
        for (uint32_t turn = 0; turn < 4; turn++) {
            send_value(children[(first + turn) % 4], first, values[(first + turn) % 4]);
            if (turn < 3)
                expect_nothing(children[(first + turn) % 4]);
        }
        expect_sum(children, 4, first, 2);
    }
}

static void isolation(void)
{
    struct guest *ours[2], *theirs[2], *intruder = visit(3);
    open_stream(1, ours, 2);
    open_stream(2, theirs, 2);
    send_value(ours[0], 0, 1);
    send_value(theirs[1], 0, 20);
    send_value(intruder, 0, 300);
    say(intruder, FAB_UP_QUIT, 0);
    expect_nothing(intruder);
    send_value(ours[1], 0, 2);
    send_value(theirs[0], 0, 10);
    expect_sum(ours, 2, 0, 3);
    expect_sum(theirs, 2, 0, 30);
    expect_nothing(intruder);
}

/* A stalled stream loses its slots, and what it then sends again counts once. */
static void stall(void)
{
    struct guest *children[2];
    open_stream(1, children, 2);
    send_value(children[0], 0, 1);
    send_value(children[0], 1, 10);
    CHECK(expect(children[0], FAB_DOWN_HOLD)->header.key.slice == 0);
    CHECK(slots_in_use(children[0]) == 0);
    send_value(children[1], 0, 500); /* as if it had crossed the HOLD */
    expect(children[1], FAB_DOWN_HOLD);
    resume(children, 2, 0);
    send_value(children[0], 0, 1);
    send_value(children[1], 0, 2);
    expect_sum(children, 2, 0, 3);
}

/* A job that takes the whole pool gives way to a newcomer at once, and both get half. */
static void fairness(void)
{
    struct guest *greedy[2], *modest[2];
    CHECK(open_stream(1, greedy, 2) == 8);
    CHECK(open_stream(2, modest, 2) == 4);
    for (uint32_t piece = 0; piece < 16; piece++)
        send_value(greedy[0], piece, 1);
    CHECK(slots_in_use(greedy[0]) == 16);
    send_value(modest[0], 0, 1);
    send_value(modest[1], 0, 2);
    expect_sum(modest, 2, 0, 3);
    CHECK(slots_in_use(modest[0]) == 0);
    expect(greedy[0], FAB_DOWN_HOLD);
    expect(greedy[1], FAB_DOWN_HOLD);
    CHECK(resume(greedy, 2, 0) == 4);

    struct guest *late = visit(3);
    join_as(late, (struct fab_join){6, 0, 6, .levels = 1});
    const struct fab_fragment *refusal = expect(late, FAB_DOWN_DISMISSED);
    CHECK(memmem(refusal->payload, refusal->header.bytes, "is full", 7));
}

static void malformed(void)
{
    static const char payload[2 * FAB_PIECE_BYTES];
    struct fab_header pieces[10];
    for (size_t i = 0; i < LENGTH(pieces); i++)
        pieces[i] = piece_of(1);
    pieces[0].key.slice = 0; /* a duplicate */
    pieces[1].key.slice = 2;
    pieces[2].bytes = 3;
    pieces[3].bytes = sizeof payload;
    pieces[4].signature.dtype = 200;
    pieces[5].signature.op = 200;
    pieces[6].signature.collective = FAB_ALLTOALL;
    pieces[7].type = FAB_FRAGMENT_DATA;
    pieces[8].type = FAB_UP_JOIN;
    pieces[9].type = FAB_UP_INTRODUCE;
    for (size_t i = 0; i < LENGTH(pieces); i++) {
        struct guest *children[2];
        open_stream(100 + i, children, 2);
        send_value(children[1], 0, 1);
        send_value(children[0], 0, 1);
        expect_sum(children, 2, 0, 2);
        fab_peer_post(children[0]->tether.peer, &pieces[i], payload);
        expect_drop(children[0]);
        expect(children[1], FAB_DOWN_DISMISSED);
        expect_nothing(children[1]);
    }

    const struct fab_join joins[] = {{2, 2, 2, .levels = 1},
                                     {2, 0, 0, .levels = 1},
                                     {0, 0, 2, .levels = 1},
                                     {UINT32_MAX, 0, 2, .levels = 1}};
    for (size_t i = 0; i < LENGTH(joins); i++) {
        struct guest *guest = visit(200 + i);
        join_as(guest, joins[i]);
        expect_drop(guest);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"order", order},
                     {"isolation", isolation},
                     {"stall", stall},
                     {"fairness", fairness},
                     {"malformed", malformed}};
    static struct fab_settings settings;
    CHECK(argc == 3);
    SUCCEEDS(fab_settings_load(&settings));
    address = (struct fab_aggregator_address){fab_addresses_loopback().list->ip,
                                              (uint16_t)strtoul(argv[1], NULL, 10), 0, "loopback"};
    size_t index = 0;
    while (strcmp(scenarios[index].name, argv[2]) != 0)
        CHECK(++index < LENGTH(scenarios));

    SUCCEEDS(fab_net_open_alone(&net, &settings, 0, 0));
    fab_lock(&net.lock);
    fab_outsiders_accept(&net, settings.aggregator_key, hear, NULL);
    scenarios[index].run();
    net.outsiders.deliver = NULL;
    fab_unlock(&net.lock);
    fab_net_close(&net);
    return 0;
}
