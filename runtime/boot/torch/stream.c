#include "runtime/boot/torch/stream.h"

#include "base/clock.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An address that swallows packets must not keep us from the host's next one. */
#define CONNECT_PATIENCE (4 * FAB_SECOND)

enum { SOCKET_TYPE = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC };

static void set_option(int fd, int level, int option, int value)
{
    setsockopt(fd, level, option, &value, sizeof value);
}

static bool wait_for(int fd, short events, int64_t deadline)
{
    struct pollfd entry = {.fd = fd, .events = events};
    while (poll(&entry, 1, fab_clock_poll_timeout(deadline)) <= 0)
        if (fab_clock_now() >= deadline)
            return false;
    return true;
}

bool fab_stream_hears_by(const struct fab_stream *stream, int64_t time)
{
    return wait_for(stream->fd, POLLIN, time);
}

/* TCP lets a socket that dials an idle port on its own host be given that port, and answer. */
static bool reached_itself(int fd)
{
    struct sockaddr_storage near = {0}, far = {0};
    getsockname(fd, (struct sockaddr *)&near, &(socklen_t){sizeof near});
    getpeername(fd, (struct sockaddr *)&far, &(socklen_t){sizeof far});
    return memcmp(&near, &far, sizeof near) == 0;
}

/* Gives 0 or an errno. */
static int connect_to(int fd, const struct addrinfo *address, int64_t deadline)
{
    if (connect(fd, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS)
        return errno;
    int64_t patience = fab_clock_now() + CONNECT_PATIENCE;
    if (!wait_for(fd, POLLOUT, patience < deadline ? patience : deadline))
        return ETIMEDOUT;
    int cause = 0;
    getsockopt(fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause});
    return cause == 0 && reached_itself(fd) ? ECONNREFUSED : cause;
}

fab_status fab_stream_dial(struct fab_stream *stream, const char *host, uint16_t port,
                           bool *resolved)
{
    char service[8];
    snprintf(service, sizeof service, "%u", port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *addresses;
    int result = getaddrinfo(host, service, &hints, &addresses);
    *resolved = result == 0;
    if (result != 0)
        return fab_fail(FAB_ERR_PEER, "the name has no address: %s", gai_strerror(result));

    int cause = 0;
    for (struct addrinfo *address = addresses; address && stream->fd < 0;
         address = address->ai_next) {
        stream->fd = socket(address->ai_family, SOCKET_TYPE, 0);
        if (stream->fd < 0) {
            cause = errno;
            continue;
        }
        set_option(stream->fd, SOL_SOCKET, SO_REUSEADDR, 1); /* never keep rank 0 from its port */
        set_option(stream->fd, IPPROTO_TCP, TCP_NODELAY, 1);
        cause = connect_to(stream->fd, address, stream->deadline);
        if (cause != 0)
            fab_stream_close(stream);
    }
    freeaddrinfo(addresses);
    if (cause == 0)
        return FAB_OK;
    errno = cause;
    fab_error_set_errno("cannot connect");
    return cause == EMFILE ? FAB_ERR_SYSTEM : FAB_ERR_PEER;
}

fab_status fab_stream_listen(uint16_t port, int *listener)
{
    struct sockaddr_in6 any6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
    struct sockaddr_in any4 = {.sin_family = AF_INET, .sin_port = htons(port)};
    int fd = socket(AF_INET6, SOCKET_TYPE, 0);
    bool six = fd >= 0;
    if (!six)
        fd = socket(AF_INET, SOCKET_TYPE, 0);
    if (fd < 0)
        return fab_fail_errno("cannot make a socket");
    if (six)
        set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);

    int bound = six ? bind(fd, (struct sockaddr *)&any6, sizeof any6)
                    : bind(fd, (struct sockaddr *)&any4, sizeof any4);
    if (bound == 0 && listen(fd, INT32_MAX) == 0) {
        *listener = fd;
        return FAB_OK;
    }
    fab_status status = errno == EADDRINUSE ? FAB_OK : fab_fail_errno("cannot listen");
    close(fd);
    *listener = -1;
    return status;
}

void fab_stream_close(struct fab_stream *stream)
{
    if (stream->fd >= 0)
        close(stream->fd);
    stream->fd = -1;
}

/* Follows a send or receive that moved nothing. */
static fab_status await(const struct fab_stream *stream, ssize_t result, short events)
{
    if (result == 0 || (errno != EAGAIN && errno != EINTR))
        return fab_fail(FAB_ERR_PEER, "the other end closed the connection");
    if (!wait_for(stream->fd, events, stream->deadline))
        return fab_fail(FAB_ERR_TIMEOUT, "the other end does not answer");
    return FAB_OK;
}

fab_status fab_stream_send(const struct fab_stream *stream, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t sent = send(stream->fd, (const char *)data + done, bytes - done, MSG_NOSIGNAL);
        if (sent > 0)
            done += sent;
        else
            FAB_TRY(await(stream, sent, POLLOUT));
    }
    return FAB_OK;
}

fab_status fab_stream_receive(const struct fab_stream *stream, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t got = recv(stream->fd, (char *)data + done, bytes - done, 0);
        if (got > 0)
            done += got;
        else
            FAB_TRY(await(stream, got, POLLIN));
    }
    return FAB_OK;
}

fab_status fab_stream_send_frame(const struct fab_stream *stream, struct fab_frame frame)
{
    uint64_t length = frame.bytes;
    FAB_TRY(fab_stream_send(stream, &length, sizeof length));
    return fab_stream_send(stream, frame.data, frame.bytes);
}

fab_status fab_stream_receive_frame(const struct fab_stream *stream, struct fab_frame *frame)
{
    uint64_t length = 0;
    FAB_TRY(fab_stream_receive(stream, &length, sizeof length));
    if (length > FAB_FRAME_MAX)
        return fab_fail(FAB_ERR_BOOTSTRAP, "another kind of program uses the port");
    free(frame->data);
    *frame = (struct fab_frame){malloc(length + 1), length};
    if (!frame->data)
        return fab_fail_memory("a start-up message");
    return fab_stream_receive(stream, frame->data, length);
}
