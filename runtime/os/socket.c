#include "runtime/os/socket.h"

#include "base/status.h"
#include "runtime/os/descriptor.h"
#include "runtime/os/fork.h"

#include <inttypes.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { SOCKET_TYPE = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC };

/* The kernel cuts this down to its own limit. */
enum { BACKLOG = 65535 };

struct endpoint {
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6;
    };
    socklen_t length;
};

static struct endpoint local_endpoint(uint64_t name)
{
    struct endpoint endpoint = {.local.sun_family = AF_UNIX};
    int length = snprintf(endpoint.local.sun_path + 1, sizeof endpoint.local.sun_path - 1,
                          "fabcoll-%016" PRIx64, name);
    endpoint.length = offsetof(struct sockaddr_un, sun_path) + 1 + length;
    return endpoint;
}

static struct endpoint ip_endpoint(const struct in6_addr *ip, uint16_t port)
{
    if (IN6_IS_ADDR_V4MAPPED(ip))
        return (struct endpoint){.ipv4 = {AF_INET, htons(port), {ip->s6_addr32[3]}, {0}},
                                 .length = sizeof(struct sockaddr_in)};
    return (struct endpoint){.ipv6 = {AF_INET6, htons(port), .sin6_addr = *ip},
                             .length = sizeof(struct sockaddr_in6)};
}

static void set_option(int fd, int level, int name, int value)
{
    setsockopt(fd, level, name, &value, sizeof value);
}

void fab_socket_keep_alive(int fd, bool keenly)
{
    set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, keenly ? 1 : 30);
    set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, keenly ? 1 : 5);
    set_option(fd, IPPROTO_TCP, TCP_KEEPCNT, 6);
    set_option(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, keenly ? 2500 : 0);
}

static bool choose_control(int fd, const char *name)
{
    return setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, name, strlen(name)) == 0;
}

/* BBR paces a connection at the rate that it last saw, which for one that sends in turns is too
 * low. Reno is the one that every user may choose. Any other choice of the site's stands. */
static void avoid_bbr(int fd)
{
    char name[16] = "";
    socklen_t length = sizeof name - 1;
    if (getsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, name, &length) == 0 &&
        strncmp(name, "bbr", strlen("bbr")) == 0 && !choose_control(fd, "cubic"))
        choose_control(fd, "reno");
}

/* Sockets that are accepted inherit their listener's options. */
static int open_socket(const struct endpoint *endpoint)
{
    fab_fork_hold();
    int fd = fab_fork_release(socket(endpoint->any.sa_family, SOCKET_TYPE, 0));
    if (fd < 0 || endpoint->any.sa_family == AF_UNIX)
        return fd;
    if (endpoint->any.sa_family == AF_INET6)
        set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    avoid_bbr(fd);
    fab_socket_keep_alive(fd, false);
    set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    return fd;
}

static int listen_at(struct endpoint *endpoint)
{
    int fd = open_socket(endpoint);
    /* A daemon that is started again must not wait for its old connections to time out. */
    if (fd >= 0 && endpoint->any.sa_family != AF_UNIX && endpoint->ipv4.sin_port != 0)
        set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
    if (fd >= 0 && (bind(fd, &endpoint->any, endpoint->length) != 0 || listen(fd, BACKLOG) != 0 ||
                    getsockname(fd, &endpoint->any, &endpoint->length) != 0))
        fab_close(&fd);
    return fd;
}

fab_status fab_socket_listen_local(uint64_t name, int *fd)
{
    struct endpoint endpoint = local_endpoint(name);
    *fd = listen_at(&endpoint);
    return *fd >= 0 ? FAB_OK : fab_fail_errno("cannot listen on a Unix socket");
}

fab_status fab_socket_listen_tcp(int *fd, uint16_t *port)
{
    struct endpoint endpoint = ip_endpoint(&in6addr_any, *port);
    *fd = listen_at(&endpoint);
    if (*fd < 0) {
        endpoint = (struct endpoint){.ipv4 = {.sin_family = AF_INET, .sin_port = htons(*port)},
                                     .length = sizeof endpoint.ipv4};
        *fd = listen_at(&endpoint);
    }
    if (*fd < 0)
        return *port ? fab_fail_errno("cannot listen on port %d", *port)
                     : fab_fail_errno("cannot listen on a TCP socket");
    *port =
        ntohs(endpoint.any.sa_family == AF_INET ? endpoint.ipv4.sin_port : endpoint.ipv6.sin6_port);
    return FAB_OK;
}

static int dial(struct endpoint endpoint, const struct in6_addr *source)
{
    int fd = open_socket(&endpoint);
    /* If the address has gone, the routing table picks another. */
    if (fd >= 0 && source) {
        struct endpoint here = ip_endpoint(source, 0);
        set_option(fd, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, 1);
        (void)bind(fd, &here.any, here.length);
    }
    if (fd >= 0 && connect(fd, &endpoint.any, endpoint.length) != 0 && errno != EINPROGRESS)
        fab_close(&fd);
    return fd;
}

int fab_socket_dial_local(uint64_t name)
{
    return dial(local_endpoint(name), NULL);
}

int fab_socket_dial_tcp(const struct in6_addr *source, const struct in6_addr *ip, uint16_t port)
{
    return dial(ip_endpoint(ip, port), source);
}

int fab_socket_accept(int listener)
{
    fab_fork_hold();
    return fab_fork_release(accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

int fab_socket_error(int fd)
{
    int error = 0;
    socklen_t length = sizeof error;
    return getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &length) == 0 ? error : errno;
}

pid_t fab_socket_process(int fd)
{
    struct ucred other;
    socklen_t length = sizeof other;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &other, &length) == 0 ? other.pid : 0;
}

/* Unpadded on receipt, so that the kernel drops any descriptor beyond the first. */
union one_descriptor {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
};

ssize_t fab_socket_send(int fd, const void *data, size_t bytes, int passenger)
{
    struct iovec piece = {(void *)data, bytes};
    struct msghdr message = {.msg_iov = &piece, .msg_iovlen = 1};
    union one_descriptor control = {.space = {0}};
    if (passenger >= 0) {
        control.header.cmsg_len = CMSG_LEN(sizeof passenger);
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&control.header), &passenger, sizeof passenger);
        message.msg_control = &control;
        message.msg_controllen = sizeof control;
    }
    return sendmsg(fd, &message, MSG_NOSIGNAL);
}

ssize_t fab_socket_receive(int fd, void *data, size_t bytes, int *passenger)
{
    struct iovec piece = {data, bytes};
    union one_descriptor control;
    struct msghdr message = {.msg_iov = &piece,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = CMSG_LEN(sizeof(int))};
    ssize_t got = recvmsg(fd, &message, MSG_CMSG_CLOEXEC);
    struct cmsghdr *header = got > 0 ? CMSG_FIRSTHDR(&message) : NULL;
    if (header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS) {
        fab_close(passenger);
        memcpy(passenger, CMSG_DATA(header), sizeof *passenger);
    } else if (got > 0 && (message.msg_flags & MSG_CTRUNC)) {
        errno = EMFILE;
        return -1;
    }
    return got;
}
