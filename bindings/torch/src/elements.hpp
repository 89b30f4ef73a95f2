// torch's element types and operations, in fabcoll's terms.
#ifndef FAB_TORCH_ELEMENTS_HPP
#define FAB_TORCH_ELEMENTS_HPP

#include <fabcoll.h>
#include <torch/csrc/distributed/c10d/Types.hpp>

#include <optional>

// Refuses a call before anything has been sent.
#define FAB_REQUIRE(condition, ...) TORCH_CHECK(condition, "fabcoll: ", __VA_ARGS__)

namespace fabcoll_torch
{

// A complex number counts as two reals.
inline std::optional<fab_dtype> find_dtype(at::ScalarType type)
{
    // clang-format off
    switch (c10::toRealValueType(type)) {
    case at::kChar:          return FAB_I8;
    case at::kBool:
    case at::kByte:          return FAB_U8;
    case at::kShort:         return FAB_I16;
    case at::kUInt16:        return FAB_U16;
    case at::kInt:           return FAB_I32;
    case at::kUInt32:        return FAB_U32;
    case at::kLong:          return FAB_I64;
    case at::kUInt64:        return FAB_U64;
    case at::kFloat8_e4m3fn: return FAB_F8E4M3;
    case at::kFloat8_e5m2:   return FAB_F8E5M2;
    case at::kHalf:          return FAB_F16;
    case at::kBFloat16:      return FAB_BF16;
    case at::kFloat:         return FAB_F32;
    case at::kDouble:        return FAB_F64;
    default:                 return std::nullopt;
    }
    // clang-format on
}

// Types that fabcoll does not know travel as bytes.
inline fab_dtype dtype_of(const at::Tensor &tensor)
{
    return find_dtype(tensor.scalar_type()).value_or(FAB_U8);
}

inline size_t count_of(const at::Tensor &tensor)
{
    return tensor.nbytes() / fab_dtype_size(dtype_of(tensor));
}

struct Reduction {
    fab_op op;
    std::optional<double> factor = std::nullopt; // by which each rank first multiplies its input
};

inline double factor_of(const c10d::ReduceOp &op)
{
    const auto *given = dynamic_cast<c10d::NCCLPreMulSumSupplement *>(op.supplement_.get());
    FAB_REQUIRE(given, "PREMUL_SUM came without its factor");
    return given->tensor_factor.defined() ? given->tensor_factor.item<double>()
                                          : given->double_factor;
}

inline Reduction reduction_of(const c10d::ReduceOp &op, const at::Tensor &tensor)
{
    using Op = c10d::ReduceOp;
    at::ScalarType type = tensor.scalar_type();
    bool boolean = type == at::kBool, complex = c10::isComplexType(type);
    FAB_REQUIRE(find_dtype(type), "tensors of ", type, " can be moved, but not reduced");
    FAB_REQUIRE(!complex || op.op_ == Op::SUM || op.op_ == Op::AVG || op.op_ == Op::PREMUL_SUM,
                "complex tensors can only be summed or averaged");

    switch (op.op_) {
    case Op::SUM:
        return {boolean ? FAB_LOR : FAB_SUM};
    case Op::AVG:
        FAB_REQUIRE(!boolean, "Bool tensors cannot be averaged");
        return {FAB_AVG};
    case Op::PRODUCT:
        return {FAB_PROD};
    case Op::MIN:
        return {FAB_MIN};
    case Op::MAX:
        return {FAB_MAX};
    case Op::BAND:
        return {FAB_BAND};
    case Op::BOR:
        return {FAB_BOR};
    case Op::BXOR:
        return {FAB_BXOR};
    case Op::PREMUL_SUM:
        FAB_REQUIRE(complex || c10::isFloatingType(type), "PREMUL_SUM takes floats, not ", type);
        return {FAB_SUM, factor_of(op)};
    default:
        FAB_REQUIRE(false, "the ReduceOp ", static_cast<int>(op.op_), " is unknown");
    }
}

} // namespace fabcoll_torch

#endif
