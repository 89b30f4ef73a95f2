#include "runtime/boot/obituary.h"

#include "base/integer.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* As shells do, launchers give this plus its number for a signal. */
enum { EXIT_CODE_SIGNAL = 128 };

/* Like the connection to the server, it lasts until the process exits. */
static struct {
    atomic_flag subscribed;
    pmix_proc_t job;
    uint32_t size;
    _Atomic struct fab_process_fate *_Atomic fates; /* by rank */
} notices = {.subscribed = ATOMIC_FLAG_INIT};

static void note(const pmix_proc_t *process, bool killed, int code)
{
    if (process->rank >= notices.size ||
        strncmp(process->nspace, notices.job.nspace, sizeof process->nspace) != 0)
        return;
    if (!killed)
        notices.fates[process->rank] = (struct fab_process_fate){FAB_PROCESS_EXITED, code};
    else if (code > EXIT_CODE_SIGNAL)
        notices.fates[process->rank] =
            (struct fab_process_fate){FAB_PROCESS_KILLED, code - EXIT_CODE_SIGNAL};
}

/* On libpmix's thread. The event goes on to the handlers of an MPI library. */
static void on_event(size_t handler, pmix_status_t event, const pmix_proc_t *source,
                     pmix_info_t info[], size_t info_count, pmix_info_t results[],
                     size_t result_count, pmix_event_notification_cbfunc_fn_t done, void *context)
{
    (void)handler, (void)source, (void)results, (void)result_count;
    const pmix_proc_t *process = NULL;
    const pmix_value_t *code = NULL;
    for (const pmix_info_t *item = info; item < info + info_count; item++) {
        if (strcmp(item->key, PMIX_EVENT_AFFECTED_PROC) == 0 && item->value.type == PMIX_PROC)
            process = item->value.data.proc;
        if (strcmp(item->key, PMIX_EXIT_CODE) == 0 && item->value.type == PMIX_INT)
            code = &item->value;
    }
    if (process && code)
        note(process, event == PMIX_ERR_PROC_ABORTED_BY_SIG, code->data.integer);
    if (done)
        done(PMIX_SUCCESS, NULL, 0, NULL, NULL, context);
}

/* Without this, subscribing would wait for the server. */
static void on_subscribed(pmix_status_t status, size_t handler, void *context)
{
    (void)status, (void)handler, (void)context;
}

static void subscribe(const pmix_proc_t *job, uint32_t size)
{
    static pmix_status_t events[] = {PMIX_ERR_PROC_ABORTED_BY_SIG, PMIX_ERR_EXIT_NONZERO_TERM};
    notices.job = *job;
    notices.size = size;
    notices.fates = calloc(size, sizeof *notices.fates);
    if (notices.fates)
        PMIx_Register_event_handler(events, FAB_LENGTH(events), NULL, 0, on_event, on_subscribed,
                                    NULL);
}

struct fab_process_fate fab_obituary_find(const pmix_proc_t *process, uint32_t size)
{
    if (!atomic_flag_test_and_set(&notices.subscribed))
        subscribe(process, size);
    if (!notices.fates)
        return (struct fab_process_fate){FAB_PROCESS_UNKNOWN, 0};
    return notices.fates[process->rank];
}
