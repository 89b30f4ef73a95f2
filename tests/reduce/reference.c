#include "tests/reduce/reference.h"

#include <math.h>
#include <string.h>

static const struct format {
    int mantissa_bits, bias;
    uint64_t largest, nan; /* codes; infinity follows the largest, in all but E4M3 */
} formats[DTYPE_COUNT] = {
    [FAB_F8E4M3] = {3, 7, 0x7e, 0x7f},
    [FAB_F8E5M2] = {2, 15, 0x7b, 0x7e},
    [FAB_F16] = {10, 15, 0x7bff, 0x7e00},
    [FAB_BF16] = {7, 127, 0x7f7f, 0x7fc0},
    [FAB_F32] = {23, 127, 0x7f7fffff, 0x7fc00000},
    [FAB_F64] = {52, 1023, 0x7fefffffffffffff, 0x7ff8000000000000},
};

static uint64_t sign_bit(fab_dtype dtype)
{
    return UINT64_C(1) << (8 * fab_dtype_size(dtype) - 1);
}

static uint64_t cut_to_size(fab_dtype dtype, uint64_t bits)
{
    return bits & (2 * sign_bit(dtype) - 1);
}

uint64_t code_at(const void *buffer, size_t index, fab_dtype dtype)
{
    uint64_t code = 0;
    memcpy(&code, (const char *)buffer + index * fab_dtype_size(dtype), fab_dtype_size(dtype));
    return code;
}

void set_code(void *buffer, size_t index, fab_dtype dtype, uint64_t code)
{
    memcpy((char *)buffer + index * fab_dtype_size(dtype), &code, fab_dtype_size(dtype));
}

double value_of(fab_dtype dtype, uint64_t code)
{
    const struct format *format = &formats[dtype];
    uint64_t magnitude = code & ~sign_bit(dtype), one = UINT64_C(1) << format->mantissa_bits;
    int exponent = (int)(magnitude / one);
    double value;
    if (magnitude > format->largest)
        value = magnitude % one == 0 ? INFINITY : NAN;
    else if (exponent == 0)
        value = ldexp((double)magnitude, 1 - format->bias - format->mantissa_bits);
    else
        value =
            ldexp((double)(one + magnitude % one), exponent - format->bias - format->mantissa_bits);
    return code == magnitude ? value : -value;
}

uint64_t code_of(fab_dtype dtype, double value)
{
    const struct format *format = &formats[dtype];
    if (isnan(value))
        return format->nan;
    uint64_t overflow = format->largest + (dtype != FAB_F8E4M3), magnitude = overflow;
    if (isfinite(value)) {
        int least = 1 - format->bias;
        int exponent = value == 0 || ilogb(value) < least ? least : ilogb(value);
        double steps = nearbyint(ldexp(fabs(value), format->mantissa_bits - exponent));
        magnitude = ((uint64_t)(exponent - least) << format->mantissa_bits) + (uint64_t)steps;
    }
    return (magnitude < overflow ? magnitude : overflow) | (signbit(value) ? sign_bit(dtype) : 0);
}

double largest_value(fab_dtype dtype)
{
    return value_of(dtype, formats[dtype].largest);
}

int left_ranks(int ranks)
{
    int left = 1;
    while (2 * left < ranks)
        left *= 2;
    return left;
}

/* A double has more than twice a float's digits, so rounding through it changes nothing. */
static double to_accumulator(fab_dtype dtype, double value)
{
    return dtype == FAB_F64 ? value : (float)value;
}

static double reduce_floats(fab_dtype dtype, fab_op op, const uint64_t *codes, int ranks,
                            double scale)
{
    if (ranks == 1)
        return to_accumulator(dtype, value_of(dtype, codes[0]) * scale);
    int left = left_ranks(ranks);
    double a = reduce_floats(dtype, op, codes, left, scale);
    double b = reduce_floats(dtype, op, codes + left, ranks - left, scale);
    if (op != FAB_MIN && op != FAB_MAX)
        return to_accumulator(dtype, op == FAB_PROD ? a * b : a + b);
    if (isnan(a) || isnan(b))
        return NAN;
    bool a_is_less = a == b ? signbit(a) != 0 : a < b;
    return a_is_less == (op == FAB_MIN) ? a : b;
}

static __int128 integer_of(fab_dtype dtype, uint64_t code)
{
    bool negative = fab_dtype_name(dtype)[0] == 'i' && (code & sign_bit(dtype));
    return negative ? (__int128)code - 2 * (__int128)sign_bit(dtype) : code;
}

static __int128 combine_integers(fab_op op, __int128 a, __int128 b)
{
    switch (op) {
    case FAB_PROD:
        return (uint64_t)a * (uint64_t)b;
    case FAB_MIN:
        return a < b ? a : b;
    case FAB_MAX:
        return a > b ? a : b;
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

uint64_t reference_reduce(fab_dtype dtype, fab_op op, const uint64_t *codes, int ranks)
{
    if (is_float(dtype) && op == FAB_AVG) {
        double scale = ranks == 1 ? 1 : 0.5 / left_ranks(ranks);
        double sum = reduce_floats(dtype, op, codes, ranks, scale);
        return code_of(dtype, to_accumulator(dtype, sum / (ranks * scale)));
    }
    if (is_float(dtype))
        return code_of(dtype, reduce_floats(dtype, op, codes, ranks, 1));

    bool logical = op >= FAB_LAND && op <= FAB_LXOR;
    __int128 total = 0;
    for (int rank = 0; rank < ranks; rank++) {
        __int128 value = logical ? codes[rank] != 0 : integer_of(dtype, codes[rank]);
        total = rank == 0 ? value : combine_integers(op, total, value);
    }
    return cut_to_size(dtype, (uint64_t)(op == FAB_AVG ? total / ranks : total));
}

/* SplitMix64. */
uint64_t random_bits(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

uint64_t random_below(uint64_t *state, uint64_t bound)
{
    return random_bits(state) % bound;
}

uint64_t random_code(uint64_t *state, fab_dtype dtype)
{
    uint64_t bits = random_bits(state), kind = random_below(state, 16);
    if (kind == 0) {
        uint64_t edge = bits & 4 ? formats[dtype].largest + 1 : 0;
        return cut_to_size(dtype, edge + (bits & 3) - 1 + (bits & sign_bit(dtype)));
    }
    if (kind < 3 || (!is_float(dtype) && kind < 13))
        return cut_to_size(dtype, bits);
    if (!is_float(dtype))
        return cut_to_size(dtype, bits % 5 - 2);
    return code_of(dtype, ldexp((double)(int64_t)bits, (int)(kind % 4) - 63));
}
