#include "launcher/server.h"

#include "base/absentee.h"
#include "base/integer.h"
#include "launcher/gate.h"
#include "launcher/loop.h"
#include "launcher/process.h"

#include <pmix.h>
#include <pmix_server.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* What libpmix's thread passes to the event loop, through a pipe. The loop frees `data`. */
struct request {
    enum { REQUEST_FENCE, REQUEST_BROKEN_FENCE, REQUEST_ABORT, REQUEST_QUERY } kind;
    int rank, status;
    char *data;
    size_t bytes;
    pmix_modex_cbfunc_t release;
    void *release_context;
    pmix_info_cbfunc_t reply; /* to a query, whose key is `data`. It takes the same context. */
};

/* What libpmix reads until it says that it is done. */
struct parcel {
    pmix_info_t info[3];
    pmix_proc_t process;
    char text[];
};

static const struct fab_job *job;
static const struct fab_server_handlers *handlers;
static int requests[2];
static struct fab_watch request_watch;
static struct request fence, *queries;
static size_t query_count;
static atomic_bool in_fence, aborted;
static atomic_int *client_states; /* by local rank */

/* ---- On libpmix's thread ---- */

static pmix_status_t post(struct request request)
{
    fab_insist(write(requests[1], &request, sizeof request) == sizeof request, "pass on a request");
    return PMIX_SUCCESS;
}

static pmix_status_t set_state(void *state, enum fab_client_state value)
{
    *(atomic_int *)state = (int)value;
    return PMIX_OPERATION_SUCCEEDED;
}

static pmix_status_t on_connected(const pmix_proc_t *proc, void *state, pmix_op_cbfunc_t done,
                                  void *context)
{
    (void)proc, (void)done, (void)context;
    return set_state(state, FAB_CLIENT_CONNECTED);
}

static pmix_status_t on_finalized(const pmix_proc_t *proc, void *state, pmix_op_cbfunc_t done,
                                  void *context)
{
    (void)proc, (void)done, (void)context;
    return set_state(state, FAB_CLIENT_FINALIZED);
}

/* There is no answer: the caller waits to be ended with the rest. */
static pmix_status_t on_abort(const pmix_proc_t *proc, void *state, int status, const char reason[],
                              pmix_proc_t targets[], size_t target_count, pmix_op_cbfunc_t done,
                              void *context)
{
    (void)state, (void)targets, (void)target_count, (void)done, (void)context;
    if (atomic_exchange(&aborted, true))
        return PMIX_SUCCESS;
    return post((struct request){.kind = REQUEST_ABORT,
                                 .rank = (int)proc->rank,
                                 .status = status,
                                 .data = fab_copy(reason ? reason : "")});
}

static pmix_status_t on_fence(const pmix_proc_t procs[], size_t proc_count,
                              const pmix_info_t info[], size_t info_count, char *data, size_t bytes,
                              pmix_modex_cbfunc_t release, void *context)
{
    bool whole_job = proc_count == (size_t)job->size || procs[0].rank == PMIX_RANK_WILDCARD;
    if (!whole_job || atomic_exchange(&in_fence, true)) {
        free(data);
        release(PMIX_ERR_NOT_SUPPORTED, NULL, 0, context, NULL, NULL);
        return PMIX_SUCCESS;
    }
    struct request request = {REQUEST_FENCE, 0, 0, data, bytes, release, context, NULL};
    for (size_t i = 0; i < info_count; i++)
        if (strcmp(info[i].key, PMIX_LOCAL_COLLECTIVE_STATUS) == 0 &&
            info[i].value.data.status != PMIX_SUCCESS)
            request.kind = REQUEST_BROKEN_FENCE;
    return post(request);
}

static pmix_status_t on_query(pmix_proc_t *proc, pmix_query_t *asked, size_t count,
                              pmix_info_cbfunc_t reply, void *context)
{
    (void)proc;
    const char *key = count == 1 && asked->keys && asked->keys[0] ? asked->keys[0] : "";
    if (strcmp(key, FAB_QUERY_ABSENTEE) != 0 && strcmp(key, FAB_QUERY_CULPRIT) != 0)
        return PMIX_ERR_NOT_SUPPORTED;
    return post((struct request){
        .kind = REQUEST_QUERY, .data = fab_copy(key), .release_context = context, .reply = reply});
}

/* ---- On the event loop ---- */

static void take_request(void *unused)
{
    (void)unused;
    struct request request;
    if (read(requests[0], &request, sizeof request) != sizeof request)
        return;
    if (request.kind == REQUEST_QUERY) {
        queries = fab_grow(queries, query_count, sizeof *queries);
        queries[query_count++] = request;
        handlers->question(strcmp(request.data, FAB_QUERY_CULPRIT) == 0);
        return;
    }
    if (request.kind == REQUEST_ABORT) {
        handlers->abort(request.rank, request.status, request.data);
    } else {
        fence = request;
        handlers->fence(request.kind == REQUEST_FENCE, request.data, request.bytes);
    }
    free(request.data);
}

void fab_server_release_fence(const void *data, size_t bytes)
{
    if (!fence.release)
        return;
    char *copy = bytes ? memcpy(fab_allocate(bytes, 1), data, bytes) : NULL;
    in_fence = false;
    fence.release(PMIX_SUCCESS, copy, bytes, fence.release_context, free, copy);
    fence.release = NULL;
}

bool fab_server_is_in_fence(void)
{
    return fence.release != NULL;
}

static fab_status check(pmix_status_t result, const char *what)
{
    if (result == PMIX_SUCCESS || result == PMIX_OPERATION_SUCCEEDED)
        return FAB_OK;
    return fab_fail(FAB_ERR_BOOTSTRAP, "PMIx cannot %s: %s", what, PMIx_Error_string(result));
}

/* The value is not copied, so it must last as long as the result is in use. */
static pmix_info_t info_of(const char *key, pmix_value_t value)
{
    pmix_info_t info = {.value = value};
    memcpy(info.key, key, strlen(key) + 1);
    return info;
}

#define TEXT(text)     ((pmix_value_t){PMIX_STRING, .data.string = (char *)(text)})
#define NUMBER(number) ((pmix_value_t){PMIX_UINT32, .data.uint32 = (number)})
#define FLAG(truth)    ((pmix_value_t){PMIX_BOOL, .data.flag = (truth)})

static fab_status start_library(const char *host, const char *scratch, hwloc_topology_t topology)
{
    static pmix_server_module_t module = {.client_connected = on_connected,
                                          .client_finalized = on_finalized,
                                          .abort = on_abort,
                                          .fence_nb = on_fence,
                                          .query = on_query};
    /* Each rank can keep its own copy of the store. That is slower, but it needs no file, and no
     * lock: a rank that dies holding the shared store's would stall the survivors' start. */
    if (!scratch || job->settings.keep_going)
        setenv("PMIX_MCA_gds", "hash", true);
    pmix_topology_t shared = {.source = "hwloc", .topology = topology};
    pmix_info_t info[] = {
        info_of(PMIX_SERVER_TMPDIR, TEXT(scratch ? scratch : "/")),
        info_of(PMIX_SYSTEM_TMPDIR, TEXT(scratch ? scratch : "/")),
        info_of(PMIX_HOSTNAME, TEXT(host)),
        info_of(PMIX_HOSTNAME_KEEP_FQDN, FLAG(true)),
        info_of(PMIX_TOPOLOGY2, (pmix_value_t){PMIX_TOPO, .data.topo = &shared}),
    };
    FAB_TRY(fab_gate_prepare(job->settings.secret));
    FAB_TRY(check(PMIx_server_init(&module, info, FAB_LENGTH(info)),
                  "start its server, which needs the loopback interface up, with 127.0.0.1"));
    return fab_gate_open();
}

/* "raw:h1,h2" and "raw:0,1;2,3". PMIx derives all other facts about placement from these. */
static void write_maps(struct evbuffer *host_map, struct evbuffer *rank_map)
{
    struct evbuffer **lists = fab_allocate(job->hosts.count, sizeof(struct evbuffer *));
    for (int rank = 0; rank < job->size; rank++) {
        struct evbuffer **list = &lists[job->host_of_rank[rank]];
        const char *separator = *list ? "," : rank == 0 ? "raw:" : ";";
        *list = *list ? *list : fab_buffer_new();
        evbuffer_add_printf(*list, "%s%d", separator, rank);
    }
    for (size_t host = 0; host < job->hosts.count; host++) {
        evbuffer_add_printf(host_map, "%s%s", host ? "," : "raw:", job->hosts.items[host]);
        evbuffer_add_buffer(rank_map, lists[host]);
        evbuffer_free(lists[host]);
    }
    free(lists);
    fab_buffer_add(host_map, "", 1);
    fab_buffer_add(rank_map, "", 1);
}

static pmix_proc_t proc_of(pmix_rank_t rank)
{
    pmix_proc_t proc = {.rank = rank};
    memcpy(proc.nspace, job->settings.secret, sizeof job->settings.secret);
    return proc;
}

static fab_status register_job(int host, const char *scratch)
{
    struct evbuffer *host_map = fab_buffer_new(), *rank_map = fab_buffer_new();
    write_maps(host_map, rank_map);
    pmix_info_t info[] = {
        info_of(PMIX_JOB_SIZE, NUMBER(job->size)),
        info_of(PMIX_UNIV_SIZE, NUMBER(job->size)),
        info_of(PMIX_MAX_PROCS, NUMBER(job->size)),
        info_of(PMIX_JOBID, TEXT(job->settings.run_id)),
        info_of(PMIX_NODE_MAP, TEXT(fab_buffer_front(host_map, evbuffer_get_length(host_map)))),
        info_of(PMIX_PROC_MAP, TEXT(fab_buffer_front(rank_map, evbuffer_get_length(rank_map)))),
        info_of(FAB_QUERY_ABSENTEE, FLAG(true)),
        info_of(PMIX_TMPDIR, TEXT(scratch)), /* last, to be left out if there is none */
    };
    pmix_proc_t all = proc_of(PMIX_RANK_WILDCARD);
    pmix_status_t result = PMIx_server_register_nspace(all.nspace, job->host_ranks[host], info,
                                                       FAB_LENGTH(info) - !scratch, NULL, NULL);
    evbuffer_free(host_map);
    evbuffer_free(rank_map);
    return check(result, "register the job");
}

fab_status fab_server_start(const struct fab_job *the_job, int host, const char *scratch,
                            hwloc_topology_t topology,
                            const struct fab_server_handlers *the_handlers)
{
    job = the_job;
    handlers = the_handlers;
    client_states = fab_allocate(job->host_ranks[host], sizeof *client_states);
    FAB_TRY(fab_pipe_open(requests));
    fab_watch_init(&request_watch, requests[0], EV_READ, take_request, NULL);
    fab_watch_start(&request_watch);

    FAB_TRY(start_library(job->hosts.items[host], scratch, topology));
    FAB_TRY(register_job(host, scratch));
    for (int rank = 0, local = 0; rank < job->size; rank++) {
        if (job->host_of_rank[rank] != host)
            continue;
        pmix_proc_t proc = proc_of(rank);
        FAB_TRY(check(PMIx_server_register_client(&proc, geteuid(), getegid(),
                                                  &client_states[local++], NULL, NULL),
                      "register a rank"));
    }
    return FAB_OK;
}

fab_status fab_server_describe(int rank, struct fab_strings *variables)
{
    pmix_proc_t proc = proc_of(rank);
    char **added = NULL;
    pmix_status_t result = PMIx_server_setup_fork(&proc, &added);
    fab_strings_add_all(variables, added);
    for (size_t i = 0; added && added[i]; i++)
        free(added[i]);
    free(added);
    return check(result, "prepare a rank");
}

void fab_server_name_absentee(const char *phrase, size_t bytes)
{
    for (size_t i = 0; i < query_count; i++) {
        struct parcel *parcel = fab_allocate(1, sizeof *parcel + bytes + 1);
        if (bytes > 0)
            memcpy(parcel->text, phrase, bytes);
        parcel->info[0] = info_of(queries[i].data, TEXT(parcel->text));
        queries[i].reply(PMIX_SUCCESS, parcel->info, 1, queries[i].release_context, free, parcel);
        free(queries[i].data);
    }
    free(queries);
    queries = NULL;
    query_count = 0;
}

static void on_announced(pmix_status_t status, void *parcel)
{
    (void)status;
    free(parcel);
}

/* In PRRTE's terms, but not for default handlers: Open MPI's would end a job that is to go on. */
void fab_server_announce_death(int rank, int wait_status)
{
    if (!fab_watch_is_open(&request_watch))
        return;
    struct parcel *parcel = fab_allocate(1, sizeof *parcel);
    parcel->process = proc_of(rank);
    parcel->info[0] =
        info_of(PMIX_EVENT_AFFECTED_PROC, (pmix_value_t){PMIX_PROC, .data.proc = &parcel->process});
    parcel->info[1] =
        info_of(PMIX_EXIT_CODE,
                (pmix_value_t){PMIX_INT, .data.integer = fab_process_exit_status(wait_status)});
    parcel->info[2] = info_of(PMIX_EVENT_NON_DEFAULT, FLAG(true));
    pmix_status_t event =
        WIFSIGNALED(wait_status) ? PMIX_ERR_PROC_ABORTED_BY_SIG : PMIX_ERR_EXIT_NONZERO_TERM;
    if (PMIx_Notify_event(event, NULL, PMIX_RANGE_LOCAL, parcel->info, FAB_LENGTH(parcel->info),
                          on_announced, parcel) != PMIX_SUCCESS)
        free(parcel);
}

/* libpmix writes to the stream, which glibc lets us replace; fab_say() writes to the descriptor. */
void fab_server_hush(void)
{
    FILE *null = fopen("/dev/null", "we");
    if (null)
        stderr = null;
}

enum fab_client_state fab_server_client_state(int local_rank)
{
    return (enum fab_client_state)client_states[local_rank];
}

void fab_server_stand_in(void)
{
    pmix_proc_t proc;
    _exit(PMIx_Init(&proc, NULL, 0) != PMIX_SUCCESS);
}
