/* Signatures: making them, and putting into words how two differ. */
#ifndef FAB_RUNTIME_ENGINE_SIGNATURE_H
#define FAB_RUNTIME_ENGINE_SIGNATURE_H

#include "runtime/engine/schedule.h"

/* For an uneven call the caller replaces the count: by a hash of all the counts, or where they are
 * private by that of the block in each message. */
struct fab_signature fab_signature_of(const struct fab_shape *shape,
                                      const struct fab_reduction *reduction,
                                      const struct fab_algorithm *algorithm);

/* An alltoall in place has shorter slices, so both ends of a block of `count` must agree on it. A
 * rank with nothing to exchange need not, and with null buffers it could not even say. */
static inline bool fab_signature_in_place(const struct fab_shape *shape, uint64_t count)
{
    return shape->collective == FAB_ALLTOALL && shape->in_place && count > 0;
}

struct fab_call_name {
    char text[24];
};

/* The function's name without its prefix: "allgatherv". */
struct fab_call_name fab_signature_name(const struct fab_signature *signature);

/* Sets the last error. Both ranks come to the same sentence. */
fab_status fab_signature_mismatch(uint64_t call, int rank, const struct fab_signature *signature,
                                  int other_rank, const struct fab_signature *other);

#endif
