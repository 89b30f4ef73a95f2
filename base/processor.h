/* What measurement has shown of makes of processor, and none of them says of itself. */
#ifndef FAB_BASE_PROCESSOR_H
#define FAB_BASE_PROCESSOR_H

#include <stdbool.h>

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

#endif
