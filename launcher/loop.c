#include "launcher/loop.h"

#include "base/clock.h"
#include "launcher/support.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/signalfd.h>
#include <unistd.h>

static struct event_base *base;
static struct fab_list parked = {&parked, &parked};
static struct fab_watch signal_watch;
static void (*signal_caught)(int number);

void fab_loop_open(bool any_file)
{
    struct event_config *config = event_config_new();
    fab_insist(config, "make an event loop");
    event_config_set_flag(config, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_IGNORE_ENV |
                                      EVENT_BASE_FLAG_NO_CACHE_TIME);
    event_config_require_features(config, any_file ? EV_FEATURE_FDS : 0);
    base = event_base_new_with_config(config);
    event_config_free(config);
    fab_insist(base, "make an event loop");
}

void fab_loop_run(void)
{
    fab_insist(event_base_dispatch(base) >= 0, "wait for events");
}

void fab_loop_quit(void)
{
    event_base_loopbreak(base);
}

static void read_signal(void *unused)
{
    (void)unused;
    struct signalfd_siginfo info;
    if (read(signal_watch.fd, &info, sizeof info) == sizeof info)
        signal_caught((int)info.ssi_signo);
}

void fab_loop_catch(const sigset_t *signals, void (*caught)(int number))
{
    sigprocmask(SIG_BLOCK, signals, NULL);
    int fd = signalfd(-1, signals, SFD_CLOEXEC | SFD_NONBLOCK);
    fab_insist(fd >= 0, "catch signals");
    signal_caught = caught;
    fab_watch_init(&signal_watch, fd, EV_READ, read_signal, NULL);
    fab_watch_start(&signal_watch);
}

static void dispatch(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct fab_watch *watch = context;
    watch->run(watch->context);
}

void fab_watch_init(struct fab_watch *watch, int fd, short what, fab_watch_fn *run, void *context)
{
    *watch = (struct fab_watch){.run = run, .context = context, .fd = fd};
    fab_list_init(&watch->parked);
    watch->event = event_new(base, fd, what ? what | EV_PERSIST : 0, dispatch, watch);
    fab_insist(watch->event, "make an event");
}

void fab_watch_start(struct fab_watch *watch)
{
    fab_insist(event_add(watch->event, NULL) == 0, "watch a descriptor");
}

void fab_watch_stop(struct fab_watch *watch)
{
    if (!fab_watch_is_open(watch))
        return;
    event_del(watch->event);
    fab_list_remove(&watch->parked);
}

void fab_watch_close(struct fab_watch *watch)
{
    if (!fab_watch_is_open(watch))
        return;
    fab_watch_stop(watch);
    event_free(watch->event);
    watch->event = NULL;
    close(watch->fd);
}

void fab_watch_park(struct fab_watch *watch)
{
    fab_watch_stop(watch);
    fab_list_append(&parked, &watch->parked);
}

bool fab_watch_is_parked(const struct fab_watch *watch)
{
    return !fab_list_empty(&watch->parked);
}

void fab_loop_unpark(void)
{
    fab_list_each_safe (node, &parked) {
        fab_list_remove(node);
        fab_watch_start(fab_container_of(node, struct fab_watch, parked));
    }
}

void fab_timer_set(struct fab_watch *timer, int64_t nanoseconds, fab_watch_fn *run)
{
    if (!fab_watch_is_open(timer))
        fab_watch_init(timer, -1, 0, run, NULL);
    timer->run = run;
    struct timeval delay = {nanoseconds / FAB_SECOND, nanoseconds % FAB_SECOND / FAB_MICROSECOND};
    fab_insist(event_add(timer->event, &delay) == 0, "set a timer");
}

struct evbuffer *fab_buffer_new(void)
{
    struct evbuffer *buffer = evbuffer_new();
    fab_insist(buffer, "make a buffer");
    return buffer;
}

void fab_buffer_add(struct evbuffer *buffer, const void *data, size_t bytes)
{
    fab_insist(bytes == 0 || evbuffer_add(buffer, data, bytes) == 0, "fill a buffer");
}

const void *fab_buffer_front(struct evbuffer *buffer, size_t bytes)
{
    const void *front = bytes ? (void *)evbuffer_pullup(buffer, (ev_ssize_t)bytes) : "";
    fab_insist(front, "gather a buffer");
    return front;
}

bool fab_would_block(ssize_t result)
{
    return result < 0 && (errno == EAGAIN || errno == EINTR);
}

void fab_set_nonblocking(int fd)
{
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
}
