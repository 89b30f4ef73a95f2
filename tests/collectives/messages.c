/* Send and receive. Every rank sends to the next, so one rank sends to itself. */
#include "tests/collectives/scenario.h"

#include <stdlib.h>
#include <string.h>

static int next_rank(void)
{
    return (rank + 1) % size;
}

static int previous_rank(void)
{
    return (rank + size - 1) % size;
}

struct message {
    fab_request *request;
    uint8_t *bytes;
};

static struct message start_send(fab_comm *comm, size_t bytes, int mark, int to, int tag)
{
    struct message message = {NULL, memset(allocate(bytes, 1), mark, bytes)};
    fab_opts opts = non_blocking(&message.request);
    SUCCEEDS(fab_send(comm, message.bytes, bytes, FAB_U8, to, tag, &opts));
    return message;
}

static void finish(struct message *messages, int count)
{
    for (int i = 0; i < count; i++) {
        SUCCEEDS(fab_wait(&messages[i].request));
        free(messages[i].bytes);
    }
}

static void check_marked(const uint8_t *bytes, size_t count, int mark)
{
    CHECK(count == 0 || (bytes[0] == (uint8_t)mark && repeats(bytes, 1, count)));
    CHECK(bytes[count] == 0);
}

/* The buffer has room to spare. */
static fab_envelope expect_message(fab_comm *comm, size_t bytes, int mark, int from, int tag)
{
    fab_envelope envelope;
    uint8_t *buffer = allocate(bytes + 9, 1);
    SUCCEEDS(fab_recv(comm, buffer, bytes + 9, FAB_U8, from, tag, &envelope, NULL));
    CHECK(envelope.bytes == bytes);
    CHECK(from == FAB_ANY_RANK || envelope.rank == from);
    CHECK(tag == FAB_ANY_TAG || envelope.tag == tag);
    check_marked(buffer, bytes, mark);
    free(buffer);
    return envelope;
}

static size_t length_of(int index)
{
    static const size_t lengths[] = {3 * MIB, 1, 0, 70000, 40, 5000};
    return lengths[index % LENGTH(lengths)];
}

static void short_messages_do_not_overtake_long_ones(void)
{
    struct message sent[24];
    for (int i = 0; i < (int)LENGTH(sent); i++)
        sent[i] = start_send(world, length_of(i), i + 1, next_rank(), 7);
    for (int i = 0; i < (int)LENGTH(sent); i++)
        expect_message(world, length_of(i), i + 1, previous_rank(), i % 5 ? 7 : FAB_ANY_TAG);
    finish(sent, LENGTH(sent));
}

static void tags_and_communicators_keep_messages_apart(void)
{
    enum { COUNT = 12 };
    fab_comm *comms[2] = {world};
    struct message sent[COUNT];
    SUCCEEDS(fab_comm_dup(world, &comms[1]));
    for (int i = 0; i < COUNT; i++)
        sent[i] = start_send(comms[i % 2], length_of(i), i + 1, next_rank(), INT32_MAX - i / 2);
    SUCCEEDS(fab_barrier(world, NULL));
    for (int i = COUNT - 1; i >= 0; i--)
        expect_message(comms[i % 2], length_of(i), i + 1, previous_rank(), INT32_MAX - i / 2);
    finish(sent, COUNT);
}

static void wildcards_match_every_sender_in_order(void)
{
    enum { EACH = 50 };
    struct message sent[EACH];
    int *received = allocate(size, sizeof *received);
    for (int i = 0; i < EACH; i++)
        sent[i] = start_send(world, 30000, 9, 0, rank * EACH + i);
    for (int i = 0; i < EACH * size && rank == 0; i++) {
        fab_envelope envelope = expect_message(world, 30000, 9, FAB_ANY_RANK, FAB_ANY_TAG);
        CHECK(envelope.rank >= 0 && envelope.rank < size);
        CHECK(envelope.tag == envelope.rank * EACH + received[envelope.rank]);
        received[envelope.rank]++;
    }
    finish(sent, EACH);
    free(received);
    SUCCEEDS(fab_barrier(world, NULL));
}

static void truncation_is_reported_and_harmless(void)
{
    static const size_t cuts[][2] = {{100, 10}, {100, 0}, {3 * MIB, 10}, {3 * MIB, MIB + 1}};
    for (size_t i = 0; i < LENGTH(cuts); i++) {
        size_t bytes = cuts[i][0], room = cuts[i][1];
        struct message sent[] = {start_send(world, bytes, 5, next_rank(), 1),
                                 start_send(world, 8, 6, next_rank(), 1)};
        fab_envelope envelope;
        uint8_t *buffer = allocate(bytes, 1);
        FAILS(fab_recv(world, buffer, room, FAB_U8, previous_rank(), 1, &envelope, NULL),
              FAB_ERR_TRUNCATED, bytes == 100 ? "100" : "3145728");
        CHECK(envelope.bytes == bytes && envelope.rank == previous_rank());
        check_marked(buffer, room, 5);
        free(buffer);
        expect_message(world, 8, 6, previous_rank(), 1);
        finish(sent, LENGTH(sent));
    }
}

/* First the receives wait for the sends, then the sends for the receives. */
static void thousands_of_messages(void)
{
    enum { COUNT = 4000 };
    static struct message sent[COUNT];
    static fab_request *receives[COUNT];
    static uint8_t marks[COUNT];
    for (int i = 0; i < COUNT; i++) {
        fab_opts opts = non_blocking(&receives[i]);
        SUCCEEDS(fab_recv(world, &marks[i], 1, FAB_U8, previous_rank(), 0, NULL, &opts));
    }
    SUCCEEDS(fab_barrier(world, NULL));
    for (int i = 0; i < COUNT; i++)
        SUCCEEDS(fab_send(world, &(uint8_t){i}, 1, FAB_U8, next_rank(), 0, NULL));
    for (int i = 0; i < COUNT; i++) {
        SUCCEEDS(fab_wait(&receives[i]));
        CHECK(marks[i] == (uint8_t)i);
    }

    for (int i = 0; i < COUNT; i++)
        sent[i] = start_send(world, 2000, i, next_rank(), i);
    SUCCEEDS(fab_barrier(world, NULL));
    for (int i = COUNT - 1; i >= 0; i--)
        expect_message(world, 2000, i, previous_rank(), i);
    finish(sent, COUNT);
}

static void probes_see_and_claim_messages(void)
{
    fab_envelope seen;
    fab_claim *claim;
    bool found = true;
    SUCCEEDS(fab_try_probe(world, FAB_ANY_RANK, FAB_ANY_TAG, &seen, NULL, &found));
    CHECK(!found);
    SUCCEEDS(fab_barrier(world, NULL));

    for (int i = 0; i < 6; i++) {
        size_t bytes = length_of(i);
        struct message sent[] = {start_send(world, bytes, 1, next_rank(), i),
                                 start_send(world, 7, 2, next_rank(), i)};
        SUCCEEDS(fab_probe(world, FAB_ANY_RANK, FAB_ANY_TAG, &seen, NULL, NULL));
        CHECK(seen.rank == previous_rank() && seen.tag == i && seen.bytes == bytes);
        SUCCEEDS(fab_try_probe(world, seen.rank, i, &seen, &claim, &found));
        CHECK(found && seen.bytes == bytes);
        expect_message(world, 7, 2, previous_rank(), i);

        uint8_t *buffer = allocate(bytes + 1, 1);
        SUCCEEDS(fab_recv_claimed(world, buffer, bytes, FAB_U8, claim, NULL, NULL));
        check_marked(buffer, bytes, 1);
        FAILS(fab_recv_claimed(world, buffer, bytes, FAB_U8, claim, NULL, NULL), FAB_ERR_ARGUMENT,
              "was taken");
        free(buffer);
        finish(sent, LENGTH(sent));
    }
}

static void synchronous_sends_wait_for_their_receives(void)
{
    for (size_t bytes = 0; bytes < 2; bytes++) {
        fab_request *send;
        fab_opts opts = non_blocking(&send);
        opts.flags = FAB_SYNCHRONOUS;
        SUCCEEDS(fab_send(world, "\3", bytes, FAB_U8, next_rank(), 0, &opts));
        SUCCEEDS(fab_probe(world, previous_rank(), 0, NULL, NULL, NULL));
        SUCCEEDS(fab_barrier(world, NULL));
        CHECK(!fab_request_done(send));
        SUCCEEDS(fab_barrier(world, NULL));
        expect_message(world, bytes, 3, previous_rank(), 0);
        while (!fab_request_done(send))
            SUCCEEDS(fab_progress(world));
        SUCCEEDS(fab_wait(&send));
    }
}

static void only_unmatched_receives_are_cancelled(void)
{
    fab_request *receives[3] = {NULL};
    uint8_t marks[3] = {0};
    size_t index;
    for (int i = 1; i < 3; i++) {
        fab_opts opts = non_blocking(&receives[i]);
        SUCCEEDS(fab_recv(world, &marks[i], 1, FAB_U8, previous_rank(), i, NULL, &opts));
    }
    SUCCEEDS(fab_send(world, "\2", 1, FAB_U8, next_rank(), 2, NULL));
    SUCCEEDS(fab_wait_any(receives, 3, &index));
    CHECK(index == 2 && marks[2] == 2);
    for (int i = 0; i < 3; i++)
        SUCCEEDS(fab_cancel(receives[i]));
    SUCCEEDS(fab_wait(&receives[2]));
    FAILS(fab_wait(&receives[1]), FAB_ERR_CANCELLED, "cancelled");
    SUCCEEDS(fab_wait_any(receives, 3, &index));
    CHECK(index == 3);

    SUCCEEDS(fab_barrier(world, NULL));
    SUCCEEDS(fab_send(world, "\1", 1, FAB_U8, next_rank(), 1, NULL));
    expect_message(world, 1, 1, previous_rank(), 1);
    CHECK(marks[1] == 0);
}

const struct scenario message_scenarios[] = {
    SCENARIO(probes_see_and_claim_messages),
    SCENARIO(synchronous_sends_wait_for_their_receives),
    SCENARIO(only_unmatched_receives_are_cancelled),
    SCENARIO(short_messages_do_not_overtake_long_ones),
    SCENARIO(tags_and_communicators_keep_messages_apart),
    SCENARIO(wildcards_match_every_sender_in_order),
    SCENARIO(truncation_is_reported_and_harmless),
    SCENARIO(thousands_of_messages),
    {0},
};
