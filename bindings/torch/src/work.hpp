// One call of torch's: its buffers, fabcoll's requests, and the future that they complete.
//
// Whichever thread first finds the requests finished concludes the work. Copying or dropping a
// tensor may take the GIL, and so may a future's callbacks, so those happen outside of any lock
// that the holder of the GIL might wait for.
#ifndef FAB_TORCH_WORK_HPP
#define FAB_TORCH_WORK_HPP

#include "buffers.hpp"

#include <torch/csrc/distributed/c10d/Work.hpp>

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace fabcoll_torch
{

using std::chrono::milliseconds;

inline std::exception_ptr backend_error(const std::string &sentence)
{
    return std::make_exception_ptr(
        c10::DistBackendError({__func__, __FILE__, __LINE__}, "fabcoll: " + sentence));
}

class Work final : public c10d::Work
{
public:
    using Step = std::function<fab_status(fab_comm *, const fab_opts *)>;
    using Pointer = c10::intrusive_ptr<Work>;

    Work(int rank, c10d::OpType type, const char *title, const Tensors &inputs, Tensors outputs)
        : c10d::Work(rank, type, title, inputs), title_(title), outputs_(std::move(outputs)),
          value_(outputs_),
          future_(c10::make_intrusive<c10::ivalue::Future>(c10::ListType::ofTensors()))
    {
    }

    // ---- Building it ----

    Buffers &buffers() { return buffers_; }
    void add(Step step) { steps_.push_back(std::move(step)); }

    // Where a receive is to describe its message, which must fill the one output.
    fab_envelope *envelope() { return &envelope_.emplace(); }

    // It is not concluded before these are.
    void follow(std::vector<Pointer> earlier) { earlier_ = std::move(earlier); }

    // `note` goes after each of fabcoll's sentences. `on_watched` tells of a future's first use.
    void attach(std::string note, std::function<void()> on_watched)
    {
        note_ = std::move(note);
        on_watched_ = std::move(on_watched);
    }

    // Gives the error if a step was refused or, being blocking, has failed.
    std::exception_ptr start(fab_comm *comm, milliseconds timeout, bool blocking)
    {
        fab_opts opts = FAB_OPTS_INIT;
        opts.timeout = std::chrono::duration<double>(timeout).count();
        for (size_t i = 0; i < steps_.size() && !failure_; i++) {
            opts.request = blocking ? nullptr : &requests_.emplace_back();
            note(steps_[i](comm, &opts));
        }
        return failure_;
    }

    // ---- Ending it ----

    void settle()
    {
        std::unique_lock lock(driving_);
        if (concluded_) {
            lock.unlock();
            future_->wait(); // another thread may still be copying the results
            return;
        }
        for (const Pointer &work : earlier_)
            work->settle();
        for (fab_request *&request : requests_)
            note(fab_wait(&request));
        conclude(std::move(lock));
    }

    // Never waits. Returns whether the work is over.
    bool poll()
    {
        std::unique_lock lock(driving_, std::try_to_lock);
        if (lock && !concluded_ && has_finished())
            conclude(std::move(lock));
        return is_over();
    }

    // Keeps all other threads away from the requests, so that the world can free them.
    std::unique_lock<std::mutex> seize() { return std::unique_lock(driving_); }

    // While it is seized, and once they have been freed.
    void abandon()
    {
        if (concluded_)
            return;
        requests_.clear();
        failure_ = backend_error(c10::str("the group was destroyed during ", name()));
    }

    bool is_over() const { return future_->completed(); }
    bool is_message() const { return c10d::isP2POp(opType_); }
    bool is_watched() const { return watched_; }
    bool is_awaited() const { return waiters_ > 0; }

    // ---- What torch calls ----

    bool isCompleted() override { return poll(); }

    bool wait(milliseconds timeout) override
    {
        if (timeout > kNoTimeout) {
            poll_for(timeout);
        } else {
            waiters_++;
            settle();
            waiters_--;
        }
        future_->waitAndThrow();
        return true;
    }

    c10::intrusive_ptr<c10::ivalue::Future> getFuture() override
    {
        if (!is_over() && !watched_.exchange(true))
            on_watched_();
        return future_;
    }

    Tensors result() override
    {
        FAB_REQUIRE(poll(), "the result of ", name(), " is not there before wait() has returned");
        future_->waitAndThrow();
        return outputs_;
    }

    int sourceRank() const override
    {
        FAB_REQUIRE(envelope_ && is_over(), "only a finished receive has a source");
        return envelope_->rank;
    }

private:
    std::string_view name() const { return title_.substr(title_.find(':') + 1); }

    void note(fab_status status)
    {
        if (status != FAB_OK && !failure_)
            failure_ = backend_error(fab_last_error() + note_);
    }

    bool has_finished()
    {
        bool done = std::ranges::all_of(earlier_, [](const Pointer &work) { return work->poll(); });
        for (size_t i = 0; i < requests_.size() && done; i++)
            note(fab_test(&requests_[i], &done));
        return done;
    }

    // fab_wait() cannot give up without failing the communicator, but this must.
    void poll_for(milliseconds timeout)
    {
        using Clock = std::chrono::steady_clock;
        for (Clock::time_point begun = Clock::now(); !poll();) {
            Clock::duration waited = Clock::now() - begun;
            if (std::chrono::floor<milliseconds>(waited) >= timeout)
                std::rethrow_exception(backend_error(c10::str(
                    "wait() timed out after ", timeout.count(), " ms; the ", name(), " goes on")));
            std::this_thread::sleep_for(std::min<Clock::duration>(waited / 8, milliseconds(1)));
        }
    }

    void deliver()
    {
        if (envelope_ && envelope_->bytes != outputs_[0].nbytes())
            std::rethrow_exception(backend_error(
                c10::str("rank ", envelope_->rank, " sent ", envelope_->bytes, " bytes with tag ",
                         envelope_->tag, ", but the tensor has ", outputs_[0].nbytes(), note_)));
        buffers_.deliver();
    }

    void conclude(std::unique_lock<std::mutex> lock)
    {
        concluded_ = true;
        lock.unlock();
        try {
            if (!failure_)
                deliver();
        } catch (...) {
            failure_ = std::current_exception();
        }
        finish(failure_);
        if (failure_)
            future_->setError(failure_);
        else
            future_->markCompleted(std::move(value_));
        buffers_ = {};
        earlier_.clear();
    }

    const std::string_view title_;
    const Tensors outputs_;
    c10::IValue value_;
    const c10::intrusive_ptr<c10::ivalue::Future> future_;
    Buffers buffers_;
    std::vector<Step> steps_;
    std::vector<Pointer> earlier_;
    std::optional<fab_envelope> envelope_;
    std::string note_;
    std::function<void()> on_watched_;
    std::atomic<bool> watched_ = false;
    std::atomic<int> waiters_ = 0;

    std::mutex driving_; // held by the one thread that may use what follows
    std::vector<fab_request *> requests_;
    std::exception_ptr failure_;
    bool concluded_ = false;
};

} // namespace fabcoll_torch

#endif
