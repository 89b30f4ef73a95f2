#include "tools/info/remote.h"

#include "base/clock.h"
#include "base/shell.h"
#include "tools/common/command.h"
#include "tools/info/problems.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { AT_ONCE = 128 };

/* The last line of an answer. */
#define END_MARK "fabinfo-end"

struct errand {
    const char *login;
    pid_t pid;
    int fd;
    int64_t deadline;
    FILE *answer;
    char *text;
    size_t bytes;
};

/* In a session of its own, ssh fails at once where it would have asked for a password. */
static pid_t spawn(const char **arguments, int output)
{
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    pid_t pid = 0;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    int error = posix_spawnp(&pid, *arguments, &actions, &attributes, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (error)
        fprintf(stderr, "fabinfo: cannot run %s: %s\n", *arguments, strerror(error));
    return error ? 0 : pid;
}

static struct errand *start(const char *login, const json_t *rsh, const char *command, int seconds)
{
    size_t words = json_array_size(rsh);
    const char **arguments = tool_allocate(words + 3, sizeof *arguments);
    for (size_t i = 0; i < words; i++)
        arguments[i] = json_string_value(json_array_get(rsh, i));
    arguments[words] = login;
    arguments[words + 1] = command;

    int ends[2];
    struct errand *errand = tool_allocate(1, sizeof *errand);
    errand->answer = open_memstream(&errand->text, &errand->bytes);
    if (!errand->answer || pipe2(ends, O_CLOEXEC) != 0)
        tool_fail(TOOL_EXIT_FAILURE, "cannot make a pipe to %s", login);
    errand->login = login;
    errand->fd = ends[0];
    errand->deadline = fab_clock_now() + seconds * FAB_SECOND;
    /* A leading dash would make the name an option. */
    errand->pid = words > 0 && *login != '-' ? spawn(arguments, ends[1]) : 0;
    close(ends[1]);
    free(arguments);
    return errand;
}

/* Returns whether there is more to come. */
static bool read_on(struct errand *errand)
{
    char chunk[65536];
    ssize_t got = read(errand->fd, chunk, sizeof chunk);
    return got > 0 && fwrite(chunk, got, 1, errand->answer) == 1;
}

static void finish(struct errand *errand, json_t *ranks, json_t *silent)
{
    close(errand->fd);
    if (errand->pid > 0) {
        kill(-errand->pid, SIGKILL);
        waitpid(errand->pid, NULL, 0);
    }
    fclose(errand->answer);
    bool whole = false;
    for (char *rest = errand->text; rest;) {
        const char *line = strsep(&rest, "\n"), *mark = strstr(line, INFO_RAW_MARK);
        json_t *rank = mark ? json_loads(mark + strlen(INFO_RAW_MARK), 0, NULL) : NULL;
        if (rank)
            tool_json_append(ranks, rank);
        whole |= !mark && strstr(line, END_MARK);
    }
    if (!whole)
        tool_json_append(silent, tool_json_text(errand->login));
    free(errand->text);
    free(errand);
}

static char *make_command(int calls)
{
    char *self = realpath("/proc/self/exe", NULL);
    char *command =
        self ? fab_shell_command(self,
                                 info_format("job --raw --calls %d && echo " END_MARK, calls).text)
             : NULL;
    if (!command)
        tool_fail(TOOL_EXIT_FAILURE, "cannot find fabinfo's own path in /proc");
    free(self);
    return command;
}

void info_remote_ask(json_t *hosts, int calls, int seconds, json_t *ranks, json_t *silent)
{
    char *command = make_command(calls);
    struct errand *errands[AT_ONCE];
    struct pollfd fds[AT_ONCE];
    int count = 0;
    for (void *next = json_object_iter(hosts); next || count > 0;) {
        for (; next && count < AT_ONCE; next = json_object_iter_next(hosts, next))
            errands[count++] =
                start(json_object_iter_key(next), json_object_iter_value(next), command, seconds);
        for (int i = 0; i < count; i++)
            fds[i] = (struct pollfd){errands[i]->fd, POLLIN, 0};
        poll(fds, count, fab_clock_poll_timeout(errands[0]->deadline));

        int kept = 0;
        for (int i = 0; i < count; i++) {
            if ((!fds[i].revents || read_on(errands[i])) && fab_clock_now() < errands[i]->deadline)
                errands[kept++] = errands[i];
            else
                finish(errands[i], ranks, silent);
        }
        count = kept;
    }
    free(command);
}
