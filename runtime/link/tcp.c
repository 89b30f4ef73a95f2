/* Each frame is followed by its payload, padded to keep the next one aligned. A path holds buffers
 * only while it is in the middle of a frame, so idle peers cost next to nothing. */
#include "runtime/link/tcp.h"

#include "base/integer.h"
#include "base/status.h"
#include "runtime/os/descriptor.h"

#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#define FRAME_MAX     (sizeof(struct fab_frame) + FAB_TCP_PAYLOAD_MAX)
#define LANDING_BYTES (2 * FRAME_MAX)

/* More than a jumbo packet holds. */
enum { PROBE_BYTES = 9216 };

/* The bytes from `start` to `end` are still to be dealt with. */
struct buffer {
    char *memory;
    size_t start, end;
};

struct tcp_path {
    struct fab_path path;
    struct fab_tcp_hub *hub;
    int fd;
    bool lost;
    struct buffer landing, backlog;
};

static size_t framed_bytes(const struct fab_frame *frame)
{
    return sizeof *frame + fab_round_up(frame->header.bytes, FAB_PAYLOAD_ALIGNMENT);
}

static bool watch(struct tcp_path *tcp, int change, uint32_t events)
{
    struct epoll_event event = {events, {.ptr = tcp}};
    return epoll_ctl(tcp->hub->hub.fd, change, tcp->fd, &event) == 0;
}

static void lose(struct tcp_path *tcp)
{
    tcp->lost = true;
    watch(tcp, EPOLL_CTL_DEL, 0);
    shutdown(tcp->fd, SHUT_RDWR);
    tcp->path.sink->fail(tcp->path.sink);
}

/* Keeps what the socket did not take of a frame, which must go out before any other. */
static void hold_back(struct tcp_path *tcp, const struct iovec *pieces, int piece_count,
                      size_t sent, size_t bytes)
{
    tcp->path.holds_back = true;
    tcp->backlog = (struct buffer){fab_stock_take(tcp->hub->stock, bytes), sent, bytes};
    if (!tcp->backlog.memory || !watch(tcp, EPOLL_CTL_MOD, EPOLLIN | EPOLLOUT)) {
        fab_error_set_errno("cannot queue data for TCP");
        lose(tcp);
        return;
    }
    fab_pieces_copy(tcp->backlog.memory, pieces, piece_count);
}

static bool send_frame(struct fab_path *path, const struct fab_parcel *parcel)
{
    static const char padding[FAB_PAYLOAD_ALIGNMENT];
    struct tcp_path *tcp = fab_container_of(path, struct tcp_path, path);
    if (path->holds_back || tcp->lost)
        return false;

    const struct fab_frame *frame = parcel->frame;
    size_t bytes = framed_bytes(frame);
    struct iovec pieces[FAB_PIECES_MAX + 2];
    int count = 0;
    pieces[count++] = (struct iovec){(void *)frame, sizeof *frame};
    for (int i = 0; i < parcel->piece_count; i++)
        pieces[count++] = parcel->pieces[i];
    pieces[count++] = (struct iovec){(void *)padding, bytes - sizeof *frame - frame->header.bytes};

    /* An error is left for reading to find, after the data that arrived before it. */
    struct msghdr message = {.msg_iov = pieces, .msg_iovlen = count};
    ssize_t sent = sendmsg(tcp->fd, &message, MSG_NOSIGNAL);
    if (sent != (ssize_t)bytes)
        hold_back(tcp, pieces, count, sent > 0 ? sent : 0, bytes);
    return true;
}

static bool send_backlog(struct tcp_path *tcp)
{
    struct buffer *backlog = &tcp->backlog;
    ssize_t sent = send(tcp->fd, backlog->memory + backlog->start, backlog->end - backlog->start,
                        MSG_NOSIGNAL);
    if (sent <= 0)
        return false;
    backlog->start += sent;
    if (backlog->start == backlog->end) {
        fab_stock_return(tcp->hub->stock, backlog->memory, backlog->end);
        *backlog = (struct buffer){0};
        tcp->path.holds_back = false;
        watch(tcp, EPOLL_CTL_MOD, EPOLLIN);
    }
    return true;
}

static fab_status deliver_whole_frames(struct tcp_path *tcp)
{
    struct buffer *landing = &tcp->landing;
    while (landing->end - landing->start >= sizeof(struct fab_frame)) {
        const struct fab_frame *frame = (const void *)(landing->memory + landing->start);
        if (frame->header.bytes > FAB_TCP_PAYLOAD_MAX)
            return fab_fail(FAB_ERR_PEER, "it sent a fragment of %u bytes", frame->header.bytes);
        if (landing->end - landing->start < framed_bytes(frame))
            break;
        landing->start += framed_bytes(frame);
        tcp->path.proven = true;
        tcp->path.sink->arrive(tcp->path.sink, frame, frame + 1);
    }
    return FAB_OK;
}

static fab_status read_socket(struct tcp_path *tcp, bool *heard)
{
    struct buffer *landing = &tcp->landing;
    if (landing->start > LANDING_BYTES - FRAME_MAX) {
        memmove(landing->memory, landing->memory + landing->start, landing->end - landing->start);
        *landing = (struct buffer){landing->memory, 0, landing->end - landing->start};
    }
    ssize_t got = recv(tcp->fd, landing->memory + landing->end, LANDING_BYTES - landing->end, 0);
    *heard = got > 0;
    if (got == 0 || (got < 0 && (errno == ECONNRESET || errno == EPIPE)))
        return fab_fail(FAB_ERR_PEER, "the connection was closed");
    if (got < 0)
        return fab_would_block() ? FAB_OK : fab_fail_errno("the connection failed");
    landing->end += got;
    return deliver_whole_frames(tcp);
}

static fab_status receive(struct tcp_path *tcp, bool *heard)
{
    struct buffer *landing = &tcp->landing;
    if (!landing->memory && !(landing->memory = fab_stock_take(tcp->hub->stock, LANDING_BYTES)))
        return fab_fail_memory("data from TCP");
    FAB_TRY(read_socket(tcp, heard));
    if (landing->start == landing->end) {
        fab_stock_return(tcp->hub->stock, landing->memory, LANDING_BYTES);
        *landing = (struct buffer){0};
    }
    return FAB_OK;
}

static bool listen_to(struct fab_path *path)
{
    struct tcp_path *tcp = fab_container_of(path, struct tcp_path, path);
    bool heard = false;
    if (tcp->lost || receive(tcp, &heard) == FAB_OK)
        return heard;
    lose(tcp);
    return true;
}

static bool poll_paths(struct fab_hub *hub)
{
    struct epoll_event events[32];
    int count = epoll_wait(hub->fd, events, FAB_LENGTH(events), 0);
    bool moved = false;
    for (int i = 0; i < count; i++) {
        struct tcp_path *tcp = events[i].data.ptr;
        if ((events[i].events & EPOLLOUT) && tcp->backlog.memory)
            moved |= send_backlog(tcp);
        if (events[i].events & ~EPOLLOUT)
            moved |= listen_to(&tcp->path);
    }
    return moved;
}

/* A child that the application forked may hold the socket too, so closing is not enough. */
static void close_path(struct fab_path *path)
{
    struct tcp_path *tcp = fab_container_of(path, struct tcp_path, path);
    tcp->hub->hub.link_count--;
    watch(tcp, EPOLL_CTL_DEL, 0);
    shutdown(tcp->fd, SHUT_RDWR);
    close(tcp->fd);
    free(tcp->landing.memory);
    free(tcp->backlog.memory);
    free(tcp);
}

fab_status fab_tcp_hub_open(struct fab_tcp_hub *hub, struct fab_stock *stock)
{
    *hub = (struct fab_tcp_hub){{poll_paths, .fd = epoll_create1(EPOLL_CLOEXEC)}, stock};
    return hub->hub.fd >= 0 ? FAB_OK : fab_fail_errno("cannot create an epoll descriptor");
}

void fab_tcp_hub_close(struct fab_tcp_hub *hub)
{
    fab_close(&hub->hub.fd);
}

fab_status fab_tcp_path_open(struct fab_tcp_hub *hub, int fd, struct fab_path_sink *sink,
                             struct fab_path **path)
{
    struct tcp_path *tcp = malloc(sizeof *tcp);
    if (!tcp)
        return fab_fail_memory("a path");
    *tcp = (struct tcp_path){
        {send_frame, close_path, sink, .transport = FAB_TRANSPORT_TCP, .listen = listen_to},
        .hub = hub,
        .fd = fd};
    if (!watch(tcp, EPOLL_CTL_ADD, EPOLLIN)) {
        free(tcp);
        return fab_fail_errno("cannot watch a TCP socket");
    }
    hub->hub.link_count++;
    *path = &tcp->path;
    return FAB_OK;
}

void fab_tcp_path_probe(struct fab_path *path)
{
    static const char jumbo[PROBE_BYTES];
    struct fab_frame frame = {.header.bytes = sizeof jumbo};
    struct iovec piece = {(void *)jumbo, sizeof jumbo};
    send_frame(path, &(struct fab_parcel){&frame, &piece, .piece_count = 1});
}
