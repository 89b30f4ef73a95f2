/* One element at a time, for any processor and for what the vector kernels leave over. */
#define LANES(bytes) 1
#define TARGET

#include "coll/reduce/table.h"

INLINE i32s lesser_i32(i32s a, i32s b)
{
    return LESSER(i32s);
}

INLINE i32s greater_i32(i32s a, i32s b)
{
    return GREATER(i32s);
}

INLINE packed16 unpack_high8(packed8 x)
{
    return (packed16){(uint16_t)(x[0] << 8)};
}

INLINE packed8 pack_low8(u32s x)
{
    return (packed8){(uint8_t)x[0]};
}

INLINE u32s unpack_high16(packed16 x)
{
    return (u32s){x[0]} << 16;
}

INLINE packed16 pack_high16(u32s x)
{
    return (packed16){(uint16_t)(x[0] >> 16)};
}

INLINE f32s widen_f16(packed16 x)
{
    uint32_t magnitude = x[0] & 0x7fffU, sign = (uint32_t)(x[0] & 0x8000) << 16;
    u32s bits = {(magnitude << (F32_MANTISSA_BITS - F16.mantissa_bits)) +
                 ((F32_BIAS - F16.bias) << F32_MANTISSA_BITS)};
    if (magnitude >> F16.mantissa_bits == 0)
        bits = (u32s)(f32s){(float)magnitude * 0x1p-24F};
    else if (magnitude >= (uint32_t)F16.overflow)
        bits |= F32_INFINITY;
    return (f32s)(bits | sign);
}

INLINE packed16 round_f16(f32s x)
{
    return (packed16){(uint16_t)narrow_minifloat(x, F16)[0]};
}

const struct fab_isa fab_isa_scalar = {"scalar", &kernels, NULL};
