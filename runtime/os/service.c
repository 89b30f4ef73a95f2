#include "runtime/os/service.h"

#include "base/clock.h"
#include "base/status.h"
#include "runtime/os/descriptor.h"
#include "runtime/os/thread.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

/* So that a flood on a listening socket cannot keep the lock from the application. */
enum { EVENTS_PER_TURN = 64 };

fab_status fab_service_open(struct fab_service *service, struct fab_lock *lock)
{
    *service = (struct fab_service){.lock = lock, .epoll = epoll_create1(EPOLL_CLOEXEC)};
    service->nudge = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    fab_list_init(&service->timed);
    if (service->epoll < 0 || service->nudge < 0)
        return fab_fail_errno("cannot create the service thread's descriptors");
    return FAB_OK;
}

/* Events are fetched one at a time and under the lock, because a handler may free any watch. */
static void handle_events(struct fab_service *service)
{
    struct epoll_event event;
    for (int i = 0; i < EVENTS_PER_TURN && epoll_wait(service->epoll, &event, 1, 0) == 1; i++) {
        struct fab_watch *watch = event.data.ptr;
        watch->handle(watch, false);
    }
}

static struct fab_watch *earliest(struct fab_service *service)
{
    struct fab_watch *first = NULL;
    fab_list_each (node, &service->timed) {
        struct fab_watch *watch = fab_container_of(node, struct fab_watch, timed);
        if (!first || watch->deadline < first->deadline)
            first = watch;
    }
    return first;
}

/* Returns the next deadline. */
static int64_t handle_deadlines(struct fab_service *service)
{
    int64_t now = fab_clock_now();
    struct fab_watch *watch;
    while ((watch = earliest(service)) && watch->deadline <= now) {
        fab_list_remove(&watch->timed);
        watch->handle(watch, true);
    }
    return watch ? watch->deadline : now + FAB_FOREVER;
}

static void *serve(void *data)
{
    struct fab_service *service = data;
    fab_lock(service->lock);
    while (service->running) {
        service->wakes_at = 0;
        handle_events(service);
        int64_t wakes_at = service->wakes_at = handle_deadlines(service);
        if (service->after_turn)
            service->after_turn(service);
        fab_unlock(service->lock);

        struct pollfd fds[] = {{service->epoll, POLLIN, 0}, {service->nudge, POLLIN, 0}};
        eventfd_t nudges;
        if (poll(fds, 2, fab_clock_poll_timeout(wakes_at)) > 0 && fds[1].revents)
            eventfd_read(service->nudge, &nudges);
        fab_lock(service->lock);
    }
    fab_unlock(service->lock);
    return NULL;
}

fab_status fab_service_start(struct fab_service *service)
{
    service->running = true;
    fab_status status = fab_thread_start(&service->thread, "fab-service", serve, service);
    if (status != FAB_OK)
        service->running = false;
    return status;
}

void fab_service_stop(struct fab_service *service)
{
    if (!service->running)
        return;
    fab_lock(service->lock);
    service->running = false;
    fab_unlock(service->lock);
    fab_service_nudge(service);
    pthread_join(service->thread, NULL);
}

void fab_service_close(struct fab_service *service)
{
    fab_close(&service->epoll);
    fab_close(&service->nudge);
}

void fab_service_nudge(struct fab_service *service)
{
    eventfd_write(service->nudge, 1);
}

void fab_watch_init(struct fab_watch *watch, int fd, void (*handle)(struct fab_watch *, bool))
{
    *watch = (struct fab_watch){.handle = handle, .fd = fd};
    fab_list_init(&watch->timed);
}

void fab_watch_take_over(struct fab_watch *watch, struct fab_watch *from)
{
    watch->fd = from->fd;
    watch->watched = from->watched;
    from->fd = -1;
    from->watched = false;
}

fab_status fab_service_watch(struct fab_service *service, struct fab_watch *watch, uint32_t events)
{
    struct epoll_event event = {events, {.ptr = watch}};
    if (epoll_ctl(service->epoll, watch->watched ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, watch->fd,
                  &event))
        return fab_fail_errno("cannot watch a descriptor");
    watch->watched = true;
    return FAB_OK;
}

void fab_service_set_deadline(struct fab_service *service, struct fab_watch *watch, int64_t delay)
{
    watch->deadline = fab_clock_now() + delay;
    fab_list_remove(&watch->timed);
    fab_list_append(&service->timed, &watch->timed);
    if (watch->deadline < service->wakes_at) {
        service->wakes_at = watch->deadline;
        fab_service_nudge(service);
    }
}

void fab_service_forget(struct fab_service *service, struct fab_watch *watch)
{
    if (watch->watched)
        epoll_ctl(service->epoll, EPOLL_CTL_DEL, watch->fd, NULL);
    watch->watched = false;
    fab_list_remove(&watch->timed);
}

/* A child that the application forked may hold the socket too, so closing is not enough. */
void fab_service_hang_up(struct fab_service *service, struct fab_watch *watch)
{
    fab_service_forget(service, watch);
    if (watch->fd >= 0)
        shutdown(watch->fd, SHUT_RDWR);
    fab_close(&watch->fd);
}
