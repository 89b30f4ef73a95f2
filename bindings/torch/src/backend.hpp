// The c10d::Backend. Where torch has renamed a method, this overrides the old name, which all
// releases reach.
#ifndef FAB_TORCH_BACKEND_HPP
#define FAB_TORCH_BACKEND_HPP

#include "group.hpp"
#include "steps.hpp"

#include <torch/csrc/distributed/c10d/Backend.hpp>
#include <torch/version.h>

namespace fabcoll_torch
{

// To torch, a time-out of 0 is none.
inline milliseconds limit_of(milliseconds timeout)
{
    constexpr milliseconds FOR_EVER = std::chrono::years(1);
    return timeout > kNoTimeout ? std::min(timeout, FOR_EVER) : FOR_EVER;
}

class Backend final : public c10d::Backend
{
    using Handle = c10::intrusive_ptr<c10d::Work>;
    using Lists = std::vector<Tensors>;
    using OpType = c10d::OpType;

public:
    Backend(std::shared_ptr<Group> group, steps::Seat seat, milliseconds timeout, bool is_default)
        : c10d::Backend(seat.rank, seat.size), group_(std::move(group)), seat_(seat),
          timeout_(timeout), is_default_(is_default)
    {
    }

    ~Backend() override { group_->leave(); }

    // NOLINTNEXTLINE(readability-const-return-type): as torch declares it
    const std::string getBackendName() const override { return "fabcoll"; }
    void setTimeout(milliseconds timeout) override { timeout_ = timeout; }
    void setSequenceNumberForGroup() override {}
    uint64_t getSequenceNumberForGroup() override { return collectives_; }

    // torch shuts the default group down last.
    void shutdown() override { is_default_ ? Group::leave_all() : group_->leave(); }

    void abort() override
    {
        group_->abort();
        group_->leave();
    }

    Handle broadcast(Tensors &tensors, const c10d::BroadcastOptions &opts) override
    {
        auto work = begin(OpType::BROADCAST, "fabcoll:broadcast", tensors, tensors);
        steps::broadcast(*work, seat_, only(tensors), root_of(opts));
        return run(work, opts);
    }

    Handle allreduce(Tensors &tensors, const c10d::AllreduceOptions &opts) override
    {
        auto work = begin(OpType::ALLREDUCE, "fabcoll:all_reduce", tensors, tensors);
        steps::all_reduce(*work, only(tensors), opts.reduceOp);
        return run(work, opts);
    }

    // To be refused in fabcoll's words.
    Handle allreduce_sparse(Tensors &tensors, const c10d::AllreduceOptions &opts) override
    {
        return allreduce(tensors, opts);
    }

    Handle allreduce_coalesced(Tensors &tensors,
                               const c10d::AllreduceCoalescedOptions &opts) override
    {
        auto work = begin(OpType::ALLREDUCE_COALESCED, "fabcoll:all_reduce", tensors, tensors);
        for (const at::Tensor &tensor : tensors)
            steps::all_reduce(*work, tensor, opts.reduceOp);
        return run(work, opts);
    }

    Handle reduce(Tensors &tensors, const c10d::ReduceOptions &opts) override
    {
        auto work = begin(OpType::REDUCE, "fabcoll:reduce", tensors, tensors);
        steps::reduce(*work, seat_, only(tensors), opts.reduceOp, root_of(opts));
        return run(work, opts);
    }

    Handle allgather(Lists &outputs, Tensors &inputs, const c10d::AllgatherOptions &opts) override
    {
        auto work = begin(OpType::ALLGATHER, "fabcoll:all_gather", inputs, only(outputs));
        steps::all_gather(*work, seat_, only(outputs), only(inputs));
        return run(work, opts);
    }

    Handle _allgather_base(at::Tensor &output, at::Tensor &input,
                           const c10d::AllgatherOptions &opts) override
    {
        auto work = begin(OpType::_ALLGATHER_BASE, "fabcoll:all_gather", {input}, {output});
        steps::all_gather(*work, seat_, output, input);
        return run(work, opts);
    }

    Handle allgather_into_tensor_coalesced(Tensors &outputs, Tensors &inputs,
                                           const c10d::AllgatherOptions &opts) override
    {
        auto work = begin(OpType::COALESCED, "fabcoll:all_gather", inputs, outputs);
        for (size_t i = 0; i < pairs(outputs, inputs); i++)
            steps::all_gather(*work, seat_, outputs[i], inputs[i]);
        return run(work, opts);
    }

    Handle gather(Lists &outputs, Tensors &inputs, const c10d::GatherOptions &opts) override
    {
        Tensors list = rank_ == root_of(opts) ? only(outputs) : Tensors{};
        auto work = begin(OpType::GATHER, "fabcoll:gather", inputs, list);
        steps::gather(*work, seat_, list, only(inputs), root_of(opts));
        return run(work, opts);
    }

#if TORCH_VERSION_MAJOR > 2 || TORCH_VERSION_MINOR >= 14
    Handle gather_single(at::Tensor &output, at::Tensor &input,
                         const c10d::GatherOptions &opts) override
    {
        auto work = begin(OpType::GATHER, "fabcoll:gather", {input}, {output});
        steps::gather(*work, seat_, output, input, root_of(opts));
        return run(work, opts);
    }
#endif

    Handle scatter(Tensors &outputs, Lists &inputs, const c10d::ScatterOptions &opts) override
    {
        Tensors list = rank_ == root_of(opts) ? only(inputs) : Tensors{};
        auto work = begin(OpType::SCATTER, "fabcoll:scatter", list, outputs);
        steps::scatter(*work, seat_, only(outputs), list, root_of(opts));
        return run(work, opts);
    }

    Handle reduce_scatter(Tensors &outputs, Lists &inputs,
                          const c10d::ReduceScatterOptions &opts) override
    {
        auto work = begin(OpType::REDUCE_SCATTER, "fabcoll:reduce_scatter", only(inputs), outputs);
        steps::reduce_scatter(*work, seat_, only(outputs), only(inputs), opts.reduceOp);
        return run(work, opts);
    }

    Handle _reduce_scatter_base(at::Tensor &output, at::Tensor &input,
                                const c10d::ReduceScatterOptions &opts) override
    {
        auto work =
            begin(OpType::_REDUCE_SCATTER_BASE, "fabcoll:reduce_scatter", {input}, {output});
        steps::reduce_scatter(*work, seat_, output, input, opts.reduceOp);
        return run(work, opts);
    }

    Handle reduce_scatter_tensor_coalesced(Tensors &outputs, Tensors &inputs,
                                           const c10d::ReduceScatterOptions &opts) override
    {
        auto work = begin(OpType::COALESCED, "fabcoll:reduce_scatter", inputs, outputs);
        for (size_t i = 0; i < pairs(outputs, inputs); i++)
            steps::reduce_scatter(*work, seat_, outputs[i], inputs[i], opts.reduceOp);
        return run(work, opts);
    }

    Handle alltoall_base(at::Tensor &output, at::Tensor &input, steps::Splits &output_splits,
                         steps::Splits &input_splits, const c10d::AllToAllOptions &opts) override
    {
        auto work = begin(OpType::ALLTOALL_BASE, "fabcoll:all_to_all", {input}, {output});
        steps::all_to_all(*work, seat_, output, input, output_splits, input_splits);
        return run(work, opts);
    }

    Handle alltoall(Tensors &outputs, Tensors &inputs, const c10d::AllToAllOptions &opts) override
    {
        auto work = begin(OpType::ALLTOALL, "fabcoll:all_to_all", inputs, outputs);
        steps::all_to_all(*work, seat_, outputs, inputs);
        return run(work, opts);
    }

    // As under Gloo, it also waits for the group's earlier collectives.
    Handle barrier(const c10d::BarrierOptions &opts) override
    {
        auto work = begin(OpType::BARRIER, "fabcoll:barrier", {}, {});
        work->follow(group_->running_collectives());
        work->add(fab_barrier);
        return run(work, opts);
    }

    // Every barrier names the rank that keeps it waiting.
    void monitoredBarrier(const c10d::BarrierOptions &opts, bool /*wait_all_ranks*/) override
    {
        barrier(opts)->wait();
    }

    Handle send(Tensors &tensors, int rank, int tag) override
    {
        auto work = begin(OpType::SEND, "fabcoll:send", tensors, tensors);
        steps::send(*work, only(tensors), rank, tag);
        return post(work);
    }

    Handle recv(Tensors &tensors, int rank, int tag) override
    {
        auto work = begin(OpType::RECV, "fabcoll:recv", tensors, tensors);
        steps::receive(*work, only(tensors), member(rank, "source"), tag);
        return post(work);
    }

    Handle recvAnysource(Tensors &tensors, int tag) override
    {
        auto work = begin(OpType::RECVANYSOURCE, "fabcoll:recv", tensors, tensors);
        steps::receive(*work, only(tensors), FAB_ANY_RANK, tag);
        return post(work);
    }

private:
    template <class T>
    static const T &only(const std::vector<T> &list)
    {
        FAB_REQUIRE(list.size() == 1, "a rank gives one tensor or list to a call, not ",
                    list.size());
        return list[0];
    }

    static size_t pairs(const Tensors &outputs, const Tensors &inputs)
    {
        FAB_REQUIRE(outputs.size() == inputs.size(), "there are ", inputs.size(), " inputs but ",
                    outputs.size(), " outputs");
        return inputs.size();
    }

    int member(int64_t rank, const char *role) const
    {
        FAB_REQUIRE(rank >= 0 && rank < size_, "the ", role, " is rank ", rank,
                    ", but the group has ranks 0 to ", size_ - 1);
        return static_cast<int>(rank);
    }

    int root_of(const auto &opts) const
    {
        return member(opts.rootRank, "root");
    }

    Work::Pointer begin(OpType type, const char *title, const Tensors &inputs,
                        const Tensors &outputs) const
    {
        return c10::make_intrusive<Work>(rank_, type, title, inputs, outputs);
    }

    Handle run(const Work::Pointer &work, const auto &opts)
    {
        collectives_++;
        milliseconds timeout = opts.timeout > kNoTimeout ? opts.timeout : timeout_.load();
        group_->run(work, limit_of(timeout), !opts.asyncOp);
        return work;
    }

    Handle post(const Work::Pointer &work)
    {
        group_->run(work, limit_of(timeout_), false);
        return work;
    }

    const std::shared_ptr<Group> group_;
    const steps::Seat seat_;
    std::atomic<milliseconds> timeout_;
    const bool is_default_;
    std::atomic<uint64_t> collectives_ = 0;
};

} // namespace fabcoll_torch

#endif
