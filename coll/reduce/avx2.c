#ifdef __x86_64__

#define LANES(bytes) (32 / (bytes))
#define TARGET       __attribute__((target("avx2,f16c")))

#include "coll/reduce/table.h"

#include <immintrin.h>

INLINE i16s lesser_i16(i16s a, i16s b)
{
    return (i16s)_mm256_min_epi16((__m256i)a, (__m256i)b);
}

INLINE u16s extend_sign8(packed8 x)
{
    return (u16s)_mm256_cvtepi8_epi16((__m128i)x);
}

INLINE packed8 pack_low8(u16s x)
{
    return (packed8)_mm_packus_epi16(_mm256_castsi256_si128((__m256i)x),
                                     _mm256_extracti128_si256((__m256i)x, 1));
}

INLINE u16s join16(const packed16 *parts)
{
    return (u16s)_mm256_set_m128i((__m128i)parts[1], (__m128i)parts[0]);
}

INLINE u32s unpack_high16(packed16 x)
{
    /* The load does the broadcast, which leaves one shuffle. A negative index gives zero. */
    __m256i spread = _mm256_setr_epi16(-1, 0x0100, -1, 0x0302, -1, 0x0504, -1, 0x0706, //
                                       -1, 0x0908, -1, 0x0b0a, -1, 0x0d0c, -1, 0x0f0e);
    return (u32s)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256((__m128i)x), spread);
}

INLINE packed16 pack_high16(u32s x)
{
    __m256i halves = _mm256_shuffle_epi8((__m256i)x, _mm256_set1_epi64x(0x0f0e0b0a07060302));
    return (packed16)_mm256_castsi256_si128(_mm256_permute4x64_epi64(halves, 0x08));
}

INLINE f32s widen_f16(packed16 x)
{
    return (f32s)_mm256_cvtph_ps((__m128i)x);
}

INLINE packed16 round_f16(f32s x)
{
    return (packed16)_mm256_cvtps_ph((__m256)x, _MM_FROUND_TO_NEAREST_INT);
}

INLINE packed16 cut_to_f16(f32s x)
{
    return (packed16)_mm256_cvtps_ph((__m256)x, _MM_FROUND_TO_ZERO);
}

/* clang-format off */
#define ROW(n)     {[0 ... LANES(1) - 1] = (n)}
/* clang-format on */
#define ROWS_4(n)  ROW(n), ROW((n) + 1), ROW((n) + 2), ROW((n) + 3)
#define ROWS_16(n) ROWS_4(n), ROWS_4((n) + 4), ROWS_4((n) + 8), ROWS_4((n) + 12)
#define ROWS_64(n) ROWS_16(n), ROWS_16((n) + 16), ROWS_16((n) + 32), ROWS_16((n) + 48)

/* Sixteen registers cannot hold the constants, and GCC would build them anew at each step, on the
 * units that are short. A load is free there, so it is given a table that it cannot see into. */
INLINE i8s all_i8(int8_t value)
{
    _Alignas(i8s) static const uint8_t rows[][LANES(1)] = {ROWS_64(0), ROWS_64(64), ROWS_64(128),
                                                           ROWS_64(192)};
    const i8s *table = (const void *)rows;
    __asm__("" : "+r"(table));
    return table[(uint8_t)value];
}

/* Likewise, or it would widen the table with a shuffle. */
INLINE i8s table_i8(const byte_table table)
{
    __asm__("" : "+r"(table));
    return (i8s)_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table));
}

INLINE i8s look_up_i8(i8s table, i8s index)
{
    return (i8s)_mm256_shuffle_epi8((__m256i)table, (__m256i)index);
}

/* Left to itself, GCC puts off short chains to the end of the long one, and loads twice. */
INLINE i8s in_order(i8s x)
{
    __asm__ volatile("" : "+x"(x));
    return x;
}

INLINE i8s lesser_i8(i8s a, i8s b)
{
    return (i8s)_mm256_min_epi8((__m256i)a, (__m256i)b);
}

INLINE i8s greater_i8(i8s a, i8s b)
{
    return (i8s)_mm256_max_epi8((__m256i)a, (__m256i)b);
}

INLINE i8s add_saturating_i8(i8s a, i8s b)
{
    return (i8s)_mm256_adds_epi8((__m256i)a, (__m256i)b);
}

INLINE i8s subtract_saturating_i8(i8s a, i8s b)
{
    return (i8s)_mm256_subs_epi8((__m256i)a, (__m256i)b);
}

INLINE i8s mean_u8(i8s a, i8s b)
{
    return (i8s)_mm256_avg_epu8((__m256i)a, (__m256i)b);
}

INLINE i8s signed_as_i8(i8s sign, i8s x)
{
    return (i8s)_mm256_sign_epi8((__m256i)x, (__m256i)sign);
}

INLINE i8s if_negative_i8(i8s test, i8s yes, i8s no)
{
    return (i8s)_mm256_blendv_epi8((__m256i)no, (__m256i)yes, (__m256i)test);
}

INLINE bool any_negative_i8(i8s x)
{
    return _mm256_movemask_epi8((__m256i)x) != 0;
}

INLINE i16s even_times_128(i8s x)
{
    return (i16s)_mm256_maddubs_epi16((__m256i)SPLAT(u16s, 128), (__m256i)x);
}

const struct fab_isa fab_isa_avx2 = {"avx2", &kernels, NULL};

#endif
