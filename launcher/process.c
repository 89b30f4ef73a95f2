#include "launcher/process.h"

#include "base/integer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct birth {
    const struct fab_process *process;
    pid_t parent;
    int error;
};

static bool take_streams(const int streams[3], int error_copy)
{
    for (int fd = 0; fd < 3; fd++) {
        int from = streams[fd] >= 0 ? streams[fd] : open("/dev/null", O_RDWR | O_CLOEXEC);
        if (from < 0 || dup2(from, fd) < 0)
            return false;
    }
    if (error_copy && fcntl(error_copy, F_GETFD) != 0) /* not over one that it is to inherit */
        dup2(STDERR_FILENO, error_copy);
    return true;
}

/* Shares the parent's memory until the exec, so it makes system calls and nothing else. */
static int become(void *context)
{
    struct birth *birth = context;
    const struct fab_process *process = birth->process;
    if (process->outlives_us) {
        setsid();
    } else {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != birth->parent)
            return FAB_EXIT_LAUNCHER;
    }
    /* If the allowed processors have just shrunk, running unbound is better than not running. */
    if (process->processors)
        sched_setaffinity(0, sizeof(fab_affinity), process->processors);

    static const int maybe_ignored[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGTERM,
                                        SIGUSR1, SIGUSR2, SIGTSTP, SIGTTIN};
    for (size_t i = 0; i < FAB_LENGTH(maybe_ignored); i++)
        signal(maybe_ignored[i], SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    if (take_streams(process->streams, process->error_copy))
        execvpe(process->path, process->arguments, process->environment);
    birth->error = errno;
    return FAB_EXIT_LAUNCHER;
}

/* fork() would double the cost of starting a rank, and posix_spawn() can neither bind the child nor
 * tie its life to ours. */
fab_status fab_process_start(const struct fab_process *process, pid_t *pid)
{
    /* For a script with no #! line, execvpe() copies the arguments' pointers to the stack. */
    static _Alignas(16) char stack[8 * FAB_MIB];
    struct birth birth = {process, getpid(), 0};
    *pid = clone(become, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &birth);
    if (*pid < 0)
        return fab_fail_errno("cannot make a process for %s%s", process->arguments[0],
                              errno == EAGAIN ? " (see ulimit -u)" : "");
    if (birth.error == 0)
        return FAB_OK;
    waitpid(*pid, NULL, 0);
    errno = birth.error;
    return fab_fail_errno("cannot run %s%s", process->arguments[0],
                          errno == ENOENT ? " or its interpreter" : "");
}

static bool is_runnable(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    errno = EISDIR;
    return !S_ISDIR(file.st_mode) && access(path, X_OK) == 0;
}

fab_status fab_process_find(const char *name, const char *search, char **path)
{
    if (strchr(name, '/')) {
        if (!is_runnable(name))
            return fab_fail_errno("cannot run %s", name);
        *path = fab_copy(name);
        return FAB_OK;
    }
    for (const char *folder = search;; folder++) {
        int length = (int)strcspn(folder, ":");
        *path = fab_format("%.*s/%s", length ? length : 1, length ? folder : ".", name);
        if (is_runnable(*path))
            return FAB_OK;
        free(*path);
        *path = NULL;
        folder += length;
        if (*folder == '\0')
            break;
    }
    fab_error_set("cannot run %s: command not found", name);
    errno = ENOENT;
    return FAB_ERR_SYSTEM;
}

int fab_process_status_for(int error)
{
    if (error == ENOENT || error == ENOTDIR)
        return FAB_EXIT_NOT_FOUND;
    bool our_fault = error == EAGAIN || error == ENOMEM || error == EMFILE || error == ENFILE;
    return our_fault ? FAB_EXIT_LAUNCHER : FAB_EXIT_NOT_RUNNABLE;
}

int fab_process_exit_status(int wait_status)
{
    return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status)
                                  : FAB_EXIT_SIGNAL + WTERMSIG(wait_status);
}

char *fab_process_describe_end(int wait_status)
{
    if (WIFEXITED(wait_status))
        return fab_format("exited with status %d", WEXITSTATUS(wait_status));
    const char *name = sigabbrev_np(WTERMSIG(wait_status));
    return fab_format("was killed by signal %d (SIG%s)", WTERMSIG(wait_status), name ? name : "RT");
}

fab_status fab_pipe_open(int ends[2])
{
    return pipe2(ends, O_CLOEXEC) == 0 ? FAB_OK : fab_fail_errno("cannot make a pipe");
}
