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

void fab_perch_return(struct fab_perch *perch, int rank)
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
    perch->cpu = nth_cpu(&allowed, rank % CPU_COUNT(&allowed));
    CPU_ZERO(&only);
    CPU_SET(perch->cpu, &only);
    if (sched_getcpu() != perch->cpu && sched_setaffinity(0, sizeof only, &only) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}
