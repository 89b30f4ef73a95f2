#include "coll/reduce/kernel.h"

#if defined(__x86_64__)

#include <cpuid.h>
#include <stdatomic.h>

static const struct fab_isa *detect(void)
{
    /* The built-in also checks that the system saves the registers, but clang's lacks F16C. */
    unsigned eax, ebx, ecx, edx;
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__get_cpuid(1, &eax, &ebx, &ecx, &edx) ||
        !(ecx & bit_F16C))
        return &fab_isa_scalar;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq"))
        return &fab_isa_avx512;
    return &fab_isa_avx2;
}

const struct fab_isa *fab_isa_best(void)
{
    /* CPUID traps to the hypervisor, so ask once. Threads that race store the same answer. */
    static const struct fab_isa *_Atomic known;
    const struct fab_isa *best = atomic_load_explicit(&known, memory_order_relaxed);
    if (!best) {
        best = detect();
        atomic_store_explicit(&known, best, memory_order_relaxed);
    }
    return best;
}

#else

const struct fab_isa *fab_isa_best(void)
{
#if defined(__aarch64__)
    return &fab_isa_neon;
#else
    return &fab_isa_scalar;
#endif
}

#endif
