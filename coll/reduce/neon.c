#ifdef __aarch64__

#define LANES(bytes) (16 / (bytes))
#define TARGET

#include "coll/reduce/plain_bytes.h"
#include "coll/reduce/table.h"

#include <arm_neon.h>

INLINE i16s lesser_i16(i16s a, i16s b)
{
    return (i16s)vminq_s16((int16x8_t)a, (int16x8_t)b);
}

INLINE u16s extend_sign8(packed8 x)
{
    return (u16s)vmovl_s8((int8x8_t)x);
}

INLINE packed8 pack_low8(u16s x)
{
    return (packed8)vmovn_u16((uint16x8_t)x);
}

INLINE u16s join16(const packed16 *parts)
{
    return (u16s)vcombine_u16((uint16x4_t)parts[0], (uint16x4_t)parts[1]);
}

INLINE u32s unpack_high16(packed16 x)
{
    return (u32s)vshll_n_u16((uint16x4_t)x, 16);
}

INLINE packed16 pack_high16(u32s x)
{
    return (packed16)vshrn_n_u32((uint32x4_t)x, 16);
}

INLINE f32s widen_f16(packed16 x)
{
    return (f32s)vcvt_f32_f16((float16x4_t)x);
}

INLINE packed16 round_f16(f32s x)
{
    return (packed16)vcvt_f16_f32((float32x4_t)x);
}

/* What is left is exact in an f16, or too small or too large to matter. */
INLINE packed16 cut_to_f16(f32s x)
{
    return round_f16((f32s)((u32s)x & -LAST_KEPT_BIT));
}

INLINE i8s table_i8(const byte_table table)
{
    return (i8s)vld1q_s8(table);
}

INLINE i8s look_up_i8(i8s table, i8s index)
{
    return (i8s)vqtbl1q_s8((int8x16_t)table, (uint8x16_t)((u8s)index & 0x8f));
}

INLINE i8s lesser_i8(i8s a, i8s b)
{
    return (i8s)vminq_s8((int8x16_t)a, (int8x16_t)b);
}

INLINE i8s greater_i8(i8s a, i8s b)
{
    return (i8s)vmaxq_s8((int8x16_t)a, (int8x16_t)b);
}

INLINE i8s add_saturating_i8(i8s a, i8s b)
{
    return (i8s)vqaddq_s8((int8x16_t)a, (int8x16_t)b);
}

INLINE i8s subtract_saturating_i8(i8s a, i8s b)
{
    return (i8s)vqsubq_s8((int8x16_t)a, (int8x16_t)b);
}

INLINE i8s mean_u8(i8s a, i8s b)
{
    return (i8s)vrhaddq_u8((uint8x16_t)a, (uint8x16_t)b);
}

INLINE bool any_negative_i8(i8s x)
{
    return vminvq_s8((int8x16_t)x) < 0;
}

INLINE i16s even_times_128(i8s x)
{
    return (i16s)((u16s)x << 8) >> 1;
}

const struct fab_isa fab_isa_neon = {"neon", &kernels, NULL};

#endif
