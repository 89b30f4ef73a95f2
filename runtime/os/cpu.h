/* Hints to the processor. */
#ifndef FAB_RUNTIME_OS_CPU_H
#define FAB_RUNTIME_OS_CPU_H

/* The builtin gives a prefetch for reading unless the whole build assumes a newer processor. */
static inline void fab_cpu_prefetch_to_write(const void *address)
{
#if defined(__x86_64__)
    __asm__ volatile("prefetchw %0" : : "m"(*(const char *)address));
#else
    __builtin_prefetch(address, 1);
#endif
}

static inline void fab_cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
