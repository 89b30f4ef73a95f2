// torch's collectives as fabcoll's. Each function checks its tensors, and adds one step to a work.
#ifndef FAB_TORCH_STEPS_HPP
#define FAB_TORCH_STEPS_HPP

#include "work.hpp"

namespace fabcoll_torch::steps
{

using at::Tensor;
using c10d::ReduceOp;
using Splits = std::vector<int64_t>;

// Who calls, among how many.
struct Seat {
    int rank, size;
};

inline void check_list(const Tensors &list, const Tensor &like, Seat seat)
{
    FAB_REQUIRE(std::ssize(list) == seat.size, "the list has ", list.size(),
                " tensors, but the group has ", seat.size, " ranks");
    for (const Tensor &tensor : list)
        check_same_type(like, tensor);
}

inline void check_whole(const Tensor &whole, const Tensor &part, Seat seat)
{
    check_same_type(whole, part);
    FAB_REQUIRE(whole.numel() == part.numel() * seat.size, seat.size, " blocks of ", part.numel(),
                " elements need a tensor of ", part.numel() * seat.size, ", but it has ",
                whole.numel());
}

// The library sees only the list's counts.
inline void check_own_block(const Tensors &list, const Tensor &own, Seat seat)
{
    check_list(list, own, seat);
    FAB_REQUIRE(list[seat.rank].numel() == own.numel(), "rank ", seat.rank, "'s tensor has ",
                own.numel(), " elements, but its entry in the list has ", list[seat.rank].numel());
}

inline void broadcast(Work &work, Seat seat, const Tensor &tensor, int root)
{
    void *data = seat.rank == root ? const_cast<void *>(work.buffers().read(tensor))
                                   : work.buffers().write(tensor);
    work.add([=, count = count_of(tensor), dtype = dtype_of(tensor)](auto comm, auto opts) {
        return fab_broadcast(comm, data, count, dtype, root, opts);
    });
}

inline void all_reduce(Work &work, const Tensor &tensor, const ReduceOp &op)
{
    Reduction how = reduction_of(op, tensor);
    void *data = work.buffers().update(tensor, how.factor);
    work.add([=, count = count_of(tensor), dtype = dtype_of(tensor)](auto comm, auto opts) {
        return fab_allreduce(comm, data, data, count, dtype, how.op, opts);
    });
}

inline void reduce(Work &work, Seat seat, const Tensor &tensor, const ReduceOp &op, int root)
{
    Reduction how = reduction_of(op, tensor);
    void *recv = seat.rank == root ? work.buffers().update(tensor, how.factor) : nullptr;
    const void *send = seat.rank == root ? recv : work.buffers().read(tensor, how.factor);
    work.add([=, count = count_of(tensor), dtype = dtype_of(tensor)](auto comm, auto opts) {
        return fab_reduce(comm, send, recv, count, dtype, how.op, root, opts);
    });
}

inline void all_gather(Work &work, Seat seat, const Tensor &output, const Tensor &input)
{
    check_whole(output, input, seat);
    void *recv = work.buffers().write(output);
    const void *send = work.buffers().read(input);
    work.add([=, count = count_of(input), dtype = dtype_of(input)](auto comm, auto opts) {
        return fab_allgather(comm, send, recv, count, dtype, opts);
    });
}

inline void all_gather(Work &work, Seat seat, const Tensors &outputs, const Tensor &input)
{
    check_own_block(outputs, input, seat);
    Blocks recv = work.buffers().write_each(outputs);
    const void *send = work.buffers().read(input);
    work.add([=, dtype = dtype_of(input)](auto comm, auto opts) {
        return fab_allgatherv(comm, send, recv.base, recv.counts.data(), recv.offsets.data(), dtype,
                              opts);
    });
}

inline void gather(Work &work, Seat seat, const Tensor &output, const Tensor &input, int root)
{
    if (seat.rank == root)
        check_whole(output, input, seat);
    void *recv = seat.rank == root ? work.buffers().write(output) : nullptr;
    const void *send = work.buffers().read(input);
    work.add([=, count = count_of(input), dtype = dtype_of(input)](auto comm, auto opts) {
        return fab_gather(comm, send, recv, count, dtype, root, opts);
    });
}

inline void gather(Work &work, Seat seat, const Tensors &outputs, const Tensor &input, int root)
{
    if (seat.rank == root)
        check_list(outputs, input, seat);
    Blocks recv = seat.rank == root ? work.buffers().write_each(outputs) : Blocks{};
    const void *send = work.buffers().read(input);
    work.add([=, count = count_of(input), dtype = dtype_of(input)](auto comm, auto opts) {
        return fab_gatherv(comm, send, count, recv.base, recv.counts.data(), recv.offsets.data(),
                           dtype, root, opts);
    });
}

inline void scatter(Work &work, Seat seat, const Tensor &output, const Tensors &inputs, int root)
{
    if (seat.rank == root)
        check_list(inputs, output, seat);
    void *recv = work.buffers().write(output);
    Blocks send = seat.rank == root ? work.buffers().read_each(inputs) : Blocks{};
    work.add([=, count = count_of(output), dtype = dtype_of(output)](auto comm, auto opts) {
        return fab_scatterv(comm, send.base, send.counts.data(), send.offsets.data(), recv, count,
                            dtype, root, opts);
    });
}

inline void reduce_scatter(Work &work, Seat seat, const Tensor &output, const Tensor &input,
                           const ReduceOp &op)
{
    check_whole(input, output, seat);
    Reduction how = reduction_of(op, input);
    void *recv = work.buffers().write(output);
    const void *send = work.buffers().read(input, how.factor);
    work.add([=, count = count_of(output), dtype = dtype_of(output)](auto comm, auto opts) {
        return fab_reduce_scatter(comm, send, recv, count, dtype, how.op, opts);
    });
}

inline void reduce_scatter(Work &work, Seat seat, const Tensor &output, const Tensors &inputs,
                           const ReduceOp &op)
{
    check_own_block(inputs, output, seat);
    Reduction how = reduction_of(op, output);
    void *recv = work.buffers().write(output);
    const void *send = work.buffers().read_joined(inputs, how.factor);
    std::vector<size_t> counts;
    std::ranges::transform(inputs, std::back_inserter(counts), count_of);
    work.add([=, dtype = dtype_of(output)](auto comm, auto opts) {
        return fab_reduce_scatterv(comm, send, recv, counts.data(), dtype, how.op, opts);
    });
}

// Each rank's elements, given its rows. No splits mean equal ones.
inline std::vector<size_t> split(const Tensor &tensor, Splits splits, Seat seat)
{
    FAB_REQUIRE(tensor.dim() > 0, "a tensor without dimensions cannot be split");
    int64_t rows = tensor.size(0), left = rows;
    if (splits.empty()) {
        FAB_REQUIRE(rows % seat.size == 0, rows, " rows do not split evenly among ", seat.size,
                    " ranks");
        splits.assign(seat.size, rows / seat.size);
    }
    FAB_REQUIRE(std::ssize(splits) == seat.size, "there are ", splits.size(),
                " split sizes, but the group has ", seat.size, " ranks");
    std::vector<size_t> counts;
    for (int64_t share : splits) {
        left = share >= 0 && share <= left ? left - share : -1;
        counts.push_back(rows > 0 ? count_of(tensor) / rows * share : 0);
    }
    FAB_REQUIRE(left == 0, "the split sizes ", c10::IntArrayRef(splits), " do not share out ", rows,
                " rows");
    return counts;
}

inline void all_to_all(Work &work, Seat seat, const Tensor &output, const Tensor &input,
                       const Splits &output_splits, const Splits &input_splits)
{
    check_same_type(output, input);
    void *recv = work.buffers().write(output);
    const void *send = work.buffers().read(input);
    std::vector<size_t> received = split(output, output_splits, seat),
                        sent = split(input, input_splits, seat);
    bool even = output_splits.empty() && input_splits.empty();
    FAB_REQUIRE(!even || sent == received, "the input has ", input.numel(),
                " elements, but the output has ", output.numel());
    work.add([=, dtype = dtype_of(input)](auto comm, auto opts) {
        return even ? fab_alltoall(comm, send, recv, sent[0], dtype, opts)
                    : fab_alltoallv(comm, send, sent.data(), nullptr, recv, received.data(),
                                    nullptr, dtype, opts);
    });
}

inline void all_to_all(Work &work, Seat seat, const Tensors &outputs, const Tensors &inputs)
{
    FAB_REQUIRE(!inputs.empty(), "the list of inputs is empty");
    check_list(inputs, inputs[0], seat);
    check_list(outputs, inputs[0], seat);
    Blocks recv = work.buffers().write_each(outputs), send = work.buffers().read_each(inputs);
    work.add([=, dtype = dtype_of(inputs[0])](auto comm, auto opts) {
        return fab_alltoallv(comm, send.base, send.counts.data(), send.offsets.data(), recv.base,
                             recv.counts.data(), recv.offsets.data(), dtype, opts);
    });
}

inline void send(Work &work, const Tensor &tensor, int rank, int tag)
{
    const void *data = work.buffers().read(tensor);
    work.add([=, bytes = tensor.nbytes()](auto comm, auto opts) {
        return fab_send(comm, data, bytes, FAB_U8, rank, tag, opts);
    });
}

inline void receive(Work &work, const Tensor &tensor, int rank, int tag)
{
    FAB_REQUIRE(tag >= 0, "the tag is ", tag, ", but must not be negative");
    void *data = work.buffers().write(tensor);
    work.add([=, bytes = tensor.nbytes(), envelope = work.envelope()](auto comm, auto opts) {
        return fab_recv(comm, data, bytes, FAB_U8, rank, tag, envelope, opts);
    });
}

} // namespace fabcoll_torch::steps

#endif
