/* The process's one event loop, on libevent. */
#ifndef FAB_LAUNCHER_LOOP_H
#define FAB_LAUNCHER_LOOP_H

#include "base/list.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <signal.h>

typedef void fab_watch_fn(void *context);

/* Must stay at one address from fab_watch_init() to fab_watch_close(). */
struct fab_watch {
    struct event *event;
    struct fab_list parked;
    fab_watch_fn *run;
    void *context;
    int fd;
};

/* `any_file` allows watches on regular files, at a cost that grows with the number of watches. */
void fab_loop_open(bool any_file);
void fab_loop_run(void);
void fab_loop_quit(void);

/* Blocks `signals` and delivers them through the loop. Call it before any thread starts. */
void fab_loop_catch(const sigset_t *signals, void (*caught)(int number));

/* `what` is EV_READ or EV_WRITE. Once started, it runs whenever `fd` is ready. */
void fab_watch_init(struct fab_watch *watch, int fd, short what, fab_watch_fn *run, void *context);
void fab_watch_start(struct fab_watch *watch);
void fab_watch_stop(struct fab_watch *watch);

/* Closes the descriptor too. Harmless on a watch that is zeroed or closed. */
void fab_watch_close(struct fab_watch *watch);

static inline bool fab_watch_is_open(const struct fab_watch *watch)
{
    return watch->event != NULL;
}

/* Back pressure: a reader with nowhere to put its data parks until there is room again. */
void fab_watch_park(struct fab_watch *watch);
bool fab_watch_is_parked(const struct fab_watch *watch);
void fab_loop_unpark(void);

/* Runs once, after `nanoseconds`. `timer` starts zeroed; setting it again replaces the last. */
void fab_timer_set(struct fab_watch *timer, int64_t nanoseconds, fab_watch_fn *run);

/* libevent's buffers, without the checks for memory. */
struct evbuffer *fab_buffer_new(void);
void fab_buffer_add(struct evbuffer *buffer, const void *data, size_t bytes);
const void *fab_buffer_front(struct evbuffer *buffer, size_t bytes); /* contiguous; not aligned */

/* The most that is read from a descriptor in one turn: a full pipe. */
enum { FAB_CHUNK = 64 << 10 };

/* Whether a read or write that returned `result` is worth trying again. */
bool fab_would_block(ssize_t result);

void fab_set_nonblocking(int fd);

#endif
