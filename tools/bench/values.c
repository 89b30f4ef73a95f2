#include "tools/bench/values.h"

#include "base/integer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static int width(fab_dtype dtype)
{
    return 8 * (int)fab_dtype_size(dtype);
}

/* Whether `rank` is one of `few` consecutive ranks that `place` picks. */
static bool is_picked(const struct bench_values *values, uint64_t place, int rank, int few)
{
    return (int)((place + rank) % values->ranks) < few;
}

/* ---- Floats ---- */

static int fraction_bits(fab_dtype dtype)
{
    static const int bits[] = {[FAB_F8E4M3] = 3, [FAB_F8E5M2] = 2, [FAB_F16] = 10,
                               [FAB_BF16] = 7,   [FAB_F32] = 23,   [FAB_F64] = 52};
    return (size_t)dtype < FAB_LENGTH(bits) ? bits[dtype] : 0;
}

bool bench_dtype_is_float(fab_dtype dtype)
{
    return fraction_bits(dtype) > 0;
}

static int exponent_bias(fab_dtype dtype)
{
    return (1 << (width(dtype) - fraction_bits(dtype) - 2)) - 1;
}

/* Takes zero and normal numbers only. */
static uint64_t encode(fab_dtype dtype, double value)
{
    if (value == 0)
        return 0;
    int exponent, bits = fraction_bits(dtype);
    /* The significand's leading 1 adds one to the exponent field, as does a carry from rounding. */
    uint64_t significand = llrint(ldexp(frexp(fabs(value), &exponent), bits + 1));
    uint64_t magnitude = ((uint64_t)(exponent + exponent_bias(dtype) - 2) << bits) + significand;
    return magnitude | (uint64_t)(value < 0) << (width(dtype) - 1);
}

/* Infinities and NaNs come out as huge numbers. */
static double decode(fab_dtype dtype, uint64_t element)
{
    int bits = fraction_bits(dtype);
    uint64_t sign = UINT64_C(1) << (width(dtype) - 1), one = UINT64_C(1) << bits;
    int exponent = (int)((element & ~sign) >> bits);
    double significand = exponent ? (double)(element % one + one) : 2.0 * (double)(element % one);
    double magnitude = ldexp(significand, exponent - exponent_bias(dtype) - bits);
    return element & sign ? -magnitude : magnitude;
}

static double float_input(const struct bench_values *values, uint64_t place, int rank)
{
    uint64_t random = fab_hash(place, rank);
    double sign = random >> 63 ? -1 : 1;
    if (values->op == FAB_AVG)
        return (double)(1 + random % 8);
    if (values->op == FAB_PROD)
        return !is_picked(values, place, rank, 4) ? sign : ldexp(sign, (int)(random % 3) - 1);

    /* Integers up to `exact` are all representable, so no partial sum may pass it. In the narrow
     * types that leaves room for only some ranks to contribute to each element. */
    size_t exact = (size_t)2 << fab_min(fraction_bits(values->dtype), 23);
    int few = (int)fab_min(values->ranks, exact / 4);
    return is_picked(values, place, rank, few) ? sign * (double)(1 + random % (exact / few)) : 0;
}

static uint64_t float_reduce(const struct bench_values *values, uint64_t place, int ranks)
{
    double result = float_input(values, place, 0);
    for (int rank = 1; rank < ranks; rank++) {
        double input = float_input(values, place, rank);
        result = values->op == FAB_PROD  ? result * input
                 : values->op == FAB_MIN ? fmin(result, input)
                 : values->op == FAB_MAX ? fmax(result, input)
                                         : result + input;
    }
    return encode(values->dtype, values->op == FAB_AVG ? result / ranks : result);
}

bool bench_values_close(const struct bench_values *values, uint64_t actual, uint64_t expected)
{
    fab_dtype dtype = values->dtype;
    if (values->op != FAB_AVG || !bench_dtype_is_float(dtype))
        return false;
    /* One step of the type itself, and a rounding for each rank in f32 or better. */
    double allowed = ldexp(1, -fraction_bits(dtype)) +
                     ldexp(values->ranks, -fraction_bits(dtype == FAB_F64 ? FAB_F64 : FAB_F32));
    return fabs(decode(dtype, actual) / decode(dtype, expected) - 1) <= allowed;
}

/* ---- Integers ---- */

static bool is_signed(fab_dtype dtype)
{
    return dtype == FAB_I8 || dtype == FAB_I16 || dtype == FAB_I32 || dtype == FAB_I64;
}

static uint64_t narrow(fab_dtype dtype, uint64_t value)
{
    return value & UINT64_MAX >> (64 - width(dtype));
}

static int64_t widen(fab_dtype dtype, uint64_t element)
{
    uint64_t sign = (uint64_t)is_signed(dtype) << (width(dtype) - 1);
    return (int64_t)((element ^ sign) - sign);
}

static bool is_below(fab_dtype dtype, uint64_t a, uint64_t b)
{
    return is_signed(dtype) ? widen(dtype, a) < widen(dtype, b) : a < b;
}

static uint64_t integer_input(const struct bench_values *values, uint64_t place, int rank)
{
    /* With random input from every rank, most results of an AND or OR would be the same. */
    uint64_t random = fab_hash(place, rank);
    bool picked = is_picked(values, place, rank, 2), heads = random >> 63;
    switch (values->op) {
    case FAB_PROD:
        return random | 1;
    case FAB_AVG:
        return random % 128 - (is_signed(values->dtype) ? 64 : 0);
    case FAB_LAND:
        return !picked || heads;
    case FAB_LOR:
        return picked && heads;
    case FAB_LXOR:
        return heads;
    case FAB_BAND:
        return picked ? random : UINT64_MAX;
    case FAB_BOR:
        return picked ? random : 0;
    default:
        return random;
    }
}

static uint64_t integer_combine(const struct bench_values *values, uint64_t a, uint64_t b)
{
    switch (values->op) {
    case FAB_PROD:
        return a * b;
    case FAB_MIN:
        return is_below(values->dtype, a, b) ? a : b;
    case FAB_MAX:
        return is_below(values->dtype, a, b) ? b : a;
    case FAB_LAND:
    case FAB_BAND:
        return a & b;
    case FAB_LOR:
    case FAB_BOR:
        return a | b;
    case FAB_LXOR:
    case FAB_BXOR:
        return a ^ b;
    default:
        return a + b;
    }
}

static uint64_t integer_reduce(const struct bench_values *values, uint64_t place, int ranks)
{
    if (values->op == FAB_AVG) {
        int64_t sum = 0;
        for (int rank = 0; rank < ranks; rank++)
            sum += (int64_t)integer_input(values, place, rank);
        return narrow(values->dtype, sum / ranks);
    }
    uint64_t result = bench_values_input(values, place, 0);
    for (int rank = 1; rank < ranks; rank++)
        result = integer_combine(values, result, bench_values_input(values, place, rank));
    return narrow(values->dtype, result);
}

/* ---- Either ---- */

uint64_t bench_values_input(const struct bench_values *values, uint64_t place, int rank)
{
    if (bench_dtype_is_float(values->dtype))
        return encode(values->dtype, float_input(values, place, rank));
    return narrow(values->dtype, integer_input(values, place, rank));
}

uint64_t bench_values_reduce(const struct bench_values *values, uint64_t place, int ranks)
{
    if (bench_dtype_is_float(values->dtype))
        return float_reduce(values, place, ranks);
    return integer_reduce(values, place, ranks);
}

void bench_values_format(fab_dtype dtype, uint64_t element, char *text, size_t size)
{
    if (bench_dtype_is_float(dtype))
        snprintf(text, size, "%.9g (0x%" PRIx64 ")", decode(dtype, element), element);
    else if (is_signed(dtype))
        snprintf(text, size, "%" PRId64, widen(dtype, element));
    else
        snprintf(text, size, "%" PRIu64, element);
}
