/* The AVX-512 kernels' source, for a processor with AVX2 alone. The compiler splits the 64-byte
 * vectors, and its intrinsics are replaced by what Intel's guide says that they do. This tests
 * the source at its real width, but not the instructions that it is normally compiled to. */
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,f16c")))

#pragma GCC diagnostic ignored "-Wpsabi" /* every function that takes a vector is inlined */

#define LOWERED(type, lanes) __attribute__((vector_size(sizeof(type) * (lanes)))) type
#define RESIZE(x, from, to)                                                                        \
    __builtin_convertvector((LOWERED(from, sizeof(x) / sizeof(from)))(x),                          \
                            LOWERED(to, sizeof(x) / sizeof(from)))

#undef _mm512_cvtps_ph
#define _mm512_min_epi16(a, b)   SELECT(i16s, (i16s)(a) < (i16s)(b), a, b)
#define _mm512_cvtepi8_epi16(x)  RESIZE(x, int8_t, int16_t)
#define _mm512_cvtepi16_epi8(x)  RESIZE(x, uint16_t, uint8_t)
#define _mm512_cvtepu16_epi32(x) RESIZE(x, uint16_t, uint32_t)
#define _mm512_cvtepi32_epi16(x) RESIZE(x, uint32_t, uint16_t)

/* Those on bytes do the same in each half as AVX2's. */
#define HALF(x, at)           __builtin_shufflevector(x, x, at, (at) + 1, (at) + 2, (at) + 3)
#define JOIN(low, high)       __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7)
#define BY_HALVES(name, a, b) JOIN(name(HALF(a, 0), HALF(b, 0)), name(HALF(a, 4), HALF(b, 4)))

#undef _mm512_inserti64x4
#define _mm512_castsi256_si512(x)          JOIN(x, x)
#define _mm512_inserti64x4(x, high, place) JOIN(HALF(x, 0), high)
#define _mm512_broadcast_i32x4(x)          __builtin_shufflevector(x, x, 0, 1, 0, 1, 0, 1, 0, 1)
#define _mm512_movepi8_mask(x)                                                                     \
    ((uint32_t)_mm256_movemask_epi8(HALF(x, 0)) |                                                  \
     (uint64_t)(uint32_t)_mm256_movemask_epi8(HALF(x, 4)) << 32)
#define _mm512_shuffle_epi8(a, b)  BY_HALVES(_mm256_shuffle_epi8, a, b)
#define _mm512_min_epi8(a, b)      BY_HALVES(_mm256_min_epi8, a, b)
#define _mm512_max_epi8(a, b)      BY_HALVES(_mm256_max_epi8, a, b)
#define _mm512_adds_epi8(a, b)     BY_HALVES(_mm256_adds_epi8, a, b)
#define _mm512_subs_epi8(a, b)     BY_HALVES(_mm256_subs_epi8, a, b)
#define _mm512_maddubs_epi16(a, b) BY_HALVES(_mm256_maddubs_epi16, a, b)
#define _mm512_avg_epu8(a, b)      BY_HALVES(_mm256_avg_epu8, a, b)

#define _mm512_cvtph_ps(x)                                                                         \
    __builtin_shufflevector(_mm256_cvtph_ps(_mm256_extracti128_si256(x, 0)),                       \
                            _mm256_cvtph_ps(_mm256_extracti128_si256(x, 1)), 0, 1, 2, 3, 4, 5, 6,  \
                            7, 8, 9, 10, 11, 12, 13, 14, 15)
#define _mm512_cvtps_ph(x, rounding)                                                               \
    _mm256_set_m128i(                                                                              \
        _mm256_cvtps_ph(__builtin_shufflevector(x, x, 8, 9, 10, 11, 12, 13, 14, 15), rounding),    \
        _mm256_cvtps_ph(__builtin_shufflevector(x, x, 0, 1, 2, 3, 4, 5, 6, 7), rounding))

#include "coll/reduce/avx512.c" // NOLINT(bugprone-suspicious-include)

const struct fab_isa *fab_isa_best(void)
{
    return &fab_isa_avx512;
}
