/* From a few kilobytes on, glibc's memcpy() uses `rep movsb`, which suits only some processors. */
#include "base/copy.h"

#include "base/processor.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <stdint.h>

enum { LINE = 64, HALF = 32, PAGE = 4096, STRING_BYTES_LEAST = 16384 };

/* `into` starts a line. A streaming store needs all of it to be written at once. */
__attribute__((target("avx2"))) static inline void copy_line(char *into, const char *from,
                                                             bool past_cache)
{
    __m256i low = _mm256_loadu_si256((const void *)from);
    __m256i high = _mm256_loadu_si256((const void *)(from + HALF));
    if (past_cache) {
        _mm256_stream_si256((void *)into, low);
        _mm256_stream_si256((void *)(into + HALF), high);
    } else {
        _mm256_store_si256((void *)into, low);
        _mm256_store_si256((void *)(into + HALF), high);
    }
}

/* Streams that lie a whole number of half pages apart, or nearly so, can take 20 times as long on
 * Zen 3. So they keep as far from that as they can, and leave a longer tail. */
static size_t third_of(size_t lines, bool past_cache)
{
    size_t third = lines / 3 * LINE, stagger = PAGE / LINE / 3 * LINE;
    return past_cache && third > stagger ? third - (third - stagger) % PAGE : third;
}

__attribute__((target("avx2"))) static void copy_lines(char *into, const char *from, size_t lines,
                                                       bool past_cache)
{
    size_t third = fab_processor_favours_interleaving() ? third_of(lines, past_cache) : 0;
    for (size_t at = 0; at < third; at += LINE) {
        copy_line(into + at, from + at, past_cache);
        copy_line(into + third + at, from + third + at, past_cache);
        copy_line(into + 2 * third + at, from + 2 * third + at, past_cache);
    }
    for (size_t at = 3 * third; at < lines * LINE; at += LINE)
        copy_line(into + at, from + at, past_cache);
}

static void copy(char *into, const char *from, size_t bytes, bool past_cache)
{
    bool as_string =
        !past_cache && bytes >= STRING_BYTES_LEAST && fab_processor_copies_strings_well();
    if (as_string || bytes < LINE || !__builtin_cpu_supports("avx2")) {
        memcpy(into, from, bytes);
        return;
    }
    size_t head = -(uintptr_t)into % LINE, tail = (bytes - head) % LINE;
    if (head > 0)
        memcpy(into, from, head);
    copy_lines(into + head, from + head, (bytes - head) / LINE, past_cache);
    if (tail > 0)
        memcpy(into + bytes - tail, from + bytes - tail, tail);
}

/* Streaming stores are outside x86's order, so a release would not wait for them. */
void fab_stream_end(void)
{
    _mm_sfence();
}

#else

static void copy(char *into, const char *from, size_t bytes, bool past_cache)
{
    (void)past_cache;
    memcpy(into, from, bytes);
}

void fab_stream_end(void) {}

#endif

void fab_stream(char *into, const char *from, size_t bytes)
{
    copy(into, from, bytes, true);
}

void fab_copy_long(char *into, const char *from, size_t bytes, bool past_cache)
{
    copy(into, from, bytes, past_cache);
    if (past_cache)
        fab_stream_end();
}
