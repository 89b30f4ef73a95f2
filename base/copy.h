/* Copying bulk data. */
#ifndef FAB_BASE_COPY_H
#define FAB_BASE_COPY_H

#include <stdbool.h>
#include <string.h>

enum { FAB_COPY_LONG = 1024 };

void fab_copy_long(char *into, const char *from, size_t bytes, bool past_cache);

/* As memcpy(). `past_cache` says that nobody will read the copy before the cache has lost it. */
static inline void fab_copy(void *into, const void *from, size_t bytes, bool past_cache)
{
    if (bytes < FAB_COPY_LONG)
        memcpy(into, from, bytes);
    else
        fab_copy_long(into, from, bytes, past_cache);
}

/* A copy past the cache in several parts. Other threads can rely on it only after its end. */
void fab_stream(char *into, const char *from, size_t bytes);
void fab_stream_end(void);

#endif
