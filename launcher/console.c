#include "launcher/console.h"

#include "base/integer.h"
#include "launcher/loop.h"
#include "launcher/protocol.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct sink {
    struct fab_watch writer;
    struct evbuffer *unwritten;
    size_t write_max;
    bool failed;
    bool mid_line; /* the last text, from `rank` and `stream`, did not end its line */
    int rank, stream;
};

/* If both streams lead to one place they share a sink, which keeps their lines whole and in order.
 */
static struct sink sinks[2], *sink_of[3];
static const struct fab_console_handlers *handlers;
static bool tag_lines;

static size_t unwritten_bytes(void)
{
    return evbuffer_get_length(sinks[0].unwritten) + evbuffer_get_length(sinks[1].unwritten);
}

bool fab_console_is_empty(void)
{
    return unwritten_bytes() == 0;
}

bool fab_console_is_full(void)
{
    return unwritten_bytes() > FAB_MIB;
}

static bool is_writable(int fd)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, 0) == 1;
}

/* Returns errno, or 0. */
static int write_while_ready(struct sink *sink)
{
    for (size_t left;
         (left = evbuffer_get_length(sink->unwritten)) && is_writable(sink->writer.fd);) {
        size_t bytes = fab_min(left, sink->write_max);
        const char *text = fab_buffer_front(sink->unwritten, bytes);

        /* Whole lines, in case another program writes to the same pipe. */
        const char *newline = memrchr(text, '\n', bytes);
        ssize_t sent = write(sink->writer.fd, text, newline ? (size_t)(newline + 1 - text) : bytes);
        if (sent < 0)
            return fab_would_block(sent) ? 0 : errno;
        evbuffer_drain(sink->unwritten, sent);
    }
    return 0;
}

static void on_writable(void *context)
{
    struct sink *sink = context;
    int error = write_while_ready(sink);
    if (error) {
        sink->failed = true;
        evbuffer_drain(sink->unwritten, SIZE_MAX);
        handlers->failed(error);
    }
    if (evbuffer_get_length(sink->unwritten) == 0)
        fab_watch_stop(&sink->writer);
    if (!fab_console_is_full())
        fab_loop_unpark();
    if (fab_console_is_empty())
        handlers->emptied();
}

void fab_console_open(bool tagged, const struct fab_console_handlers *the_handlers)
{
    tag_lines = tagged;
    handlers = the_handlers;
    struct stat files[2] = {0};
    for (int i = 0; i < 2; i++) {
        fstat(i + 1, &files[i]);

        /* The descriptors are shared with other programs, so they must stay blocking. A pipe that
         * polls as writable takes PIPE_BUF bytes without waiting. */
        sinks[i].write_max = S_ISREG(files[i].st_mode) ? FAB_CHUNK : PIPE_BUF;
        sinks[i].unwritten = fab_buffer_new();
        fab_watch_init(&sinks[i].writer, i + 1, EV_WRITE, on_writable, &sinks[i]);
    }
    bool same = files[0].st_dev == files[1].st_dev && files[0].st_ino == files[1].st_ino;
    sink_of[STDOUT_FILENO] = &sinks[0];
    sink_of[STDERR_FILENO] = &sinks[same ? 0 : 1];
}

void fab_console_print(int rank, int stream, const char *text, size_t bytes)
{
    struct sink *sink = sink_of[stream];
    if (sink->failed || bytes == 0)
        return;
    if (sink->mid_line && (sink->rank != rank || sink->stream != stream)) {
        fab_buffer_add(sink->unwritten, "\n", 1);
        sink->mid_line = false;
    }
    sink->rank = rank;
    sink->stream = stream;

    bool tagged = tag_lines && rank != FAB_NO_RANK;
    while (bytes > 0) {
        const char *newline = tagged ? memchr(text, '\n', bytes) : NULL;
        size_t length = newline ? (size_t)(newline + 1 - text) : bytes;
        if (tagged && !sink->mid_line)
            evbuffer_add_printf(sink->unwritten, "[%d] ", rank);
        fab_buffer_add(sink->unwritten, text, length);
        sink->mid_line = text[length - 1] != '\n';
        text += length;
        bytes -= length;
    }
    fab_watch_start(&sink->writer);
}

void fab_console_say(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *line = fab_format_line(format, values);
    va_end(values);
    fab_console_print(FAB_NO_RANK, STDERR_FILENO, line, strlen(line));
    free(line);
}

void fab_console_abandon(void)
{
    for (int i = 0; i < 2; i++) {
        write_while_ready(&sinks[i]);
        evbuffer_drain(sinks[i].unwritten, SIZE_MAX);
    }
}
