#include "launcher/departures.h"

#include "base/clock.h"
#include "base/integer.h"
#include "launcher/descendants.h"
#include "launcher/loop.h"

#include <unistd.h>

static struct fab_list queue = {&queue, &queue};
static struct fab_list reaped_early = {&reaped_early, &reaped_early}; /* before their pipe's end */
static struct fab_watch timer;
static void (*announce)(struct fab_departure *departure);

void fab_departures_open(void (*departed)(struct fab_departure *departure))
{
    announce = departed;
}

int fab_departures_descriptor(void)
{
    return (int)fab_min(sysconf(_SC_OPEN_MAX), 1024) - 1;
}

void fab_departure_expect(struct fab_departure *departure, pid_t pid)
{
    *departure = (struct fab_departure){.pid = pid};
    fab_list_init(&departure->node);
}

static void enqueue(struct fab_departure *departure)
{
    fab_list_remove(&departure->node);
    fab_list_append(&queue, &departure->node);
    departure->queued = true;
}

void fab_departure_pipe_closed(void *context)
{
    struct fab_departure *departure = context;
    if (!departure->queued)
        enqueue(departure);
}

/* A rank that has merely closed its descriptors loses its place. */
static void serve_queue(bool patiently)
{
    while (!fab_list_empty(&queue)) {
        struct fab_departure *first = fab_container_of(queue.next, struct fab_departure, node);
        if (first->pid && patiently && fab_descendant_is_exiting(first->pid))
            return;
        fab_list_remove(&first->node);
        if (!first->pid)
            announce(first);
    }
}

static void take_reaped(void *unused)
{
    (void)unused;
    fab_list_each_safe (node, &reaped_early)
        enqueue(fab_container_of(node, struct fab_departure, node));
    serve_queue(true);
}

void fab_departure_reaped(struct fab_departure *departure, int wait_status)
{
    departure->pid = 0;
    departure->wait_status = wait_status;
    if (fab_list_empty(&departure->node))
        fab_list_append(&reaped_early, &departure->node);

    /* Pipes that have closed by now get a few turns of the loop to say so. */
    fab_timer_set(&timer, FAB_MILLISECOND, take_reaped);
}

bool fab_departure_has_begun(const struct fab_departure *departure)
{
    return !departure->pid || (departure->queued && fab_descendant_is_exiting(departure->pid));
}

void fab_departures_tick(void)
{
    serve_queue(false);
}
