/* The AVX-512 kernels' source, for a processor with AVX2 alone. The compiler splits the 64-byte
 * vectors, and its intrinsics are replaced by what Intel's guide says that they do. This tests
 * the source at its real width, but not the instructions that it is normally compiled to. */
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,f16c")))

#pragma GCC diagnostic ignored "-Wpsabi" /* every function that takes a vector is inlined */

#define LOWERED(type, lanes) __attribute__((vector_size(sizeof(type) * (lanes)))) type
#define CONVERT(x, from, to) __builtin_convertvector((LOWERED(from, 16))(x), LOWERED(to, 16))

#undef _mm512_cvtps_ph
#define _mm512_min_epi32(a, b)   SELECT(i32s, (i32s)(a) < (i32s)(b), a, b)
#define _mm512_max_epi32(a, b)   SELECT(i32s, (i32s)(a) > (i32s)(b), a, b)
#define _mm512_cvtepi32_epi8(x)  CONVERT(x, uint32_t, uint8_t)
#define _mm512_cvtepu16_epi32(x) CONVERT(x, uint16_t, uint32_t)
#define _mm512_cvtepi32_epi16(x) CONVERT(x, uint32_t, uint16_t)

#undef _mm512_inserti64x4
#define _mm512_castsi256_si512(x) (x)
#define _mm512_inserti64x4(low, high, one)                                                         \
    __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7)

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
