#include "launcher/uplink.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct fab_channel channel;
static void (*after_failure)(void);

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

void fab_uplink_fail(int status, enum fab_blame blame, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = fab_format_list(format, values);
    va_end(values);
    fab_uplink_send(FAB_MESSAGE_FAILED, status, (int)blame, text, strlen(text));
    free(text);
}

bool fab_uplink_is_full(void)
{
    return fab_channel_is_full(&channel);
}

int fab_uplink_tick(void)
{
    return fab_channel_tick(&channel);
}
