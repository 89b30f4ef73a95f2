/* 8-byte AllReduces for callgrind to count. Rank 0 comes last to each, so it never waits, and its
 * count does not depend on timing. */
#include "fabcoll.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The function that callgrind is told to count in. */
__attribute__((noinline)) fab_status counted(fab_comm *world, double *value);

fab_status counted(fab_comm *world, double *value)
{
    return fab_allreduce(world, value, value, 1, FAB_F64, FAB_MAX, NULL);
}

int main(int count, char **arguments)
{
    fab_comm *world;
    double value = 1;
    long calls = count > 1 ? strtol(arguments[1], NULL, 10) : 1;
    fab_status status = fab_init(NULL, &world);
    for (long call = -10; call < calls && status == FAB_OK; call++) {
        if (fab_comm_rank(world) == 0)
            usleep(400);
        status = call < 0 ? fab_allreduce(world, &value, &value, 1, FAB_F64, FAB_MAX, NULL)
                          : counted(world, &value);
    }
    if (status == FAB_OK && fab_finalize(world) == FAB_OK)
        return 0;
    fprintf(stderr, "%s\n", fab_last_error());
    return 1;
}
