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

/* Two ranks that each take themselves for the root only send, so neither sees the other's
 * signature. Calls without a root therefore use that field for a trace of the rooted calls before
 * them: the last root, and above it some bits of a hash of them all. */
enum { FAB_TRACE_ROOT_BITS = 20, FAB_TRACE_ROOT_MASK = (1 << FAB_TRACE_ROOT_BITS) - 1 };

static inline void fab_signature_trace_roots(struct fab_signature *signature, uint64_t *trace)
{
    if (fab_collectives[signature->collective].rooted)
        *trace = fab_hash(*trace, signature->collective) << FAB_TRACE_ROOT_BITS | signature->root;
    else
        signature->root = (int32_t)(*trace & INT32_MAX);
}

/* Whether no rank can finish the call until all have made it. */
bool fab_signature_needs_all(const struct fab_signature *signature);

struct fab_call_name {
    char text[24];
};

/* The function's name without its prefix: "allgatherv". */
struct fab_call_name fab_signature_name(const struct fab_signature *signature);

/* Whether the first respect in which two differ is the count of an uneven call. */
bool fab_signatures_differ_in_counts(const struct fab_signature *one,
                                     const struct fab_signature *other);

/* Both set the last error. In the first, either rank comes to the same sentence. Unless `block` is
 * negative, the signatures hold the counts of that block in place of their hashes. */
void fab_signature_mismatch(uint64_t call, int rank, const struct fab_signature *signature,
                            int other_rank, const struct fab_signature *other, int block);
void fab_signature_odd_one(uint64_t call, const char *rank, const struct fab_signature *odd,
                           const struct fab_signature *usual, int block);

#endif
