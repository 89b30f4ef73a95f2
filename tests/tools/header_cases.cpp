// Cases for fabcoll.hpp, one to a run. All but `errors` need 3 ranks.
#include <fabcoll.hpp>

#include <array>
#include <cstdio>
#include <cstring>
#include <map>
#include <vector>

#define EXPECT(...) expect((__VA_ARGS__), __LINE__, #__VA_ARGS__)

static_assert(fabcoll::dtype_of<signed char> == FAB_I8 && fabcoll::dtype_of<uint8_t> == FAB_U8);
static_assert(fabcoll::dtype_of<short> == FAB_I16 && fabcoll::dtype_of<uint16_t> == FAB_U16);
static_assert(fabcoll::dtype_of<int> == FAB_I32 && fabcoll::dtype_of<unsigned> == FAB_U32);
static_assert(fabcoll::dtype_of<long long> == FAB_I64 && fabcoll::dtype_of<uint64_t> == FAB_U64);
static_assert(!std::is_copy_constructible_v<fabcoll::comm>);
static_assert(!std::is_copy_constructible_v<fabcoll::request>);

namespace
{

using fabcoll::options;
using ints = std::vector<int>;

void expect(bool holds, int line, const char *text)
{
    if (!holds)
        throw std::logic_error("line " + std::to_string(line) + ": " + text);
}

template <class Action>
bool throws(fab_status status, const char *words, Action action)
{
    try {
        action();
    } catch (const fabcoll::error &failure) {
        return failure.status() == status && std::strstr(failure.what(), words);
    }
    return false;
}

void even()
{
    fabcoll::world world;
    const int me = world.rank(), mine = me + 1;
    const ints row{10 * me, 10 * me + 1, 10 * me + 2};
    ints all(3);
    int one = -1;

    world.barrier();
    world.exscan(&mine, &one, 1);
    EXPECT(one == ints{-1, 1, 3}[me]);
    world.scan(&mine, &one, 1, FAB_PROD);
    EXPECT(one == ints{1, 2, 6}[me]);
    world.allreduce(&mine, &one, 1, FAB_SUM, options().algorithm("tree").reproducible());
    EXPECT(one == 6 && world.last_algorithm() == std::string("tree"));
    EXPECT(world.last_transports() == FAB_TRANSPORT_SHM);
    world.reduce(&mine, me == 1 ? &one : nullptr, 1, FAB_MAX, 1);
    EXPECT(one == (me == 1 ? 3 : 6));
    world.reduce_scatter(row.data(), &one, 1);
    EXPECT(one == 30 + 3 * me);
    world.scatter(row.data(), &one, 1, 2);
    EXPECT(one == 20 + me);
    world.gather(&mine, all.data(), 1, 2);
    EXPECT(all == (me == 2 ? ints{1, 2, 3} : ints(3)));
    world.alltoall(row.data(), all.data(), 1);
    EXPECT(all == ints{me, 10 + me, 20 + me});
    world.broadcast(all, 1);
    EXPECT(all == ints{1, 11, 21});
    world.allgather(&mine, all.data(), 1);
    EXPECT(all == ints{1, 2, 3});

    std::array<double, 2> halves{me * 0.5, 1};
    world.allreduce(halves, FAB_AVG);
    EXPECT(halves == std::array<double, 2>{0.5, 1});
    fabcoll::bf16 ones[] = {{0x3f80}};
    world.allreduce(ones);
    EXPECT(ones[0].bits == 0x4040);
}

void uneven()
{
    fabcoll::world world;
    const int me = world.rank();
    const size_t counts[] = {1, 0, 2}, offsets[] = {2, 0, 0}, count = counts[me];
    const ints row{10 * me + 1, 10 * me + 2, 10 * me + 3};
    ints all(3), part(count);

    world.gatherv(row.data(), count, all.data(), counts, offsets, 1);
    EXPECT(all == (me == 1 ? ints{21, 22, 1} : ints(3)));
    world.allgatherv(row.data(), all.data(), counts);
    EXPECT(all == ints{1, 21, 22});
    world.scatterv(row.data(), counts, offsets, part.data(), count, 1);
    EXPECT(part == std::array<ints, 3>{{{13}, {}, {11, 12}}}[me]);
    world.reduce_scatterv(row.data(), part.data(), counts, FAB_MAX);
    EXPECT(part == std::array<ints, 3>{{{21}, {}, {22, 23}}}[me]);

    const size_t each[] = {count, count, count};
    ints got(3 * count);
    world.alltoallv(row.data(), counts, offsets, got.data(), each, nullptr);
    EXPECT(got == std::array<ints, 3>{{{3, 13, 23}, {}, {1, 2, 11, 12, 21, 22}}}[me]);
}

void requests()
{
    fabcoll::world world;
    const int me = world.rank(), previous = (me + 2) % 3;
    ints first(1000, me), second(1000, 1);
    {
        fabcoll::request pending;
        world.allreduce(first, FAB_SUM, options().nonblocking(pending));
        world.allreduce(second, FAB_SUM, options().nonblocking(pending));
        EXPECT(first == ints(1000, 3)); // reusing a request waited for it
    }
    EXPECT(second == ints(1000, 3)); // and so did destroying one

    std::vector<fabcoll::request> prepared(1);
    world.allreduce(first, FAB_SUM, options().persistent(prepared[0]));
    prepared[0].start();
    prepared.resize(100); // moves it while it runs
    prepared[0].wait();
    prepared[0].start();
    while (!prepared[0].test())
        continue;
    EXPECT(first == ints(1000, 27));

    int got = -1;
    fab_envelope envelope{};
    fabcoll::request arrival;
    world.recv(&got, 1, FAB_ANY_RANK, FAB_ANY_TAG, &envelope, options().nonblocking(arrival));
    world.send(&me, 1, (me + 1) % 3, 7);
    arrival.wait();
    EXPECT(got == previous && envelope.rank == previous && envelope.tag == 7);
}

void operations()
{
    fabcoll::world world;
    auto witness = std::make_shared<int>();
    // Joining digits is associative, but not commutative.
    auto join = [witness](int left, int right) {
        return std::stoi(std::to_string(left) + std::to_string(right));
    };
    ints digits(5, world.rank() + 1);
    {
        fabcoll::request pending;
        world.allreduce(digits, fabcoll::op::make<int>(join), options().nonblocking(pending));
        EXPECT(witness.use_count() == 3);
    }
    EXPECT(digits == ints(5, 123) && witness.use_count() == 2);

    std::vector<double> others(1);
    EXPECT(throws(FAB_ERR_ARGUMENT, "another element type",
                  [&] { world.allreduce(others, fabcoll::op::make<int>(join)); }));
}

void communicators()
{
    std::optional<fabcoll::comm> pair;
    fabcoll::request prepared;
    {
        fabcoll::world world;
        const int me = world.rank();
        EXPECT(world.size() == 3 && world.host_count() == 1 && world.host(2) == 0);
        pair = world.split(me == 1 ? FAB_NO_COLOR : 5, -me);
        EXPECT(me == 1 ? !pair : pair->size() == 2 && pair->rank() == (me == 0));

        fabcoll::comm copy = world.dup();
        copy = copy.dup();
        ints ranks{me};
        copy.allreduce(ranks);
        EXPECT(ranks[0] == 3);
        world.barrier(options().persistent(prepared));
    }
    EXPECT(throws(FAB_ERR_ARGUMENT, "finalized", [&] { prepared.start(); }));
    EXPECT(!pair || throws(FAB_ERR_ARGUMENT, "finalized", [&] { pair->barrier(); }));
}

void errors()
{
    EXPECT(throws(FAB_ERR_SETTING, "soon", [] { fabcoll::config().set("timeout", "soon"); }));

    fabcoll::config settings;
    settings.set_bootstrap(0, 2, [](const void *, void *, size_t) {
        throw fabcoll::error(FAB_ERR_PEER, "the store is down");
    });
    EXPECT(throws(FAB_ERR_PEER, "the store is down", [&] { fabcoll::world doomed(settings); }));

    settings.set_bootstrap(
        0, 1, [](const void *mine, void *all, size_t bytes) { std::memcpy(all, mine, bytes); });
    fabcoll::world world(settings);
    ints values(1);
    EXPECT(throws(FAB_ERR_ARGUMENT, "root", [&] { world.broadcast(values, 4); }));
    EXPECT(throws(FAB_ERR_ARGUMENT, "", [&] { world.barrier(options().timeout(-1)); }));
    world.finalize();
    EXPECT(throws(FAB_ERR_ARGUMENT, "finalized", [&] { world.barrier(); }));
}

void probes()
{
    fabcoll::world world;
    const int me = world.rank();
    fabcoll::comm alone = world.subset({me});
    std::array<fabcoll::request, 2> pending;
    int got = 0, never = 0;
    EXPECT(!fabcoll::request::wait_any(pending) && !alone.try_probe(0, 4));
    alone.recv(&never, 1, 0, 5, nullptr, options().nonblocking(pending[0]));
    alone.send(&me, 1, 0, 4, options().synchronous().nonblocking(pending[1]));

    fab_envelope envelope{};
    fab_claim *claim = nullptr;
    alone.probe(0, FAB_ANY_TAG, &envelope, &claim);
    alone.progress();
    EXPECT(envelope.tag == 4 && !pending[1].done());
    alone.recv_claimed(&got, 1, claim);
    EXPECT(got == me && fabcoll::request::wait_any(pending) == 1U);
    pending[0].cancel();
    EXPECT(throws(FAB_ERR_CANCELLED, "cancelled", [&] { pending[0].wait(); }));

    fabcoll::op(FAB_SUM).reduce_local(&me, &got, 1);
    EXPECT(got == 2 * me);
}

void registered_memory()
{
    fabcoll::world world;
    ints ones(1 << 16, 1);
    fabcoll::memory sums = world.allocate(ones.size() * sizeof(int));
    fabcoll::memory registered = world.register_memory(ones.data(), ones.size() * sizeof(int));
    auto *sum = static_cast<int *>(sums.address());
    world.allreduce(ones.data(), sum, ones.size(), FAB_SUM);
    EXPECT(registered.address() == ones.data() && sum[0] == 3 && sum[ones.size() - 1] == 3);

    EXPECT(throws(FAB_ERR_ARGUMENT, "null", [&] { world.register_memory(nullptr, 1); }));
    EXPECT(throws(FAB_ERR_MEMORY, "no memory", [&] { world.allocate(SIZE_MAX); }));
    world.finalize();
    EXPECT(throws(FAB_ERR_ARGUMENT, "finalized", [&] { sums.address(); }));
}

void lone_exception()
{
    fabcoll::world world;
    if (world.rank() == 1)
        throw std::runtime_error("rank 1 gives up");
    int never;
    world.recv(&never, 1, 1);
}

} // namespace

int main(int argc, char **argv)
{
    try {
        const std::map<std::string, void (*)()> cases{{"even", even},
                                                      {"uneven", uneven},
                                                      {"requests", requests},
                                                      {"operations", operations},
                                                      {"communicators", communicators},
                                                      {"probes", probes},
                                                      {"registered_memory", registered_memory},
                                                      {"errors", errors},
                                                      {"lone_exception", lone_exception}};
        cases.at(argc == 2 ? argv[1] : "")();
        return 0;
    } catch (const std::exception &failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        // A world that an exception passed is still running, which is no leak to report.
        std::_Exit(1);
    }
}
