/* The types and operations, and how each pair is reduced. */
#include "coll/reduce/reduction.h"

#include "base/integer.h"
#include "base/status.h"

const struct fab_dtype_facts fab_dtypes[FAB_DTYPE_LIMIT] = {
    [FAB_I8] = {"i8", 1},           [FAB_U8] = {"u8", 1},
    [FAB_I16] = {"i16", 2},         [FAB_U16] = {"u16", 2},
    [FAB_I32] = {"i32", 4},         [FAB_U32] = {"u32", 4},
    [FAB_I64] = {"i64", 8},         [FAB_U64] = {"u64", 8},
    [FAB_F8E4M3] = {"f8e4m3", 1},   [FAB_F8E5M2] = {"f8e5m2", 1},
    [FAB_F16] = {"f16", 2},         [FAB_BF16] = {"bf16", 2},
    [FAB_F32] = {"f32", 4},         [FAB_F64] = {"f64", 8},
    [FAB_RECORD2] = {"record2", 2}, [FAB_RECORD4] = {"record4", 4},
    [FAB_RECORD8] = {"record8", 8}, [FAB_RECORD16] = {"record16", 16},
};

size_t fab_dtype_size(fab_dtype dtype)
{
    return fab_element_bytes(dtype);
}

const char *fab_dtype_name(fab_dtype dtype)
{
    return fab_element_bytes(dtype) > 0 ? fab_dtypes[dtype].name : NULL;
}

const char *fab_op_name(fab_op op)
{
    static const char *const names[FAB_OP_COUNT] = {
        [FAB_SUM] = "sum",   [FAB_PROD] = "prod", [FAB_MIN] = "min",   [FAB_MAX] = "max",
        [FAB_AVG] = "avg",   [FAB_LAND] = "land", [FAB_LOR] = "lor",   [FAB_LXOR] = "lxor",
        [FAB_BAND] = "band", [FAB_BOR] = "bor",   [FAB_BXOR] = "bxor",
    };
    return (unsigned)op < FAB_OP_COUNT ? names[op] : NULL;
}

static void init_integer_average(struct fab_reduction *reduction, int ranks)
{
    reduction->staged = true;
    reduction->wide_bytes = reduction->element_bytes < 8 ? 8 : 16;
    reduction->average.divisor = ranks;
}

static void init_float_arithmetic(struct fab_reduction *reduction, int ranks, bool reproducible)
{
    reduction->ordered = reproducible;
    reduction->wide_bytes = fab_max(reduction->element_bytes, sizeof(float));
    reduction->staged = reproducible && reduction->element_bytes < sizeof(float);
    if (reduction->op == FAB_AVG) {
        /* Scaling by a power of two keeps the sum finite and changes none of its digits. */
        double scale = 1.0 / (double)(UINT64_C(1) << fab_log2_ceil(ranks));
        reduction->average = (struct fab_average){scale, ranks * scale};
        reduction->staged = true;
    }
}

fab_status fab_reduction_init(struct fab_reduction *reduction, fab_dtype dtype, fab_op op,
                              int ranks, bool reproducible)
{
    size_t bytes = fab_dtype_size(dtype);
    if (bytes == 0)
        return fab_fail(FAB_ERR_ARGUMENT, "type %d is unknown", (int)dtype);
    *reduction = (struct fab_reduction){.element_bytes = bytes,
                                        .partial_bytes = bytes,
                                        .wide_bytes = bytes,
                                        .dtype = dtype,
                                        .op = op};

    if ((unsigned)op >= FAB_OP_COUNT) {
        FAB_TRY(fab_user_op_find(op, &reduction->user));
        reduction->custom = true;
        reduction->ordered = reproducible || !reduction->user.commutative;
        return FAB_OK;
    }

    if (fab_dtype_is_record(dtype))
        return fab_fail(FAB_ERR_ARGUMENT, "operation %s takes numbers only, not %s",
                        fab_op_name(op), fab_dtypes[dtype].name);
    bool integer = dtype <= FAB_U64;
    if (!integer && op > FAB_AVG)
        return fab_fail(FAB_ERR_ARGUMENT, "operation %s takes integer types only, not %s",
                        fab_op_name(op), fab_dtypes[dtype].name);
    reduction->isa = fab_isa_best();
    reduction->scalar = (*fab_isa_scalar.kernels)[dtype][op];
    if (integer && op == FAB_AVG)
        init_integer_average(reduction, ranks);
    else if (!integer && op != FAB_MIN && op != FAB_MAX)
        init_float_arithmetic(reduction, ranks, reproducible);
    if (reduction->staged)
        reduction->partial_bytes = reduction->wide_bytes;
    return FAB_OK;
}
