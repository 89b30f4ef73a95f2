#include "launcher/output.h"

#include "base/integer.h"
#include "launcher/uplink.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* A longer line goes on in pieces. */
#define LINE_MAX_BYTES (16 * FAB_MIB)

struct source {
    struct fab_list node;
    struct fab_watch watch;
    struct evbuffer *unsent;
    int rank, stream;
    void (*closed)(void *context);
    void *context;
};

static struct fab_list sources = {&sources, &sources};
static bool keep_lines_whole;
static void (*after_last)(void);

void fab_output_configure(bool whole_lines, void (*all_closed)(void))
{
    keep_lines_whole = whole_lines;
    after_last = all_closed;
}

static void send_all_but(struct source *source, size_t kept)
{
    size_t bytes = evbuffer_get_length(source->unsent) - kept;
    if (bytes == 0)
        return;
    fab_uplink_send(FAB_MESSAGE_OUTPUT, source->rank, source->stream,
                    fab_buffer_front(source->unsent, bytes), bytes);
    evbuffer_drain(source->unsent, bytes);
}

/* The length of `chunk` up to its last line's end. A progress bar never prints a newline, so a
 * carriage return counts too, once it is known not to be half of a CRLF. */
static size_t whole_lines_in(const char *chunk, size_t bytes)
{
    size_t end = bytes;
    while (end > 0 && chunk[end - 1] != '\n' && (chunk[end - 1] != '\r' || end == bytes))
        end--;
    return end;
}

static ssize_t read_chunk(struct source *source)
{
    char chunk[FAB_CHUNK];
    ssize_t got = read(source->watch.fd, chunk, sizeof chunk);
    if (got <= 0)
        return got;
    fab_buffer_add(source->unsent, chunk, got);
    size_t whole =
        keep_lines_whole || source->rank == FAB_NO_RANK ? whole_lines_in(chunk, got) : (size_t)got;
    if (whole > 0)
        send_all_but(source, got - whole);
    else if (evbuffer_get_length(source->unsent) > LINE_MAX_BYTES)
        send_all_but(source, 0);
    return got;
}

static void close_source(struct source *source)
{
    send_all_but(source, 0);
    fab_watch_close(&source->watch);
    fab_list_remove(&source->node);
    evbuffer_free(source->unsent);
    free(source);
}

static void on_readable(void *context)
{
    struct source *source = context;
    if (fab_uplink_is_full()) {
        fab_watch_park(&source->watch);
        return;
    }
    ssize_t got = read_chunk(source);
    if (got > 0 || fab_would_block(got))
        return;
    if (source->closed)
        source->closed(source->context);
    close_source(source);
    if (fab_output_is_closed())
        after_last();
}

void fab_output_follow(int fd, int rank, int stream, void (*closed)(void *context), void *context)
{
    struct source *source = fab_allocate(1, sizeof *source);
    *source = (struct source){.unsent = fab_buffer_new(),
                              .rank = rank,
                              .stream = stream,
                              .closed = closed,
                              .context = context};
    fab_list_append(&sources, &source->node);
    fab_set_nonblocking(fd);
    fab_watch_init(&source->watch, fd, EV_READ, on_readable, source);
    fab_watch_start(&source->watch);
}

bool fab_output_is_closed(void)
{
    return fab_list_empty(&sources);
}

void fab_output_finish(void)
{
    fab_list_each_safe (node, &sources) {
        struct source *source = fab_container_of(node, struct source, node);

        /* No more than the pipe holds, in case a process beyond our reach keeps writing. */
        ssize_t left = fcntl(source->watch.fd, F_GETPIPE_SZ), got;
        while (left > 0 && (got = read_chunk(source)) > 0)
            left -= got;
        close_source(source);
    }
}
