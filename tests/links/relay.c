/* Passes a token round the ranks until that fails, so that each waits for the one before it. Each
 * then shrinks, and prints what it was told. Rank 0 prints "going" after the first round. */
#include "tests/collectives/check.h"

#include <stdio.h>

static bool pass_token(fab_comm *world)
{
    int rank = fab_comm_rank(world), size = fab_comm_size(world);
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    uint8_t token = 0;
    return (rank > 0 || fab_send(world, &token, 1, FAB_U8, next, 0, NULL) == FAB_OK) &&
           fab_recv(world, &token, 1, FAB_U8, previous, 0, NULL, NULL) == FAB_OK &&
           (rank == 0 || fab_send(world, &token, 1, FAB_U8, next, 0, NULL) == FAB_OK);
}

int main(void)
{
    fab_comm *world, *survivors;
    SUCCEEDS(fab_init(NULL, &world));
    int rank = fab_comm_rank(world);
    CHECK(pass_token(world));
    if (rank == 0)
        CHECK(puts("going") >= 0 && fflush(stdout) == 0);
    while (pass_token(world))
        continue;

    printf("%d heard: %s\n", rank, fab_last_error());
    if (fab_comm_shrink(world, &survivors) == FAB_OK)
        printf("%d goes on among %d\n", rank, fab_comm_size(survivors));
    else
        printf("%d is refused\n", rank);
    SUCCEEDS(fab_finalize(world));
    return 0;
}
