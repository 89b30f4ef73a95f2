#include "launcher/uplink.h"

#include "launcher/job.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct fab_channel channel;
static void (*after_failure)(void);
static int own_host = FAB_NO_HOST;
static bool outlives_losses;

void fab_uplink_open(const struct fab_channel_handlers *handlers, void (*failed)(void))
{
    /* Out of the way of libraries that print. */
    int in = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    int out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    int null = open("/dev/null", O_RDONLY | O_CLOEXEC);
    fab_insist(in >= 0 && out >= 0 && null >= 0, "take over the standard streams");
    dup2(null, STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    close(null);

    after_failure = failed;
    fab_channel_open(&channel, in, out, handlers, NULL);
    fab_channel_greet(&channel);
}

void fab_uplink_send(enum fab_message_type type, int subject, int detail, const void *payload,
                     size_t bytes)
{
    fab_channel_send(&channel, type, subject, detail, payload, bytes);
    if (type != FAB_MESSAGE_FAILED)
        return;
    fab_channel_flush(&channel); /* ahead of the failures that stopping will cause elsewhere */
    after_failure();
}

void fab_uplink_say(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *line = fab_format_line(format, values);
    va_end(values);
    fab_uplink_send(FAB_MESSAGE_OUTPUT, FAB_NO_RANK, STDERR_FILENO, line, strlen(line));
    free(line);
}

void fab_uplink_configure(int host, bool keep_going)
{
    own_host = host;
    outlives_losses = keep_going;
}

FAB_PRINTF(3, 0)
static void report(enum fab_message_type type, struct fab_failure failure, const char *format,
                   va_list values)
{
    struct evbuffer *payload = fab_buffer_new();
    fab_buffer_add(payload, &failure, sizeof failure);
    evbuffer_add_vprintf(payload, format, values);
    size_t bytes = evbuffer_get_length(payload);
    fab_uplink_send(type, 0, 0, fab_buffer_front(payload, bytes), bytes);
    evbuffer_free(payload);
}

void fab_uplink_fail(int status, enum fab_blame blame, const char *format, ...)
{
    bool unrunnable = status == FAB_EXIT_NOT_RUNNABLE || status == FAB_EXIT_NOT_FOUND;
    struct fab_failure failure = {status, blame,
                                  unrunnable ? FAB_FAILURE_PROGRAM : FAB_FAILURE_OTHER, own_host};
    va_list values;
    va_start(values, format);
    report(FAB_MESSAGE_FAILED, failure, format, values);
    va_end(values);
}

void fab_uplink_lose(struct fab_failure failure, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    report(outlives_losses ? FAB_MESSAGE_LOST : FAB_MESSAGE_FAILED, failure, format, values);
    va_end(values);
}

bool fab_uplink_is_full(void)
{
    return fab_channel_is_full(&channel);
}

int fab_uplink_tick(void)
{
    return fab_channel_tick(&channel);
}
