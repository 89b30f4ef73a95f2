#include "launcher/verdict.h"

#include "launcher/console.h"

#include <stdlib.h>

enum { LOSSES_SHOWN = 10 };

void fab_verdict_open(struct fab_verdict *verdict, const struct fab_job *job)
{
    *verdict = (struct fab_verdict){.lost = fab_allocate(job->hosts.count, sizeof(bool))};
}

void fab_verdict_close(struct fab_verdict *verdict)
{
    free(verdict->lost);
    free(verdict->cause);
}

static void record(struct fab_verdict *verdict, struct fab_failure failure, char *cause)
{
    if (failure.kind == FAB_FAILURE_HOST)
        verdict->lost[failure.host] = true;
    if (verdict->first.status != 0 && failure.blame <= verdict->first.blame) {
        free(cause);
        return;
    }
    free(verdict->cause);
    verdict->first = failure;
    verdict->cause = cause;
}

void fab_verdict_fail(struct fab_verdict *verdict, struct fab_failure failure, char *cause)
{
    verdict->unforgivable = true;
    verdict->final |= failure.kind == FAB_FAILURE_PROGRAM;
    record(verdict, failure, cause);
}

void fab_verdict_lose(struct fab_verdict *verdict, struct fab_failure failure, char *cause)
{
    verdict->unforgivable |= failure.kind == FAB_FAILURE_EXIT;
    if (++verdict->losses <= LOSSES_SHOWN)
        fab_console_say("%s; the job goes on", cause);
    else if (verdict->losses == LOSSES_SHOWN + 1)
        fab_console_say("further losses are not shown");
    record(verdict, failure, cause);
}

void fab_verdict_pronounce(struct fab_verdict *verdict, bool a_rank_succeeded)
{
    if (a_rank_succeeded && !verdict->unforgivable)
        verdict->first.status = 0;
    else if (verdict->cause)
        fab_console_say("%s", verdict->cause);
    free(verdict->cause);
    verdict->cause = NULL;
}
