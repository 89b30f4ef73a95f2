/* What measurement has shown of makes of processor, and none of them says of itself. */
#ifndef FAB_BASE_PROCESSOR_H
#define FAB_BASE_PROCESSOR_H

#include "base/integer.h"

#include <unistd.h>

/* `rep movsb` need not read the lines that it overwrites, so it is the quickest long copy. But on
 * AMD's Zen 3 it is 20 times slower when the target lies 1 to 31 bytes further into its page than
 * the source, and users' buffers lie anywhere. Zen 5 is known by an instruction. */
static inline bool fab_processor_copies_strings_well(void)
{
#ifdef __x86_64__
    return __builtin_cpu_is("intel") || __builtin_cpu_supports("avx512vp2intersect");
#else
    return false;
#endif
}

/* Whether a copy should go through its three thirds at once. Zen 3 then keeps more lines on their
 * way, and reads from another die in 70% of the time. Eight parts would be far slower than one. */
static inline bool fab_processor_favours_interleaving(void)
{
#ifdef __x86_64__
    return __builtin_cpu_is("amd") && !fab_processor_copies_strings_well();
#else
    return false;
#endif
}

/* Whether the kernel's one copy between two processes beats two through the cache that they share.
 * On AMD's, two copies take two thirds of its time. */
static inline bool fab_processor_favours_pulls(void)
{
#ifdef __x86_64__
    return __builtin_cpu_is("intel");
#else
    return false;
#endif
}

/* Whether to take a shared line for writing ahead of time. On AMD's that slows a short call. */
static inline bool fab_processor_favours_early_claims(void)
{
#ifdef __x86_64__
    return !__builtin_cpu_is("amd");
#else
    return true;
#endif
}

/* Whether a core is known to have less than 1 MiB of cache to itself. */
static inline bool fab_processor_has_small_cache(void)
{
#ifdef _SC_LEVEL2_CACHE_SIZE
    long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
    return bytes > 0 && (size_t)bytes < FAB_MIB;
#else
    return false;
#endif
}

/* Below this, a core's output may stay in the cache along with its input. AMD gives each few cores
 * a last-level cache of their own, where a Xeon's is shared by the whole socket. */
static inline size_t fab_processor_cached_bytes(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_is("amd"))
        return 16 * FAB_MIB;
#endif
    return 8 * FAB_MIB;
}

#endif
