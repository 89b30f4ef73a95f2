/* Calls whose results are checked. Sums are in place, so a fragment that lands twice shows. */
#include "tests/fake/job.h"

enum { WORD = sizeof(uint32_t), TRAIN = 6 };

static uint32_t start_of(const struct rank *rank, int owner)
{
    return (uint32_t)fab_hash(rank->round, owner);
}

static uint32_t step_of(int owner)
{
    return 0x9e3779b9U * (2 * owner + 1);
}

void fill(const struct rank *rank, int owner, uint32_t *buffer, size_t bytes)
{
    uint32_t value = start_of(rank, owner), step = step_of(owner);
    for (size_t i = 0; i < bytes / WORD; i++, value += step)
        buffer[i] = value;
}

static void require_series(const struct rank *rank, const uint32_t *buffer, size_t bytes,
                           uint32_t value, uint32_t step)
{
    for (size_t i = 0; i < bytes / WORD; i++, value += step)
        if (buffer[i] != value)
            FAIL("rank %d has %#x, not %#x, at byte %zu of %zu in round %u", rank->index, buffer[i],
                 value, i * WORD, bytes, rank->round);
}

void require_values(const struct rank *rank, int owner, const uint32_t *buffer, size_t bytes)
{
    require_series(rank, buffer, bytes, start_of(rank, owner), step_of(owner));
}

void require_sums(const struct rank *rank, const uint32_t *buffer, size_t bytes)
{
    uint32_t start = 0, step = 0;
    for (int owner = 0; owner < rank->job->size; owner++) {
        start += start_of(rank, owner);
        step += step_of(owner);
    }
    require_series(rank, buffer, bytes, start, step);
}

fab_status try_sum(struct rank *rank, uint32_t *buffer, size_t bytes)
{
    rank->round++;
    fill(rank, rank->index, buffer, bytes);
    fab_status status =
        fab_allreduce(rank->world, buffer, buffer, bytes / WORD, FAB_U32, FAB_SUM, NULL);
    if (status == FAB_OK)
        require_sums(rank, buffer, bytes);
    return status;
}

void sum(struct rank *rank, uint32_t *buffer, size_t bytes)
{
    REQUIRE_OK(try_sum(rank, buffer, bytes));
}

void gather_all(struct rank *rank, uint32_t *buffer, size_t bytes)
{
    size_t count = bytes / WORD / rank->job->size;
    uint32_t *mine = buffer + rank->index * count;
    rank->round++;
    fill(rank, rank->index, mine, count * WORD);
    REQUIRE_OK(fab_allgather(rank->world, mine, buffer, count, FAB_U32, NULL));
    for (int owner = 0; owner < rank->job->size; owner++)
        require_values(rank, owner, buffer + owner * count, count * WORD);
}

void swap_blocks(struct rank *rank, uint32_t *buffer, size_t bytes)
{
    int size = rank->job->size;
    size_t count = bytes / WORD / size / 2;
    uint32_t *received = buffer + size * count;
    rank->round++;
    for (int to = 0; to < size; to++)
        fill(rank, rank->index * size + to, buffer + to * count, count * WORD);
    REQUIRE_OK(fab_alltoall(rank->world, buffer, received, count, FAB_U32, NULL));
    for (int from = 0; from < size; from++)
        require_values(rank, from * size + rank->index, received + from * count, count * WORD);
}

/* Short and long ones take turns, so that a short one could overtake. */
static size_t car_bytes(int car, size_t bytes)
{
    return car % 2 ? bytes / WORD / TRAIN / 2 * WORD : WORD;
}

void pass_messages(struct rank *rank, uint32_t *buffer, size_t bytes)
{
    int size = rank->job->size, next = (rank->index + 1) % size;
    int previous = (rank->index + size - 1) % size;
    size_t room = bytes / WORD / TRAIN / 2;
    uint32_t *received = buffer + TRAIN * room;
    fab_request *sends[TRAIN];
    rank->round++;
    for (int car = 0; car < TRAIN; car++) {
        fab_opts opts = FAB_OPTS_INIT;
        opts.request = &sends[car];
        fill(rank, rank->index * TRAIN + car, buffer + car * room, car_bytes(car, bytes));
        REQUIRE_OK(fab_send(rank->world, buffer + car * room, car_bytes(car, bytes), FAB_U8, next,
                            (int)rank->round * TRAIN + car, &opts));
    }
    for (int car = 0; car < TRAIN; car++) {
        fab_envelope envelope;
        REQUIRE_OK(
            fab_recv(rank->world, received, room, FAB_U32, previous, FAB_ANY_TAG, &envelope, NULL));
        REQUIRE(envelope.tag == (int)rank->round * TRAIN + car);
        REQUIRE(envelope.bytes == car_bytes(car, bytes));
        require_values(rank, previous * TRAIN + car, received, envelope.bytes);
    }
    for (int car = 0; car < TRAIN; car++)
        REQUIRE_OK(fab_wait(&sends[car]));
}

void exercise(struct rank *rank)
{
    static const size_t sizes[] = {64, 200, 5000, 90000, BUFFER_BYTES - 12};
    for (size_t i = 0; i < 2 * FAB_LENGTH(sizes); i++) {
        uint32_t *buffer = i % 2 ? rank->registered : rank->plain;
        pass_messages(rank, buffer, sizes[i / 2]);
        swap_blocks(rank, buffer, sizes[i / 2]);
        gather_all(rank, buffer, sizes[i / 2]);
        sum(rank, buffer, sizes[i / 2]);
    }
}

void exercise_on_verbs(struct rank *rank)
{
    exercise(rank);
    REQUIRE(fab_comm_last_transports(rank->world) == FAB_TRANSPORT_VERBS);
}

void exercise_on_tcp(struct rank *rank)
{
    exercise(rank);
    REQUIRE(fab_comm_last_transports(rank->world) == FAB_TRANSPORT_TCP);
}

static bool has_flows(const struct rank *rank, int rails, int flows)
{
    for (int rail = 0; rail < rails; rail++)
        if (flows_from(rank->host->devices[rail].ports) < flows)
            return false;
    return true;
}

void warm_up(struct rank *rank, int rails, int flows)
{
    size_t bulk = rank->job->size * 128 * FAB_KIB;
    REPEAT_UNTIL(rank, has_flows(rank, rails, flows), sum(rank, rank->plain, bulk));
}
