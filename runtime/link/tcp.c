/* A fragment is its header and its payload, padded to keep the next one aligned. A link holds
 * buffers only while it is in the middle of a fragment, so idle peers cost next to nothing. */
#include "runtime/link/tcp.h"

#include "base/integer.h"
#include "base/status.h"
#include "runtime/os/descriptor.h"

#include <linux/sockios.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#define PAYLOAD_MAX   (64 * FAB_KIB)
#define FRAGMENT_MAX  (sizeof(struct fab_header) + PAYLOAD_MAX)
#define LANDING_BYTES (2 * FRAGMENT_MAX)

/* The bytes from `start` to `end` are still to be dealt with. */
struct buffer {
    char *memory;
    size_t start, end;
};

struct tcp_link {
    struct fab_link link;
    struct fab_tcp_hub *hub;
    int fd;
    bool lost;
    struct buffer landing, backlog;
};

static size_t framed_bytes(const struct fab_header *header)
{
    return sizeof *header + fab_round_up(header->bytes, FAB_PAYLOAD_ALIGNMENT);
}

static bool watch(struct tcp_link *tcp, int change, uint32_t events)
{
    struct epoll_event event = {events, {.ptr = tcp}};
    return epoll_ctl(tcp->hub->hub.fd, change, tcp->fd, &event) == 0;
}

static void lose(struct tcp_link *tcp)
{
    tcp->lost = true;
    watch(tcp, EPOLL_CTL_DEL, 0);
    shutdown(tcp->fd, SHUT_RDWR);
    tcp->link.sink->lose(tcp->link.sink);
}

/* Keeps what the socket did not take of a fragment, which must go out before any other. */
static void hold_back(struct tcp_link *tcp, const struct iovec *frame, int piece_count, size_t sent,
                      size_t bytes)
{
    tcp->backlog = (struct buffer){malloc(bytes), sent, bytes};
    if (!tcp->backlog.memory || !watch(tcp, EPOLL_CTL_MOD, EPOLLIN | EPOLLOUT)) {
        fab_error_set_errno("cannot queue data for TCP");
        lose(tcp);
        return;
    }
    fab_pieces_copy(tcp->backlog.memory, frame, piece_count);
}

static bool send_fragment(struct fab_link *link, const struct fab_header *header,
                          const struct iovec *pieces, int piece_count)
{
    static const char padding[FAB_PAYLOAD_ALIGNMENT];
    struct tcp_link *tcp = fab_container_of(link, struct tcp_link, link);
    if (tcp->backlog.memory || tcp->lost)
        return false;

    size_t bytes = framed_bytes(header);
    struct iovec frame[FAB_PIECES_MAX + 2];
    frame[0] = (struct iovec){(void *)header, sizeof *header};
    for (int i = 0; i < piece_count; i++)
        frame[i + 1] = pieces[i];
    frame[piece_count + 1] =
        (struct iovec){(void *)padding, bytes - sizeof *header - header->bytes};

    /* An error is left for reading to find, after the data that arrived before it. */
    struct msghdr message = {.msg_iov = frame, .msg_iovlen = piece_count + 2};
    ssize_t sent = sendmsg(tcp->fd, &message, MSG_NOSIGNAL);
    link->accepted++;
    if (sent == (ssize_t)bytes)
        link->departed++;
    else
        hold_back(tcp, frame, piece_count + 2, sent > 0 ? sent : 0, bytes);
    return true;
}

static bool send_backlog(struct tcp_link *tcp)
{
    struct buffer *backlog = &tcp->backlog;
    ssize_t sent = send(tcp->fd, backlog->memory + backlog->start, backlog->end - backlog->start,
                        MSG_NOSIGNAL);
    if (sent <= 0)
        return false;
    backlog->start += sent;
    if (backlog->start == backlog->end) {
        free(backlog->memory);
        *backlog = (struct buffer){0};
        tcp->link.departed++;
        watch(tcp, EPOLL_CTL_MOD, EPOLLIN);
    }
    return true;
}

static fab_status deliver_whole_fragments(struct tcp_link *tcp)
{
    struct buffer *landing = &tcp->landing;
    while (landing->end - landing->start >= sizeof(struct fab_header)) {
        const struct fab_header *header = (const void *)(landing->memory + landing->start);
        if (header->bytes > PAYLOAD_MAX)
            return fab_fail(FAB_ERR_PEER, "it sent a fragment of %u bytes", header->bytes);
        if (landing->end - landing->start < framed_bytes(header))
            break;
        landing->start += framed_bytes(header);
        tcp->link.sink->deliver(tcp->link.sink, header, header + 1);
    }
    return FAB_OK;
}

static fab_status read_socket(struct tcp_link *tcp)
{
    struct buffer *landing = &tcp->landing;
    if (landing->start > LANDING_BYTES - FRAGMENT_MAX) {
        memmove(landing->memory, landing->memory + landing->start, landing->end - landing->start);
        *landing = (struct buffer){landing->memory, 0, landing->end - landing->start};
    }
    ssize_t got = recv(tcp->fd, landing->memory + landing->end, LANDING_BYTES - landing->end, 0);
    if (got == 0 || (got < 0 && (errno == ECONNRESET || errno == EPIPE)))
        return fab_fail(FAB_ERR_PEER, "its process has ended");
    if (got < 0)
        return fab_would_block() ? FAB_OK : fab_fail_errno("its TCP connection failed");
    landing->end += got;
    return deliver_whole_fragments(tcp);
}

static fab_status receive(struct tcp_link *tcp)
{
    struct buffer *landing = &tcp->landing;
    char **spare = &tcp->hub->spare_landing;
    if (!landing->memory) {
        landing->memory = *spare ? *spare : malloc(LANDING_BYTES);
        *spare = NULL;
        if (!landing->memory)
            return fab_fail_memory("data from TCP");
    }
    FAB_TRY(read_socket(tcp));
    if (landing->start == landing->end) {
        free(*spare);
        *spare = landing->memory;
        *landing = (struct buffer){0};
    }
    return FAB_OK;
}

static bool poll_links(struct fab_hub *hub)
{
    struct epoll_event events[32];
    int count = epoll_wait(hub->fd, events, FAB_LENGTH(events), 0);
    bool moved = false;
    for (int i = 0; i < count; i++) {
        struct tcp_link *tcp = events[i].data.ptr;
        if ((events[i].events & EPOLLOUT) && tcp->backlog.memory)
            moved |= send_backlog(tcp);
        if ((events[i].events & ~EPOLLOUT) && !tcp->lost) {
            moved = true;
            if (receive(tcp) != FAB_OK)
                lose(tcp);
        }
    }
    return moved;
}

/* Closing a socket with unread data resets it, and drops whatever it has not yet delivered. */
static bool settled(struct fab_link *link)
{
    struct tcp_link *tcp = fab_container_of(link, struct tcp_link, link);
    int unsent = 0;
    return tcp->lost ||
           (!tcp->backlog.memory && (ioctl(tcp->fd, SIOCOUTQ, &unsent) != 0 || unsent == 0));
}

static void close_link(struct fab_link *link)
{
    struct tcp_link *tcp = fab_container_of(link, struct tcp_link, link);
    tcp->hub->hub.link_count--;
    watch(tcp, EPOLL_CTL_DEL, 0);
    close(tcp->fd);
    free(tcp->landing.memory);
    free(tcp->backlog.memory);
    free(tcp);
}

fab_status fab_tcp_hub_open(struct fab_tcp_hub *hub)
{
    *hub = (struct fab_tcp_hub){.hub = {poll_links, .fd = epoll_create1(EPOLL_CLOEXEC)}};
    return hub->hub.fd >= 0 ? FAB_OK : fab_fail_errno("cannot create an epoll descriptor");
}

void fab_tcp_hub_close(struct fab_tcp_hub *hub)
{
    fab_close(&hub->hub.fd);
    free(hub->spare_landing);
}

fab_status fab_tcp_link_open(struct fab_tcp_hub *hub, int fd, struct fab_sink *sink,
                             struct fab_link **link)
{
    struct tcp_link *tcp = malloc(sizeof *tcp);
    if (!tcp)
        return fab_fail_memory("a link");
    *tcp = (struct tcp_link){{send_fragment, settled, close_link, NULL, sink, FAB_TRANSPORT_TCP,
                              .payload_max = PAYLOAD_MAX},
                             .hub = hub,
                             .fd = fd};
    if (!watch(tcp, EPOLL_CTL_ADD, EPOLLIN)) {
        free(tcp);
        return fab_fail_errno("cannot watch a TCP socket");
    }
    hub->hub.link_count++;
    *link = &tcp->link;
    return FAB_OK;
}
