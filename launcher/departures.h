/* Puts the ends of a host's ranks in the order in which they began.
 *
 * A dying rank's sockets close before it can be reaped. A peer that notices may fail, exit and be
 * reaped first, and would be blamed. But Linux releases a dying process's files from the highest
 * descriptor down, and epoll reports them in order. So each rank holds a copy of its standard error
 * on a high descriptor, and the end of that pipe marks its place in the queue. */
#ifndef FAB_LAUNCHER_DEPARTURES_H
#define FAB_LAUNCHER_DEPARTURES_H

#include "base/list.h"

#include <sys/types.h>

struct fab_departure {
    struct fab_list node;
    pid_t pid; /* 0 before the start, and once reaped */
    int wait_status;
    bool queued; /* now or before */
};

/* `departed` runs once for each that is reaped, a moment later. */
void fab_departures_open(void (*departed)(struct fab_departure *departure));

/* The descriptor that ranks should hold the copy on. */
int fab_departures_descriptor(void);

void fab_departure_expect(struct fab_departure *departure, pid_t pid);
void fab_departure_pipe_closed(void *context); /* a fab_departure */
void fab_departure_reaped(struct fab_departure *departure, int wait_status);

bool fab_departure_has_begun(const struct fab_departure *departure);

/* To be called once a second, so that a rank that is stuck in its exit holds up no other. */
void fab_departures_tick(void);

#endif
