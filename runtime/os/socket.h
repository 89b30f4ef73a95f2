/* Stream sockets that never block. A local one has an abstract name, which leaves no file.
 * A child of fork() inherits none of them. */
#ifndef FAB_RUNTIME_OS_SOCKET_H
#define FAB_RUNTIME_OS_SOCKET_H

#include "fabcoll.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <sys/types.h>

fab_status fab_socket_listen_local(uint64_t name, int *fd);

/* On `*port`, or if that is 0 on a free one, for IPv4 and IPv6 where the host has both. */
fab_status fab_socket_listen_tcp(int *fd, uint16_t *port);

/* These return a descriptor, or -1 and set errno. A TCP connection is still on its way; when the
 * socket turns writable, fab_socket_error() tells how it went. */
int fab_socket_dial_local(uint64_t name);
int fab_socket_dial_tcp(const struct in6_addr *source, const struct in6_addr *ip, uint16_t port);

/* A host that loses power closes nothing, but one that is up has its kernel answer however busy its
 * rank is. A TCP socket fails after a minute without that, or `keenly` after about 3 s. */
void fab_socket_keep_alive(int fd, bool keenly);
int fab_socket_accept(int listener);
int fab_socket_error(int fd);

/* The process at the other end of a local socket; 0 if it is in a PID namespace out of sight. */
pid_t fab_socket_process(int fd);

/* As send() and recv(), with one descriptor riding along unless it is -1. */
ssize_t fab_socket_send(int fd, const void *data, size_t bytes, int passenger);
ssize_t fab_socket_receive(int fd, void *data, size_t bytes, int *passenger);

/* Whether `error` comes from the other end or the network, and not from a fault of this process. */
static inline bool fab_socket_was_cut(int error)
{
    return error == EPIPE || error == ECONNRESET || error == ETIMEDOUT || error == EHOSTUNREACH ||
           error == ENETUNREACH;
}

#endif
