#include "runtime/api/submit.h"

#include "coll/choose.h"
#include "runtime/engine/progress.h"

#include <stdlib.h>

enum { KNOWN_FLAGS = FAB_PERSISTENT | FAB_REPRODUCIBLE | FAB_SYNCHRONOUS, STRUCT_BYTES_MAX = 4096 };

fab_status fab_struct_check(const void *given, uint32_t size, size_t known, const char *name,
                            const char *initializer)
{
    if (size < known || size > STRUCT_BYTES_MAX)
        return fab_fail(FAB_ERR_ARGUMENT, "the size of the %s is %u; initialize it with %s", name,
                        size, initializer);
    for (size_t i = known; i < size; i++)
        if (((const char *)given)[i] != 0)
            return fab_fail(FAB_ERR_ARGUMENT,
                            "a field of the %s at byte %zu is set, which fabcoll %s does not know",
                            name, i, fab_version());
    return FAB_OK;
}

fab_status fab_options_merge(const fab_opts *opts, struct fab_options *options)
{
    if (opts->size != sizeof *opts)
        FAB_TRY(fab_struct_check(opts, opts->size, sizeof *opts, "options", "FAB_OPTS_INIT"));
    if (opts->request)
        *opts->request = NULL;
    if (opts->flags & ~KNOWN_FLAGS)
        return fab_fail(FAB_ERR_ARGUMENT, "the options have the unknown flags %#x",
                        opts->flags & ~KNOWN_FLAGS);
    if ((opts->flags & FAB_PERSISTENT) && !opts->request)
        return fab_fail(FAB_ERR_ARGUMENT, "FAB_PERSISTENT needs the option `request`");
    if (!(opts->timeout >= 0))
        return fab_fail(FAB_ERR_ARGUMENT, "the time-out is %g, but must not be negative",
                        opts->timeout);
    if (opts->algorithm &&
        !fab_algorithm_find(opts->algorithm, "the option `algorithm`", &options->algorithm))
        return FAB_ERR_ARGUMENT;

    options->request = opts->request;
    options->persistent = opts->flags & FAB_PERSISTENT;
    options->synchronous = opts->flags & FAB_SYNCHRONOUS;
    options->reproducible |= (opts->flags & FAB_REPRODUCIBLE) != 0;
    if (opts->timeout > 0)
        options->timeout = opts->timeout;
    return FAB_OK;
}

static void dismantle(fab_request *request)
{
    if (request->ops->dismantle)
        request->ops->dismantle(request);
}

static fab_status hand_out(fab_request *draft, size_t bytes, fab_request **handle)
{
    fab_request *request = malloc(bytes);
    if (!request) {
        dismantle(draft);
        return fab_fail_memory("a request");
    }
    memcpy(request, draft, bytes);
    fab_list_init(&request->node);
    fab_list_init(&request->regions);
    fab_list_append(&request->comm->engine->held, &request->held);
    request->comm->references++;
    if (!request->persistent) {
        fab_progress_start(request);
        fab_progress_hand_over(request->comm->engine);
    }
    *handle = request;
    return FAB_OK;
}

fab_status fab_submit(fab_comm *comm, const struct fab_request_ops *ops, fab_request *draft,
                      size_t bytes, const struct fab_options *options)
{
    draft->ops = ops;
    draft->comm = comm;
    draft->state = FAB_REQUEST_IDLE;
    draft->persistent = options->persistent;
    draft->failed = false;
    draft->timeout = options->timeout;
    draft->signature = NULL;
    draft->call = 0;
    if (options->request)
        return hand_out(draft, bytes, options->request);

    fab_list_init(&draft->node);
    fab_list_init(&draft->regions);
    fab_progress_start(draft);
    fab_progress_wait(draft);
    fab_status status = fab_progress_collect(draft);
    dismantle(draft);
    return status;
}

/* The regions are the request's alone. A program may free a buffer before the request, and other
 * memory may then come to lie at its address. */
void fab_request_register(fab_request *request, void *base, size_t bytes, bool writable)
{
    struct fab_region *region =
        request->comm->engine->net.verbs && bytes > 0 ? malloc(sizeof *region) : NULL;
    if (!region)
        return;
    *region = (struct fab_region){.base = base, .bytes = bytes, .writable = writable};
    fab_list_append(&request->regions, &region->node);
}

void fab_request_destroy(fab_request *request)
{
    if (fab_request_is_running(request))
        fab_request_finish(request);
    dismantle(request);
    fab_list_each_safe (node, &request->regions) {
        struct fab_region *region = fab_container_of(node, struct fab_region, node);
        fab_region_withdraw(region);
        free(region);
    }
    fab_list_remove(&request->held);
    fab_comm_release(request->comm);
    free(request);
}
