/* The front's account of what went wrong in one start of the job. */
#ifndef FAB_LAUNCHER_VERDICT_H
#define FAB_LAUNCHER_VERDICT_H

#include "launcher/job.h"
#include "launcher/protocol.h"

struct fab_verdict {
    struct fab_failure first; /* the failure to report; its status is 0 while there is none */
    char *cause;              /* its sentence, or NULL */
    bool *lost;               /* by host: it could not be reached, or fell silent */
    int losses;               /* that the job outlived under --keep-going */
    bool unforgivable;        /* there was more than killed ranks and lost hosts */
    bool final;               /* starting again would not help, or is not wanted */
};

void fab_verdict_open(struct fab_verdict *verdict, const struct fab_job *job);
void fab_verdict_close(struct fab_verdict *verdict);

/* The first failure stands unless a later one is likelier to be its cause. Both take `cause`. The
 * first is for a failure that ends the job, and `cause` may be NULL. The second tells the user. */
void fab_verdict_fail(struct fab_verdict *verdict, struct fab_failure failure, char *cause);
void fab_verdict_lose(struct fab_verdict *verdict, struct fab_failure failure, char *cause);

/* Tells the user how the job ended. It may be called again, and then adds nothing. */
void fab_verdict_pronounce(struct fab_verdict *verdict, bool a_rank_succeeded);

#endif
