/* 8-byte messages between two hosts of the fake device, for verbs-cost.sh to count. The ranks take
 * turns, so neither ever waits inside the library, and the counts do not depend on timing. */
#include "runtime/engine/comm.h"
#include "runtime/net/peer.h"
#include "tests/fake/job.h"

/* Several periods of all that is done only now and then: signals, answers and credit. */
enum { MESSAGES = 8192, WARM_UP = 256 };

/* Callgrind counts within each function that is so marked, and knows it by its name. */
#define COUNTED __attribute__((noinline, used, visibility("default")))

struct end {
    fab_comm *world;
    int other;
    uint64_t word; /* the last that it sent or got */
    struct fab_link *link;
    struct fab_sink sink;
};

typedef void move_fn(struct end *end);
move_fn counted_send, counted_receive, counted_link_send, counted_link_poll, counted_allreduce;

COUNTED void counted_send(struct end *end)
{
    REQUIRE_OK(fab_send(end->world, &end->word, 1, FAB_U64, end->other, 0, NULL));
}

COUNTED void counted_receive(struct end *end)
{
    REQUIRE_OK(fab_recv(end->world, &end->word, 1, FAB_U64, end->other, 0, NULL, NULL));
}

COUNTED void counted_allreduce(struct end *end)
{
    float own[2] = {1, 2}, sums[2];
    REQUIRE_OK(fab_allreduce(end->world, own, sums, 2, FAB_F32, FAB_SUM, NULL));
    REQUIRE(sums[1] == 4);
}

COUNTED void counted_link_send(struct end *end)
{
    static const struct fab_header header = {.bytes = sizeof end->word};
    while (!end->link->send(end->link, &header, &(struct iovec){&end->word, sizeof end->word}, 1))
        fab_net_poll(&end->world->engine->net);
}

/* All that a rank's turn of polling does: its hubs, and the bonds' answers. */
COUNTED void counted_link_poll(struct end *end)
{
    fab_net_poll(&end->world->engine->net);
}

static void take_word(struct fab_sink *sink, const struct fab_header *header, const void *payload)
{
    (void)header;
    memcpy(&fab_container_of(sink, struct end, sink)->word, payload, sizeof(uint64_t));
}

/* The connection is made, and the allocator's caches are filled, before anything is counted. */
static struct end warm_end(struct rank *rank)
{
    struct end end = {rank->world, .other = 1 - rank->index};
    for (int i = 0; i < WARM_UP; i++) {
        if (i % 2 == rank->index)
            REQUIRE_OK(fab_send(end.world, &end.word, 1, FAB_U64, end.other, 0, NULL));
        else
            REQUIRE_OK(fab_recv(end.world, &end.word, 1, FAB_U64, end.other, 0, NULL, NULL));
    }
    meet(rank);
    return end;
}

static void through_api(struct rank *rank)
{
    struct end end = warm_end(rank);
    for (uint64_t message = 1; message <= MESSAGES; message++) {
        bool sends = (int)(message % 2) == rank->index;
        if (sends) {
            end.word = message;
            counted_send(&end);
        }
        meet(rank);
        if (!sends)
            counted_receive(&end);
        REQUIRE(end.word == message);
    }
}

/* Only the later rank's call is counted. It too sends one message and receives one. */
static void through_allreduce(struct rank *rank)
{
    struct end end = warm_end(rank);
    float own[2] = {1, 2}, sums[2];
    fab_request *request;
    fab_opts opts = FAB_OPTS_INIT;
    opts.request = &request;
    for (int call = 0; call < MESSAGES; call++) {
        if (rank->index == 0)
            REQUIRE_OK(fab_allreduce(end.world, own, sums, 2, FAB_F32, FAB_SUM, &opts));
        meet(rank);
        if (rank->index == 1)
            counted_allreduce(&end);
        meet(rank);
        if (rank->index == 0)
            REQUIRE_OK(fab_wait(&request));
    }
}

/* Each answer rides on the next message back. With `one_way` there is none, so it needs a frame of
 * its own, for which the sender polls when its link is full, as fab_send() does. */
static void through_link(struct rank *rank, bool one_way)
{
    struct end end = warm_end(rank);
    struct fab_net *net = &end.world->engine->net;
    fab_lock(&net->lock);
    end.link = net->peers[end.other]->link;
    REQUIRE(end.link->transport == FAB_TRANSPORT_VERBS);
    struct fab_sink *owner = end.link->sink;
    end.sink = (struct fab_sink){take_word, owner->lose};
    end.link->sink = &end.sink;

    for (uint64_t message = 1; message <= MESSAGES; message++) {
        bool sends = (one_way ? 0 : (int)(message % 2)) == rank->index;
        if (sends) {
            end.word = message;
            counted_link_send(&end);
        }
        meet(rank);
        while (end.word != message)
            counted_link_poll(&end);
        if (one_way)
            meet(rank);
    }
    meet(rank);
    end.link->sink = owner;
    fab_unlock(&net->lock);
}

static void to_and_fro(struct rank *rank)
{
    through_link(rank, false);
}

static void one_way(struct rank *rank)
{
    through_link(rank, true);
}

/* With no tick of the service thread, whose polling would take uncounted work from the ranks. */
static void run(void (*body)(struct rank *rank))
{
    job_finish(job_create(2, ROCE, 1), "path_timeout=3600", body);
    printf("# messages %d\n", MESSAGES);
}

SCENARIO(link_to_and_fro)
{
    run(to_and_fro);
}

SCENARIO(link_one_way)
{
    run(one_way);
}

SCENARIO(api_to_and_fro)
{
    run(through_api);
}

SCENARIO(api_allreduce)
{
    run(through_allreduce);
}
