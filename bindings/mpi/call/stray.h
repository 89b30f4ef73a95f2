/* Strays are running requests that nobody will wait for: freed ones, and buffered sends. */
#ifndef FAB_MPI_CALL_STRAY_H
#define FAB_MPI_CALL_STRAY_H

#include "bindings/mpi/call/request.h"

void mpi_stray_adopt(struct mpi_request *request);

/* Destroys those that have finished. */
void mpi_strays_sweep(void);

/* Any call that ends may be how the program learns that a freed receive has its data. */
static inline void mpi_strays_deliver(void)
{
    if (UNLIKELY(atomic_load_explicit(&mpi_stray_receives, memory_order_relaxed)))
        mpi_strays_sweep();
}

/* Waits for the sends that draw on `pool`, or for all sends if it is NULL. */
int mpi_strays_flush(const struct mpi_pool *pool);

/* The same, but `call` does the waiting. */
int mpi_strays_hand_over(struct mpi_request *call, const struct mpi_pool *pool);

/* For what is left once the world has ended. */
void mpi_strays_forget(void);

#endif
