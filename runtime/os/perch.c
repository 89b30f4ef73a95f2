#include "runtime/os/perch.h"

#include "base/clock.h"

#include <sched.h>

/* The kernel may have its reasons. Undoing its work this rarely costs well under 1%. */
#define RETURN_PERIOD (10 * FAB_MILLISECOND)

static int nth_cpu(const cpu_set_t *cpus, int n)
{
    int cpu = 0;
    while (!CPU_ISSET(cpu, cpus) || n-- > 0)
        cpu++;
    return cpu;
}

/* Each deal of `cpus` ranks starts further on than the last. Algorithms pair ranks that are a power
 * of two apart and give the even ones more to do, so a plain deal would load one core. */
static int skewed_place(int index, int cpus)
{
    int digit_sum = 0;
    for (; index > 0 && cpus > 1; index /= cpus)
        digit_sum += index % cpus;
    return digit_sum % cpus;
}

void fab_perch_return(struct fab_perch *perch, int index, bool skewed)
{
    if (perch->next_return != 0 && sched_getcpu() == perch->cpu)
        return;
    int64_t now = fab_clock_now();
    if (now < perch->next_return)
        return;
    perch->next_return = now + RETURN_PERIOD;

    /* Asked each time, since the application may have bound the thread meanwhile. */
    cpu_set_t allowed, only;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    int cpus = CPU_COUNT(&allowed);
    perch->cpu = nth_cpu(&allowed, skewed ? skewed_place(index, cpus) : index % cpus);
    CPU_ZERO(&only);
    CPU_SET(perch->cpu, &only);
    if (sched_getcpu() != perch->cpu && sched_setaffinity(0, sizeof only, &only) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}
