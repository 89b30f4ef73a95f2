/* From a few kilobytes on, glibc's memcpy() uses `rep movsb`, which suits only some processors. */
#include "base/copy.h"

#include "base/processor.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <stdint.h>

enum { LINE = 64, HALF = 32, STRING_BYTES_LEAST = 16384 };

/* `into` starts a line. Each pass writes a whole one, which a streaming store needs. */
__attribute__((target("avx2"))) static void copy_lines(char *into, const char *from, size_t lines,
                                                       bool past_cache)
{
    for (; lines > 0; lines--, into += LINE, from += LINE) {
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
