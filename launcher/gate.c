#include "launcher/gate.h"

#include "launcher/process.h"
#include "launcher/uplink.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

static const char *secret;
static int admitted[2] = {-1, -1}; /* a pipe of descriptors' numbers */
static int real_socket = -1;
static int decoy = -1; /* what libpmix takes for its socket */
static struct fab_watch listener, waiting[FAB_GATE_WAITING_MAX];
static unsigned arrivals;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
EXPORTED int listen(int fd, int backlog)
{
    if (syscall(SYS_listen, fd, backlog) != 0)
        return -1;
    if (!secret || decoy >= 0)
        return 0;
    real_socket = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    decoy = real_socket < 0 ? -1 : dup3(admitted[0], fd, O_CLOEXEC);
    return decoy < 0 ? -1 : 0;
}

EXPORTED int accept(int fd, __SOCKADDR_ARG address, socklen_t *restrict length)
{
    if (fd != decoy)
        return accept4(fd, address, length, 0);
    int connection;
    if (read(decoy, &connection, sizeof connection) != sizeof connection)
        return -1;
    getpeername(connection, address, length);
    return connection;
}

/* If libpmix cannot answer a greeting, because that rank has just died, it frees the rank's record
 * twice. Told that the answer went, it finds the connection lost as it does at any later time. */
EXPORTED ssize_t send(int fd, const void *data, size_t bytes, int flags)
{
    ssize_t sent = sendto(fd, data, bytes, flags, NULL, 0);
    bool is_gone = sent < 0 && (errno == EPIPE || errno == ECONNRESET);
    return is_gone && decoy >= 0 ? (ssize_t)bytes : sent;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* A PMIx client sends its greeting, which names its namespace, in one short write, and loopback
 * delivers that whole. So one look decides. Returns false if there is nothing to look at yet. */
static bool judge(int connection)
{
    char greeting[4096];
    ssize_t got = recv(connection, greeting, sizeof greeting, MSG_PEEK | MSG_DONTWAIT);
    if (fab_would_block(got))
        return false;
    if (got > 0 && memmem(greeting, got, secret, strlen(secret))) {
        int copy = fcntl(connection, F_DUPFD_CLOEXEC, 0);
        fab_insist(copy >= 0 && write(admitted[1], &copy, sizeof copy) == sizeof copy,
                   "hand a connection to PMIx");
    }
    return true;
}

static void on_greeting(void *context)
{
    struct fab_watch *watch = context;
    if (judge(watch->fd))
        fab_watch_close(watch);
}

static void on_connection(void *unused)
{
    (void)unused;
    int connection;
    for (int turn = 0; turn < 64; turn++) {
        connection = accept4(real_socket, NULL, NULL, SOCK_CLOEXEC);
        if (connection < 0)
            break;
        if (judge(connection)) {
            close(connection);
            continue;
        }
        /* The one that has been silent for longest makes room. */
        struct fab_watch *watch = &waiting[arrivals++ % FAB_GATE_WAITING_MAX];
        if (fab_watch_is_open(watch))
            judge(watch->fd);
        fab_watch_close(watch);
        fab_watch_init(watch, connection, EV_READ, on_greeting, watch);
        fab_watch_start(watch);
    }
    fab_insist(connection >= 0 || (errno != EMFILE && errno != ENFILE), "accept a PMIx client");
}

fab_status fab_gate_prepare(const char *the_secret)
{
    secret = the_secret;
    return fab_pipe_open(admitted);
}

fab_status fab_gate_open(void)
{
    if (decoy < 0)
        return fab_fail(FAB_ERR_SYSTEM, "this PMIx library's port cannot be guarded");

    /* The kernel holds back connections that have sent nothing, so a rank that is slow to greet
     * does not compete with strangers for the few places to wait in. */
    int seconds = 600;
    setsockopt(real_socket, IPPROTO_TCP, TCP_DEFER_ACCEPT, &seconds, sizeof seconds);
    fab_set_nonblocking(real_socket);
    fab_watch_init(&listener, real_socket, EV_READ, on_connection, NULL);
    fab_watch_start(&listener);
    return FAB_OK;
}
