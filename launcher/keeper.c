#include "launcher/keeper.h"

#include "launcher/descendants.h"
#include "launcher/process.h"
#include "launcher/scratch.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static char *scratch;

void fab_keeper_clean_up(void)
{
    /* First, because ending processes takes time that we may not be given; and last, because they
     * may have been writing there. */
    fab_scratch_remove(scratch);
    fab_descendants_end();
    fab_scratch_remove(scratch);
}

static _Noreturn void keep(pid_t daemon, const sigset_t *signals)
{
    int status = 0;
    while (waitpid(daemon, &status, WNOHANG) == 0)
        if (sigwaitinfo(signals, NULL) == SIGTERM)
            kill(daemon, SIGTERM);
    if (status != 0)
        fab_keeper_clean_up();
    else
        fab_scratch_remove(scratch); /* NFS keeps the files that the daemon still had open */
    _exit(fab_process_exit_status(status));
}

const char *fab_keeper_split(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGCHLD, SIG_DFL);

    /* Under these names both survive `killall -9 fabrun`, and clean up after it. */
    prctl(PR_SET_NAME, "fab-keeper");
    fab_descendants_adopt();
    scratch = fab_scratch_create();
    pid_t keeper = getpid(), daemon = fork();
    if (daemon > 0)
        keep(daemon, &all);
    if (daemon < 0)
        fab_scratch_remove(scratch);
    fab_insist(daemon == 0, "start a daemon");

    prctl(PR_SET_NAME, "fab-daemon");
    fab_descendants_adopt();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != keeper)
        kill(getpid(), SIGTERM);
    return scratch;
}
