/* Messages over a pair of descriptors, between a daemon and whoever started it.
 *
 * Login scripts may print, or read, before the daemon runs. So each end skips lines until it sees
 * the other's greeting, and the starter sends nothing that matters before then. */
#ifndef FAB_LAUNCHER_CHANNEL_H
#define FAB_LAUNCHER_CHANNEL_H

#include "launcher/loop.h"
#include "launcher/protocol.h"

/* Only the first two are required. Any of them may close the channel. */
struct fab_channel_handlers {
    void (*received)(void *context, const struct fab_message *message, const void *payload);
    void (*broken)(void *context, const char *why); /* it is closed by then */
    void (*greeted)(void *context);
    void (*noise)(void *context, const char *line); /* from before the greeting */
    bool (*is_full)(void);                          /* parks the reader while true */
};

struct fab_channel {
    const struct fab_channel_handlers *handlers;
    void *context;
    struct fab_watch reader, writer;
    struct evbuffer *received, *unsent;
    bool greeted;   /* by the other end */
    int silent_for; /* ticks */
};

/* Takes both descriptors, which must differ. */
void fab_channel_open(struct fab_channel *channel, int in, int out,
                      const struct fab_channel_handlers *handlers, void *context);
void fab_channel_close(struct fab_channel *channel);

/* Closes it too. Not from one of its handlers. */
void fab_channel_free(struct fab_channel *channel);

static inline bool fab_channel_is_open(const struct fab_channel *channel)
{
    return fab_watch_is_open(&channel->reader);
}

void fab_channel_greet(struct fab_channel *channel);

/* Never blocks. On a closed channel it does nothing. */
void fab_channel_send(struct fab_channel *channel, enum fab_message_type type, int subject,
                      int detail, const void *payload, size_t bytes);

/* Writes what it can now, rather than on the loop's next turn. */
void fab_channel_flush(struct fab_channel *channel);

/* Whether senders should wait. Parked watches start again when that changes. */
bool fab_channel_is_full(const struct fab_channel *channel);

/* To be called once a second: sends a sign of life, and returns the seconds since the last one
 * came. It counts calls, not time, so that a job that was suspended as a whole is not mistaken for
 * a dead one. */
int fab_channel_tick(struct fab_channel *channel);

#endif
