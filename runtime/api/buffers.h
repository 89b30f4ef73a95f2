/* Checking a collective's buffers, and describing them to the engine. */
#ifndef FAB_RUNTIME_API_BUFFERS_H
#define FAB_RUNTIME_API_BUFFERS_H

#include "runtime/engine/lane.h"

/* A buffer as the user described it. Without `counts`, every block has `count`. */
struct fab_given {
    const void *base;
    size_t count;
    const size_t *counts, *offsets;
};

/* Any collective's arguments. */
struct fab_arguments {
    enum fab_collective collective;
    bool uneven, finalizing;
    struct fab_given send, recv;
    fab_dtype dtype;
    fab_op op;
    int root;
};

/* Fills in the call's buffers and tables, and the shape's counts and `in_place`. After success the
 * caller must free the tables. `*digest` is a hash of the counts that all ranks share, if any. */
fab_status fab_buffers_describe(const fab_comm *comm, const struct fab_arguments *arguments,
                                struct fab_call *call, struct fab_shape *shape, uint64_t *digest);

/* For `count` elements at `base`: gives their bytes, or refuses them as the buffer called `name`.
 */
fab_status fab_buffer_check(const char *name, const void *base, size_t count, fab_dtype dtype,
                            size_t *bytes);

#endif
