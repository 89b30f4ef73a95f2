#ifdef __x86_64__

#define LANES(bytes) (64 / (bytes))
#ifndef TARGET /* the tests also build this file for processors without AVX-512 */
#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq")))
#endif

#include "coll/reduce/plain_bytes.h"
#include "coll/reduce/table.h"

#include <immintrin.h>

INLINE i16s lesser_i16(i16s a, i16s b)
{
    return (i16s)_mm512_min_epi16((__m512i)a, (__m512i)b);
}

INLINE u16s extend_sign8(packed8 x)
{
    return (u16s)_mm512_cvtepi8_epi16((__m256i)x);
}

INLINE packed8 pack_low8(u16s x)
{
    return (packed8)_mm512_cvtepi16_epi8((__m512i)x);
}

INLINE u16s join16(const packed16 *parts)
{
    return (u16s)_mm512_inserti64x4(_mm512_castsi256_si512((__m256i)parts[0]), (__m256i)parts[1],
                                    1);
}

INLINE u32s unpack_high16(packed16 x)
{
    return (u32s)_mm512_cvtepu16_epi32((__m256i)x) << 16;
}

INLINE packed16 pack_high16(u32s x)
{
    return (packed16)_mm512_cvtepi32_epi16((__m512i)(x >> 16));
}

INLINE f32s widen_f16(packed16 x)
{
    return (f32s)_mm512_cvtph_ps((__m256i)x);
}

INLINE packed16 round_f16(f32s x)
{
    return (packed16)_mm512_cvtps_ph((__m512)x, _MM_FROUND_TO_NEAREST_INT);
}

INLINE packed16 cut_to_f16(f32s x)
{
    return (packed16)_mm512_cvtps_ph((__m512)x, _MM_FROUND_TO_ZERO);
}

INLINE i8s table_i8(const byte_table table)
{
    return (i8s)_mm512_broadcast_i32x4(_mm_loadu_si128((const void *)table));
}

INLINE i8s look_up_i8(i8s table, i8s index)
{
    return (i8s)_mm512_shuffle_epi8((__m512i)table, (__m512i)index);
}

INLINE i8s lesser_i8(i8s a, i8s b)
{
    return (i8s)_mm512_min_epi8((__m512i)a, (__m512i)b);
}

INLINE i8s greater_i8(i8s a, i8s b)
{
    return (i8s)_mm512_max_epi8((__m512i)a, (__m512i)b);
}

INLINE i8s add_saturating_i8(i8s a, i8s b)
{
    return (i8s)_mm512_adds_epi8((__m512i)a, (__m512i)b);
}

INLINE i8s subtract_saturating_i8(i8s a, i8s b)
{
    return (i8s)_mm512_subs_epi8((__m512i)a, (__m512i)b);
}

INLINE i8s mean_u8(i8s a, i8s b)
{
    return (i8s)_mm512_avg_epu8((__m512i)a, (__m512i)b);
}

INLINE bool any_negative_i8(i8s x)
{
    return _mm512_movepi8_mask((__m512i)x) != 0;
}

INLINE i16s even_times_128(i8s x)
{
    return (i16s)_mm512_maddubs_epi16((__m512i)SPLAT(u16s, 128), (__m512i)x);
}

const struct fab_isa fab_isa_avx512 = {"avx512", &kernels, &fab_isa_avx2};

#endif
