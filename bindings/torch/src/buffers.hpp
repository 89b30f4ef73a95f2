// The memory of one call. A tensor is used where it lies if it can be, and else through a copy.
#ifndef FAB_TORCH_BUFFERS_HPP
#define FAB_TORCH_BUFFERS_HPP

#include "elements.hpp"

#include <ATen/ATen.h>
#include <ATen/MemoryOverlap.h>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace fabcoll_torch
{

using Tensors = std::vector<at::Tensor>;

inline const at::Tensor &checked(const at::Tensor &tensor)
{
    FAB_REQUIRE(tensor.is_cpu(), "only CPU tensors are supported, but this one is on ",
                tensor.device());
    FAB_REQUIRE(tensor.layout() == at::kStrided,
                "sparse tensors are not supported, nor other layouts than strided; this one is ",
                tensor.layout(), ", so convert it with to_dense()");
    FAB_REQUIRE(!tensor.is_nested() && !tensor.is_quantized(),
                "nested and quantized tensors are not supported");
    return tensor;
}

inline void check_same_type(const at::Tensor &one, const at::Tensor &other)
{
    FAB_REQUIRE(checked(one).scalar_type() == checked(other).scalar_type(),
                "the tensors of a call must have one dtype, but these have ", one.scalar_type(),
                " and ", other.scalar_type());
}

// A block for each rank, as the uneven collectives take them.
struct Blocks {
    void *base = nullptr;
    std::vector<size_t> counts, offsets;
};

class Buffers
{
public:
    const void *read(const at::Tensor &tensor, std::optional<double> factor = std::nullopt)
    {
        Unrecorded unrecorded;
        at::Tensor source = factor ? checked(tensor).mul(*factor) : tensor;
        if (!is_plain(source))
            source = source.clone(at::MemoryFormat::Contiguous);
        return inputs_.emplace_back(std::move(source)).const_data_ptr();
    }

    void *write(const at::Tensor &tensor) { return place(tensor).mutable_data_ptr(); }

    // For a tensor that is read and then written.
    void *update(const at::Tensor &tensor, std::optional<double> factor = std::nullopt)
    {
        Unrecorded unrecorded;
        at::Tensor target = place(tensor);
        if (!target.is_same(tensor))
            target.copy_(tensor);
        if (factor)
            target.mul_(*factor);
        return target.mutable_data_ptr();
    }

    // The tensors of a list stay where they are: offsets reach from the lowest to all the others.
    Blocks read_each(const Tensors &tensors)
    {
        return describe(tensors, [this](const at::Tensor &tensor) { return read(tensor); });
    }

    Blocks write_each(const Tensors &tensors)
    {
        return describe(tensors, [this](const at::Tensor &tensor) { return write(tensor); });
    }

    // For a call that has no offsets.
    const void *read_joined(const Tensors &tensors, std::optional<double> factor)
    {
        Unrecorded unrecorded;
        Tensors flat;
        for (const at::Tensor &tensor : tensors)
            flat.push_back(checked(tensor).reshape(-1));
        at::Tensor joined = at::cat(flat);
        return read(factor ? joined.mul_(*factor) : joined);
    }

    // Once the call has succeeded.
    void deliver() const
    {
        Unrecorded unrecorded;
        for (const auto &[tensor, copy] : copies_)
            tensor.copy_(copy);
    }

private:
    // A copy must be as invisible to autograd as fabcoll's own writes are.
    using Unrecorded = at::AutoDispatchBelowADInplaceOrView;

    static bool is_plain(const at::Tensor &tensor)
    {
        return checked(tensor).is_contiguous() && !tensor.is_conj() && !tensor.is_neg() &&
               address(tensor.const_data_ptr()) % fab_dtype_size(dtype_of(tensor)) == 0;
    }

    static uintptr_t address(const void *pointer) { return reinterpret_cast<uintptr_t>(pointer); }

    at::Tensor place(const at::Tensor &tensor)
    {
        if (is_plain(tensor))
            return tensor;
        FAB_REQUIRE(at::has_internal_overlap(tensor) != at::MemOverlap::Yes,
                    "an expanded tensor cannot take a result, since its elements share memory");
        return copies_.emplace_back(tensor, at::empty(tensor.sizes(), tensor.options())).second;
    }

    template <class Locate>
    static Blocks describe(const Tensors &tensors, Locate locate)
    {
        Blocks blocks;
        uintptr_t lowest = UINTPTR_MAX;
        for (const at::Tensor &tensor : tensors) {
            blocks.offsets.push_back(address(locate(tensor)));
            blocks.counts.push_back(count_of(tensor));
            if (tensor.numel() > 0)
                lowest = std::min(lowest, blocks.offsets.back());
        }
        for (size_t i = 0; i < tensors.size(); i++) {
            size_t &offset = blocks.offsets[i];
            offset =
                blocks.counts[i] ? (offset - lowest) / fab_dtype_size(dtype_of(tensors[i])) : 0;
        }
        blocks.base = lowest == UINTPTR_MAX ? nullptr : reinterpret_cast<void *>(lowest);
        return blocks;
    }

    Tensors inputs_;                                        // kept alive
    std::vector<std::pair<at::Tensor, at::Tensor>> copies_; // an output, and its stand-in
};

} // namespace fabcoll_torch

#endif
