/* One element at a time, for any processor and for what the vector kernels leave over. */
#define LANES(bytes) 1
#define TARGET

#include "coll/reduce/table.h"

INLINE i16s lesser_i16(i16s a, i16s b)
{
    return LESSER(i16s);
}

INLINE u16s extend_sign8(packed8 x)
{
    return (u16s){(uint16_t)(int8_t)x[0]};
}

INLINE packed8 pack_low8(u16s x)
{
    return (packed8){(uint8_t)x[0]};
}

INLINE u16s join16(const packed16 *parts)
{
    return parts[0];
}

INLINE u32s unpack_high16(packed16 x)
{
    return (u32s){x[0]} << 16;
}

INLINE packed16 pack_high16(u32s x)
{
    return (packed16){(uint16_t)(x[0] >> 16)};
}

enum {
    F16_MANTISSA_BITS = 10,
    F16_BIAS = 15,
    DROPPED_BITS = F32_MANTISSA_BITS - F16_MANTISSA_BITS
};

#define REBIAS ((uint32_t)(F32_BIAS - F16_BIAS) << F32_MANTISSA_BITS)

INLINE f32s widen_f16(packed16 x)
{
    uint32_t magnitude = x[0] & 0x7fffU, sign = (uint32_t)(x[0] & 0x8000) << 16;
    u32s bits = {(magnitude << DROPPED_BITS) + REBIAS};
    if (magnitude >> F16_MANTISSA_BITS == 0)
        bits = (u32s)(f32s){(float)magnitude * 0x1p-24F};
    else if (magnitude >= F16_INFINITY)
        bits |= F32_INFINITY;
    return (f32s)(bits | sign);
}

/* The last place of 0.5 is worth the least subnormal, so there the adder does the rounding. */
INLINE packed16 round_f16(f32s x)
{
    u32s magnitude = (u32s)x & F32_MAGNITUDE, code;
    if (magnitude[0] > F32_INFINITY)
        return (packed16){F16_NAN};
    if (((f32s)magnitude)[0] < 0x1p-14F)
        code = (u32s)((f32s)magnitude + 0.5F) & 0x7fff;
    else
        code = add_rounding(magnitude - REBIAS, DROPPED_BITS) >> DROPPED_BITS;
    return (packed16){(uint16_t)(fab_min(code[0], F16_INFINITY) | (((u32s)x)[0] >> 16 & 0x8000))};
}

INLINE packed16 cut_to_f16(f32s x)
{
    return round_f16((f32s)((u32s)x & -LAST_KEPT_BIT));
}

const struct fab_isa fab_isa_scalar = {"scalar", &kernels, NULL};
