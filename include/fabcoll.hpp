// fabcoll for C++17: fabcoll.h with ownership, deduced element types and exceptions.
// That header says what each call does.
//
//     fabcoll::world world;
//     std::vector<float> gradient = ...;
//     world.allreduce(gradient, FAB_AVG);
//
//     fabcoll::request pending;
//     world.allreduce(gradient, FAB_AVG, fabcoll::options().nonblocking(pending));
//     pending.wait();
#ifndef FABCOLL_HPP
#define FABCOLL_HPP

#include "fabcoll.h"

#include <cstddef>
#include <exception>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace fabcoll
{

// what() is the sentence from fab_last_error().
class error : public std::runtime_error
{
public:
    error(fab_status status, const char *sentence) : std::runtime_error(sentence), status_(status)
    {
    }
    fab_status status() const noexcept { return status_; }

private:
    fab_status status_;
};

inline void check(fab_status status)
{
    if (status != FAB_OK)
        throw error(status, fab_last_error());
}

// ---- Element types ----

// Storage for the floats that C++17 lacks.
struct f8e4m3 {
    uint8_t bits;
};
struct f8e5m2 {
    uint8_t bits;
};
struct f16 {
    uint16_t bits;
};
struct bf16 {
    uint16_t bits;
};

namespace detail
{

template <class T>
constexpr fab_dtype integer_dtype()
{
    static_assert(std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8,
                  "fabcoll does not know this element type; specialize fabcoll::dtype_of for it");
    constexpr bool is_signed = std::is_signed_v<T>;
    return sizeof(T) == 1   ? (is_signed ? FAB_I8 : FAB_U8)
           : sizeof(T) == 2 ? (is_signed ? FAB_I16 : FAB_U16)
           : sizeof(T) == 4 ? (is_signed ? FAB_I32 : FAB_U32)
                            : (is_signed ? FAB_I64 : FAB_U64);
}

// Keeps a parameter out of deduction, so that it may be nullptr.
template <class T>
using same = std::enable_if_t<true, T>;

// Whether the world still exists. Its end frees every communicator and request.
using life = std::shared_ptr<bool>;

template <class T>
T *alive(T *handle, const life &world)
{
    if (handle && !*world)
        throw error(FAB_ERR_ARGUMENT, "the world that this came from has been finalized");
    return handle;
}

} // namespace detail

// Specialize this for a type of your own, such as a framework's half.
template <class T>
inline constexpr fab_dtype dtype_of = detail::integer_dtype<T>();

// clang-format off
template <> inline constexpr fab_dtype dtype_of<std::byte> = FAB_U8;
template <> inline constexpr fab_dtype dtype_of<f8e4m3> = FAB_F8E4M3;
template <> inline constexpr fab_dtype dtype_of<f8e5m2> = FAB_F8E5M2;
template <> inline constexpr fab_dtype dtype_of<f16> = FAB_F16;
template <> inline constexpr fab_dtype dtype_of<bf16> = FAB_BF16;
template <> inline constexpr fab_dtype dtype_of<float> = FAB_F32;
template <> inline constexpr fab_dtype dtype_of<double> = FAB_F64;
// clang-format on

// ---- Operations ----

// A built-in operation, such as FAB_SUM, or one made from a function.
class op
{
public:
    op(fab_op builtin) : handle_(builtin) {}

    // `combine(left, right)` returns a T and does not throw. It lives while a request needs it.
    template <class T, class Combine>
    static op make(Combine combine, bool commutative = false)
    {
        auto state = std::make_shared<custom<T, Combine>>(std::move(combine), commutative);
        op made(state->handle);
        made.state_ = std::move(state);
        made.dtype_ = dtype_of<T>;
        return made;
    }

    // right[i] = left[i] (op) right[i], on this rank alone.
    template <class T>
    void reduce_local(const T *left, T *right, size_t count) const
    {
        check(fab_reduce_local(left, right, count, dtype_of<T>, handle_for<T>()));
    }

private:
    friend class comm;

    template <class T, class Combine>
    struct custom {
        custom(Combine function, bool commutative) : combine(std::move(function))
        {
            check(fab_op_create(apply, this, commutative, &handle));
        }
        custom(const custom &) = delete;
        ~custom() { fab_op_free(handle); }

        static void apply(const void *left, void *right, size_t count, fab_dtype,
                          void *self) noexcept
        {
            const Combine &function = static_cast<custom *>(self)->combine;
            const T *lower = static_cast<const T *>(left);
            T *upper = static_cast<T *>(right);
            for (size_t i = 0; i < count; i++)
                upper[i] = function(lower[i], upper[i]);
        }

        Combine combine;
        fab_op handle = FAB_SUM;
    };

    template <class T>
    fab_op handle_for() const
    {
        if (state_ && dtype_ != dtype_of<T>)
            throw error(FAB_ERR_ARGUMENT, "the operation was made for another element type");
        return handle_;
    }

    fab_op handle_;
    fab_dtype dtype_ = FAB_U8;
    std::shared_ptr<void> state_;
};

// ---- Requests and options ----

// Destroying or reusing a running request waits for it, so declare it after its buffers.
class request
{
public:
    request() = default;
    request(request &&other) noexcept { swap(other); }
    request &operator=(request other) noexcept
    {
        swap(other);
        return *this;
    }
    ~request()
    {
        if (handle_ && *world_) {
            fab_wait(&handle_);
            if (handle_)
                fab_request_free(handle_);
        }
    }

    void start() { check(fab_start(detail::alive(handle_, world_))); }

    void wait()
    {
        detail::alive(handle_, world_);
        check(fab_wait(&handle_));
    }

    // Whether it has finished.
    bool test()
    {
        bool done = false;
        detail::alive(handle_, world_);
        check(fab_test(&handle_, &done));
        return done;
    }

    // As test(), but it neither advances requests nor takes the outcome.
    bool done() const { return fab_request_done(detail::alive(handle_, world_)); }

    void cancel() { check(fab_cancel(detail::alive(handle_, world_))); }

    // The index of one that has finished, and still needs wait(). Empty if none is started.
    template <class Range>
    static std::optional<size_t> wait_any(const Range &requests)
    {
        std::vector<fab_request *> handles;
        handles.reserve(std::size(requests));
        for (const request &each : requests)
            handles.push_back(detail::alive(each.handle_, each.world_));
        size_t index = 0;
        check(fab_wait_any(handles.data(), handles.size(), &index));
        return index < handles.size() ? std::optional<size_t>(index) : std::nullopt;
    }

private:
    friend class comm;

    void swap(request &other) noexcept
    {
        std::swap(handle_, other.handle_);
        world_.swap(other.world_);
        op_.swap(other.op_);
    }

    fab_request *handle_ = nullptr;
    detail::life world_;
    std::shared_ptr<void> op_;
};

class options
{
public:
    options &nonblocking(request &pending) { return into(pending, opts_.flags & ~FAB_PERSISTENT); }
    options &persistent(request &prepared) { return into(prepared, opts_.flags | FAB_PERSISTENT); }

    options &reproducible()
    {
        opts_.flags |= FAB_REPRODUCIBLE;
        return *this;
    }

    options &synchronous()
    {
        opts_.flags |= FAB_SYNCHRONOUS;
        return *this;
    }

    options &timeout(double seconds)
    {
        opts_.timeout = seconds;
        return *this;
    }

    // The name is not copied.
    options &algorithm(const char *name)
    {
        opts_.algorithm = name;
        return *this;
    }

private:
    friend class comm;

    options &into(request &target, uint32_t flags)
    {
        request_ = &target;
        opts_.flags = flags;
        return *this;
    }

    fab_opts opts_ = FAB_OPTS_INIT;
    request *request_ = nullptr;
};

// ---- Registered memory ----

class memory
{
public:
    memory() = default;
    memory(memory &&other) noexcept { swap(other); }
    memory &operator=(memory other) noexcept
    {
        swap(other);
        return *this;
    }
    ~memory()
    {
        if (handle_ && *world_)
            fab_mem_free(handle_);
    }

    void *address() const { return fab_mem_address(detail::alive(handle_, world_)); }

private:
    friend class comm;

    memory(fab_mem *handle, detail::life world) : handle_(handle), world_(std::move(world)) {}

    void swap(memory &other) noexcept
    {
        std::swap(handle_, other.handle_);
        world_.swap(other.world_);
    }

    fab_mem *handle_ = nullptr;
    detail::life world_;
};

// ---- Communicators ----

class comm
{
public:
    comm(comm &&other) noexcept { swap(other); }
    comm &operator=(comm other) noexcept
    {
        swap(other);
        return *this;
    }
    ~comm()
    {
        if (handle_ && *world_)
            fab_comm_free(handle_);
    }

    // For the C interface.
    fab_comm *get() const { return detail::alive(handle_, world_); }

    int rank() const { return fab_comm_rank(get()); }
    int size() const { return fab_comm_size(get()); }
    int host_count() const { return fab_comm_host_count(get()); }
    int host(int of_rank) const { return fab_comm_host(get(), of_rank); }
    const char *last_algorithm() const { return fab_comm_last_algorithm(get()); }
    unsigned last_transports() const { return fab_comm_last_transports(get()); }

    // Empty for FAB_NO_COLOR.
    std::optional<comm> split(int color, int key = 0)
    {
        fab_comm *part = nullptr;
        check(fab_comm_split(get(), color, key, &part));
        return part ? std::optional<comm>(comm(part, world_)) : std::nullopt;
    }

    comm dup()
    {
        fab_comm *copy = nullptr;
        check(fab_comm_dup(get(), &copy));
        return comm(copy, world_);
    }

    comm subset(const std::vector<int> &ranks, uint64_t label = 0)
    {
        fab_comm *part = nullptr;
        check(fab_comm_subset(get(), ranks.data(), static_cast<int>(ranks.size()), label, &part));
        return comm(part, world_);
    }

    void progress() { check(fab_progress(get())); }

    // From any thread.
    void abort() { check(fab_comm_abort(get())); }

    comm shrink()
    {
        fab_comm *survivors = nullptr;
        check(fab_comm_shrink(get(), &survivors));
        return comm(survivors, world_);
    }

    memory allocate(size_t bytes)
    {
        fab_mem *handle = nullptr;
        check(fab_mem_alloc(get(), bytes, &handle));
        return {handle, world_};
    }

    memory register_memory(void *address, size_t bytes)
    {
        fab_mem_desc desc = {sizeof desc, FAB_MEM_HOST, address, bytes};
        fab_mem *handle = nullptr;
        check(fab_mem_register(get(), &desc, &handle));
        return {handle, world_};
    }

    void barrier(const options &with = {}) { call(fab_barrier, with); }

    template <class T>
    void broadcast(T *buffer, size_t count, int root, const options &with = {})
    {
        call(fab_broadcast, with, buffer, count, dtype_of<T>, root);
    }

    template <class T>
    void allreduce(const T *send, T *recv, size_t count, const op &how = FAB_SUM,
                   const options &with = {})
    {
        call_keeping(how, fab_allreduce, with, send, recv, count, dtype_of<T>, how.handle_for<T>());
    }

    template <class T>
    void scan(const T *send, T *recv, size_t count, const op &how = FAB_SUM,
              const options &with = {})
    {
        call_keeping(how, fab_scan, with, send, recv, count, dtype_of<T>, how.handle_for<T>());
    }

    template <class T>
    void exscan(const T *send, T *recv, size_t count, const op &how = FAB_SUM,
                const options &with = {})
    {
        call_keeping(how, fab_exscan, with, send, recv, count, dtype_of<T>, how.handle_for<T>());
    }

    template <class T>
    void reduce_scatter(const T *send, T *recv, size_t count, const op &how = FAB_SUM,
                        const options &with = {})
    {
        call_keeping(how, fab_reduce_scatter, with, send, recv, count, dtype_of<T>,
                     how.handle_for<T>());
    }

    template <class T>
    void reduce(const T *send, detail::same<T> *recv, size_t count, const op &how, int root,
                const options &with = {})
    {
        call_keeping(how, fab_reduce, with, send, recv, count, dtype_of<T>, how.handle_for<T>(),
                     root);
    }

    template <class T>
    void reduce_scatterv(const T *send, T *recv, const size_t *counts, const op &how = FAB_SUM,
                         const options &with = {})
    {
        call_keeping(how, fab_reduce_scatterv, with, send, recv, counts, dtype_of<T>,
                     how.handle_for<T>());
    }

    template <class T>
    void allgather(const T *send, T *recv, size_t count, const options &with = {})
    {
        call(fab_allgather, with, send, recv, count, dtype_of<T>);
    }

    template <class T>
    void allgatherv(const T *send, T *recv, const size_t *counts, const size_t *offsets = nullptr,
                    const options &with = {})
    {
        call(fab_allgatherv, with, send, recv, counts, offsets, dtype_of<T>);
    }

    template <class T>
    void gather(const T *send, detail::same<T> *recv, size_t count, int root,
                const options &with = {})
    {
        call(fab_gather, with, send, recv, count, dtype_of<T>, root);
    }

    template <class T>
    void gatherv(const T *send, size_t count, detail::same<T> *recv, const size_t *counts,
                 const size_t *offsets, int root, const options &with = {})
    {
        call(fab_gatherv, with, send, count, recv, counts, offsets, dtype_of<T>, root);
    }

    template <class T>
    void scatter(const detail::same<T> *send, T *recv, size_t count, int root,
                 const options &with = {})
    {
        call(fab_scatter, with, send, recv, count, dtype_of<T>, root);
    }

    template <class T>
    void scatterv(const detail::same<T> *send, const size_t *counts, const size_t *offsets, T *recv,
                  size_t count, int root, const options &with = {})
    {
        call(fab_scatterv, with, send, counts, offsets, recv, count, dtype_of<T>, root);
    }

    template <class T>
    void alltoall(const T *send, T *recv, size_t count, const options &with = {})
    {
        call(fab_alltoall, with, send, recv, count, dtype_of<T>);
    }

    template <class T>
    void alltoallv(const T *send, const size_t *send_counts, const size_t *send_offsets, T *recv,
                   const size_t *recv_counts, const size_t *recv_offsets, const options &with = {})
    {
        call(fab_alltoallv, with, send, send_counts, send_offsets, recv, recv_counts, recv_offsets,
             dtype_of<T>);
    }

    template <class T>
    void send(const T *buffer, size_t count, int to, int tag = 0, const options &with = {})
    {
        call(fab_send, with, buffer, count, dtype_of<T>, to, tag);
    }

    template <class T>
    void recv(T *buffer, size_t count, int from, int tag = 0, fab_envelope *envelope = nullptr,
              const options &with = {})
    {
        call(fab_recv, with, buffer, count, dtype_of<T>, from, tag, envelope);
    }

    template <class T>
    void recv_claimed(T *buffer, size_t count, fab_claim *claim, fab_envelope *envelope = nullptr,
                      const options &with = {})
    {
        call(fab_recv_claimed, with, buffer, count, dtype_of<T>, claim, envelope);
    }

    void probe(int from, int tag, fab_envelope *envelope, fab_claim **claim = nullptr,
               const options &with = {})
    {
        call(fab_probe, with, from, tag, envelope, claim);
    }

    std::optional<fab_envelope> try_probe(int from, int tag, fab_claim **claim = nullptr)
    {
        fab_envelope envelope{};
        bool found = false;
        check(fab_try_probe(get(), from, tag, &envelope, claim, &found));
        return found ? std::optional<fab_envelope>(envelope) : std::nullopt;
    }

    // In place, on a whole vector, array or other contiguous range.
    template <class Range, class = decltype(std::data(std::declval<Range &>()))>
    void allreduce(Range &values, const op &how = FAB_SUM, const options &with = {})
    {
        allreduce(std::data(values), std::data(values), std::size(values), how, with);
    }

    template <class Range, class = decltype(std::data(std::declval<Range &>()))>
    void broadcast(Range &values, int root, const options &with = {})
    {
        broadcast(std::data(values), std::size(values), root, with);
    }

private:
    friend class world;

    comm(fab_comm *handle, detail::life world) : handle_(handle), world_(std::move(world)) {}

    void swap(comm &other) noexcept
    {
        std::swap(handle_, other.handle_);
        world_.swap(other.world_);
    }

    template <class Function, class... Arguments>
    void call(Function function, const options &with, Arguments... arguments)
    {
        fab_opts opts = with.opts_;
        if (request *target = with.request_) {
            target->wait();
            *target = request();
            target->world_ = world_;
            opts.request = &target->handle_;
        }
        check(function(get(), arguments..., &opts));
    }

    template <class Function, class... Arguments>
    void call_keeping(const op &how, Function function, const options &with, Arguments... arguments)
    {
        call(function, with, arguments...);
        if (with.request_)
            with.request_->op_ = how.state_;
    }

    fab_comm *handle_ = nullptr;
    detail::life world_;
};

// ---- Starting and ending ----

class config
{
public:
    // Gathers `bytes` bytes from every rank into `all`, in rank order, or throws.
    using allgather_fn = std::function<void(const void *mine, void *all, size_t bytes)>;

    config()
    {
        fab_config *created = nullptr;
        check(fab_config_create(&created));
        handle_.reset(created);
    }

    config &set(const std::string &key, const std::string &value)
    {
        check(fab_config_set(handle_.get(), key.c_str(), value.c_str()));
        return *this;
    }

    // What `allgather` throws comes out of the world's constructor.
    config &set_bootstrap(int rank, int size, allgather_fn allgather)
    {
        auto state = std::make_unique<bootstrap>(bootstrap{std::move(allgather), nullptr});
        check(fab_config_set_bootstrap(handle_.get(), rank, size, gather, state.get()));
        bootstrap_ = std::move(state);
        return *this;
    }

private:
    friend class world;

    struct bootstrap {
        allgather_fn allgather;
        std::exception_ptr thrown;
    };

    static int gather(const void *mine, void *all, size_t bytes, void *context) noexcept
    {
        auto *state = static_cast<bootstrap *>(context);
        try {
            state->allgather(mine, all, bytes);
            return 0;
        } catch (...) {
            state->thrown = std::current_exception();
            return -1;
        }
    }

    fab_comm *join() const
    {
        fab_comm *joined = nullptr;
        fab_status status = fab_init(handle_.get(), &joined);
        if (status != FAB_OK && bootstrap_ && bootstrap_->thrown)
            std::rethrow_exception(std::exchange(bootstrap_->thrown, nullptr));
        check(status);
        return joined;
    }

    std::unique_ptr<fab_config, void (*)(fab_config *)> handle_{nullptr, fab_config_free};
    std::unique_ptr<bootstrap> bootstrap_;
};

// The communicator of all ranks. Communicators and requests that outlive it throw if used.
class world : public comm
{
public:
    explicit world(const config &settings = config())
        : comm(settings.join(), std::make_shared<bool>(true))
    {
    }
    world(const world &) = delete;
    world &operator=(const world &) = delete;

    // Finalizing waits for the other ranks, which may be waiting in a call that this rank will
    // never make. So an exception passes without it, and they fail when this process ends.
    ~world()
    {
        fab_comm *handle = release();
        if (handle && std::uncaught_exceptions() <= exceptions_)
            fab_finalize(handle);
    }

    // As the destructor, but a failure throws.
    void finalize() { check(fab_finalize(release())); }

private:
    fab_comm *release() noexcept
    {
        return world_ && std::exchange(*world_, false) ? handle_ : nullptr;
    }

    int exceptions_ = std::uncaught_exceptions();
};

} // namespace fabcoll

#endif
