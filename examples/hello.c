/* The smallest fabcoll program: the ranks add up their numbers.
 *
 *     cc hello.c $(pkg-config --cflags --libs fabcoll) -o hello
 *     fabrun -np 4 ./hello
 */
#include <fabcoll.h>

#include <stdio.h>
#include <stdlib.h>

static void check(fab_status status)
{
    if (status != FAB_OK) {
        fprintf(stderr, "hello: %s\n", fab_last_error());
        exit(1);
    }
}

int main(void)
{
    fab_comm *world;
    check(fab_init(NULL, &world));

    int32_t rank = fab_comm_rank(world), sum;
    check(fab_allreduce(world, &rank, &sum, 1, FAB_I32, FAB_SUM, NULL));
    printf("rank %d of %d: the ranks add up to %d\n", rank, fab_comm_size(world), sum);

    check(fab_finalize(world));
    return 0;
}
