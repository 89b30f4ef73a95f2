#include "runtime/os/thread.h"

#include "base/status.h"

#include <errno.h>
#include <signal.h>

fab_status fab_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *data)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, run, data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error) {
        errno = error;
        return fab_fail_errno("cannot start the thread %s", name);
    }
    pthread_setname_np(*thread, name);
    return FAB_OK;
}
