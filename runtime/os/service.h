/* The service thread: it sleeps until a descriptor is ready or a deadline passes, and then calls
 * a handler with the lock held. So a rank answers its peers while the application computes.
 *
 * All functions but open, start and close need the lock. */
#ifndef FAB_RUNTIME_OS_SERVICE_H
#define FAB_RUNTIME_OS_SERVICE_H

#include "base/list.h"
#include "fabcoll.h"
#include "runtime/os/lock.h"

#include <sys/epoll.h>

struct fab_watch {
    void (*handle)(struct fab_watch *watch, bool expired);
    int fd;
    bool watched;
    int64_t deadline;
    struct fab_list timed;
};

struct fab_service {
    struct fab_lock *lock;
    void (*after_turn)(struct fab_service *service); /* if not NULL, each time before it sleeps */
    int epoll, nudge;
    struct fab_list timed;
    int64_t wakes_at;
    pthread_t thread;
    bool running;
};

/* Close it even after a failure. */
fab_status fab_service_open(struct fab_service *service, struct fab_lock *lock);
fab_status fab_service_start(struct fab_service *service);
void fab_service_stop(struct fab_service *service);
void fab_service_close(struct fab_service *service);

/* Gives the thread a turn. Needs no lock. */
void fab_service_nudge(struct fab_service *service);

void fab_watch_init(struct fab_watch *watch, int fd, void (*handle)(struct fab_watch *, bool));

/* Takes the descriptor of `from`. The fab_service_watch() that must follow then needs no memory. */
void fab_watch_take_over(struct fab_watch *watch, struct fab_watch *from);
/* Sets the epoll events to wait for. */
fab_status fab_service_watch(struct fab_service *service, struct fab_watch *watch, uint32_t events);

/* Expires once, `delay` from now. */
void fab_service_set_deadline(struct fab_service *service, struct fab_watch *watch, int64_t delay);

/* Forgets the watch, and ends the connection on its socket if it has one. */
void fab_service_hang_up(struct fab_service *service, struct fab_watch *watch);

/* No handler call follows. The descriptor stays open. */
void fab_service_forget(struct fab_service *service, struct fab_watch *watch);

#endif
