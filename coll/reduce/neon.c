#ifdef __aarch64__

#define LANES(bytes) (16 / (bytes))
#define TARGET

#include "coll/reduce/plain_bytes.h"
#include "coll/reduce/table.h"

#include <arm_neon.h>

INLINE i32s lesser_i32(i32s a, i32s b)
{
    return (i32s)vminq_s32((int32x4_t)a, (int32x4_t)b);
}

INLINE i32s greater_i32(i32s a, i32s b)
{
    return (i32s)vmaxq_s32((int32x4_t)a, (int32x4_t)b);
}

INLINE packed16 unpack_high8(packed8 x)
{
    return (packed16)vget_low_u16(vshll_n_u8(vcreate_u8((uint32_t)x), 8));
}

INLINE packed8 pack_low8(u32s x)
{
    uint16x4_t words = vmovn_u32((uint32x4_t)x);
    return (packed8)vget_lane_u32(vreinterpret_u32_u8(vmovn_u16(vcombine_u16(words, words))), 0);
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

const struct fab_isa fab_isa_neon = {"neon", &kernels, NULL};

#endif
