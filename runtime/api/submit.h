/* What every call that moves data goes through: its options, and the three ways to run it. */
#ifndef FAB_RUNTIME_API_SUBMIT_H
#define FAB_RUNTIME_API_SUBMIT_H

#include "runtime/engine/request.h"

struct fab_options {
    fab_request **request; /* NULL for a blocking call */
    const struct fab_algorithm *algorithm;
    double timeout;
    bool persistent, reproducible, synchronous;
};

/* For a struct that starts with its `size`. A program built for a later release may pass one that
 * is longer than the `known` bytes, as long as it asks for nothing new. */
fab_status fab_struct_check(const void *given, uint32_t size, size_t known, const char *name,
                            const char *initializer);

fab_status fab_options_merge(const fab_opts *opts, struct fab_options *options);

/* The settings, overridden by `opts`. */
static inline fab_status fab_options_read(const fab_comm *comm, const fab_opts *opts,
                                          struct fab_options *options)
{
    if (!comm)
        return fab_fail(FAB_ERR_ARGUMENT, "the communicator is null");
    const struct fab_engine *engine = comm->engine;
    *options = (struct fab_options){NULL, engine->algorithm, engine->settings.timeout,
                                    .reproducible = engine->settings.reproducible};
    if (!opts)
        return FAB_OK;
    /* A blocking call seldom sets more than its time-out. */
    if (opts->size != sizeof *opts || opts->flags || opts->request || opts->algorithm ||
        !(opts->timeout > 0))
        return fab_options_merge(opts, options);
    options->timeout = opts->timeout;
    return FAB_OK;
}

/* Runs `draft`, which is the start of `bytes` on the caller's stack, or a copy that the user gets
 * as a request. Either way what the draft holds is taken over. Needs the lock. */
fab_status fab_submit(fab_comm *comm, const struct fab_request_ops *ops, fab_request *draft,
                      size_t bytes, const struct fab_options *options);

/* Lets devices use a buffer of a persistent request in place, if that can be done. */
void fab_request_register(fab_request *request, void *base, size_t bytes, bool writable);

/* Frees a request that the user holds, running or not. Needs the lock. */
void fab_request_destroy(fab_request *request);

/* Puts the name of the function that refused its arguments in front of the last error. */
static inline fab_status fab_refused_by(const char *function, fab_status status)
{
    if (status == FAB_ERR_ARGUMENT)
        fab_error_set("%s: %s", function, fab_last_error());
    return status;
}

#endif
