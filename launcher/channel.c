#include "launcher/channel.h"

#include "base/integer.h"
#include "config.h"
#include "launcher/support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GREETING_PREFIX "fabrun link, version "
#define GREETING        GREETING_PREFIX PACKAGE_VERSION

#define PAYLOAD_MAX (1024 * FAB_MIB)
#define UNSENT_MAX  FAB_MIB

static void report_broken(struct fab_channel *channel, const char *why)
{
    fab_channel_close(channel);
    channel->handlers->broken(channel->context, why);
}

static bool take_line(struct fab_channel *channel)
{
    char *line = evbuffer_readln(channel->received, NULL, EVBUFFER_EOL_LF);
    if (!line) {
        if (evbuffer_get_length(channel->received) > FAB_CHUNK)
            evbuffer_drain(channel->received, FAB_CHUNK / 2);
        return false;
    }
    if (strcmp(line, GREETING) == 0) {
        channel->greeted = true;
        if (channel->handlers->greeted)
            channel->handlers->greeted(channel->context);
    } else if (strcmp(line, GREETING "\r") == 0) {
        report_broken(channel, "the remote shell must not use a terminal");
    } else if (fab_starts_with(line, GREETING_PREFIX)) {
        report_broken(channel, "its fabrun is not version " PACKAGE_VERSION);
    } else if (*line && channel->handlers->noise) {
        channel->handlers->noise(channel->context, line);
    }
    free(line);
    return true;
}

static bool take_message(struct fab_channel *channel)
{
    struct fab_message message;
    if (evbuffer_copyout(channel->received, &message, sizeof message) != sizeof message)
        return false;
    if (message.type > FAB_MESSAGE_DONE || message.bytes > PAYLOAD_MAX) {
        report_broken(channel, "something else wrote to the daemon's connection");
        return false;
    }
    size_t whole = sizeof message + message.bytes;
    if (evbuffer_get_length(channel->received) < whole)
        return false;
    const char *frame = fab_buffer_front(channel->received, whole);
    if (message.type != FAB_MESSAGE_PING)
        channel->handlers->received(channel->context, &message, frame + sizeof message);
    evbuffer_drain(channel->received, whole);
    return true;
}

static void read_some(void *context)
{
    struct fab_channel *channel = context;
    if (channel->handlers->is_full && channel->handlers->is_full()) {
        fab_watch_park(&channel->reader);
        return;
    }
    char chunk[FAB_CHUNK];
    ssize_t got = read(channel->reader.fd, chunk, sizeof chunk);
    if (fab_would_block(got))
        return;
    if (got <= 0) {
        report_broken(channel, "the connection closed");
        return;
    }
    fab_buffer_add(channel->received, chunk, got);
    while (fab_channel_is_open(channel) &&
           (channel->greeted ? take_message(channel) : take_line(channel)))
        ;
    if (channel->greeted)
        channel->silent_for = 0;
}

/* A failed write is left for the reader to report, after the other end's last messages. */
static void write_some(void *context)
{
    struct fab_channel *channel = context;
    bool was_full = fab_channel_is_full(channel);
    int sent = evbuffer_write(channel->unsent, channel->writer.fd);
    if (sent < 0 && !fab_would_block(sent))
        evbuffer_drain(channel->unsent, SIZE_MAX);
    if (evbuffer_get_length(channel->unsent) == 0)
        fab_watch_stop(&channel->writer);
    if (was_full && !fab_channel_is_full(channel))
        fab_loop_unpark();
}

void fab_channel_open(struct fab_channel *channel, int in, int out,
                      const struct fab_channel_handlers *handlers, void *context)
{
    *channel = (struct fab_channel){.handlers = handlers,
                                    .context = context,
                                    .received = fab_buffer_new(),
                                    .unsent = fab_buffer_new()};
    fab_set_nonblocking(in);
    fab_set_nonblocking(out);
    fab_watch_init(&channel->reader, in, EV_READ, read_some, channel);
    fab_watch_init(&channel->writer, out, EV_WRITE, write_some, channel);
    fab_watch_start(&channel->reader);
}

/* The buffers stay, because the handler that calls this may still be reading its payload. */
void fab_channel_close(struct fab_channel *channel)
{
    fab_watch_close(&channel->reader);
    fab_watch_close(&channel->writer);
}

void fab_channel_free(struct fab_channel *channel)
{
    fab_channel_close(channel);
    evbuffer_free(channel->received);
    evbuffer_free(channel->unsent);
}

static void queue(struct fab_channel *channel, const void *data, size_t bytes)
{
    if (!fab_channel_is_open(channel))
        return;
    fab_buffer_add(channel->unsent, data, bytes);
    fab_watch_start(&channel->writer);
}

void fab_channel_greet(struct fab_channel *channel)
{
    static const char line[] = "\n" GREETING "\n";
    queue(channel, line, sizeof line - 1);
}

void fab_channel_send(struct fab_channel *channel, enum fab_message_type type, int subject,
                      int detail, const void *payload, size_t bytes)
{
    struct fab_message message = {type, subject, detail, (uint32_t)fab_min(bytes, UINT32_MAX)};
    queue(channel, &message, sizeof message);
    queue(channel, payload, bytes);
}

void fab_channel_flush(struct fab_channel *channel)
{
    if (fab_channel_is_open(channel))
        write_some(channel);
}

bool fab_channel_is_full(const struct fab_channel *channel)
{
    return evbuffer_get_length(channel->unsent) > UNSENT_MAX;
}

int fab_channel_tick(struct fab_channel *channel)
{
    /* Even an empty line helps: some remote shells notice a dead connection only on a write. */
    if (!channel->greeted)
        queue(channel, "\n", 1);
    else if (evbuffer_get_length(channel->unsent) == 0)
        fab_channel_send(channel, FAB_MESSAGE_PING, 0, 0, NULL, 0);
    return fab_watch_is_parked(&channel->reader) ? 0 : channel->silent_for++;
}
