#include "launcher/rollcall.h"

#include "base/clock.h"
#include "launcher/console.h"
#include "launcher/loop.h"

#include <stdlib.h>
#include <string.h>

enum { NAMES_SHOWN = 20 };

struct entry {
    uint64_t processors;
    int host;
};

static struct {
    const struct fab_job *job;
    struct entry *entries;
    struct fab_meeting_point meeting;
    bool *present;
    size_t missing;
    const char *awaited;
    int64_t since;
    struct fab_watch reminder;
} self;

static void remind(void *unused)
{
    (void)unused;
    struct evbuffer *names = fab_buffer_new();
    for (size_t host = 0, shown = 0; host < self.job->hosts.count && shown < NAMES_SHOWN; host++)
        if (!self.present[host])
            evbuffer_add_printf(names, "%s%s", shown++ ? ", " : "", self.job->hosts.items[host]);
    if (self.missing > NAMES_SHOWN)
        evbuffer_add_printf(names, " and %zu more", self.missing - NAMES_SHOWN);

    int64_t waited = fab_clock_now() - self.since;
    size_t length = evbuffer_get_length(names);
    fab_console_say("after %d s, still waiting for %s%zu of %zu hosts: %.*s",
                    (int)((waited + FAB_SECOND / 2) / FAB_SECOND), self.awaited, self.missing,
                    self.job->hosts.count, (int)length,
                    (const char *)fab_buffer_front(names, length));
    evbuffer_free(names);
    fab_timer_set(&self.reminder, waited, remind);
}

static void begin(const char *awaited, int64_t patience)
{
    self.missing = self.job->hosts.count;
    memset(self.present, 0, self.missing * sizeof *self.present);
    self.awaited = awaited;
    self.since = fab_clock_now();
    fab_timer_set(&self.reminder, patience, remind);
}

/* Returns whether `host` was the last. */
static bool mark(int host)
{
    if (self.present[host])
        return false;
    self.present[host] = true;
    if (--self.missing > 0)
        return false;
    fab_rollcall_dismiss();
    return true;
}

void fab_rollcall_open(const struct fab_job *job)
{
    free(self.entries);
    free(self.present);
    self.job = job;
    self.entries = fab_allocate(job->hosts.count, sizeof *self.entries);
    self.present = fab_allocate(job->hosts.count, sizeof *self.present);
    begin("", 3 * FAB_SECOND);
}

bool fab_rollcall_arrived(int host, const struct fab_arrival *arrival)
{
    self.entries[host] = (struct entry){arrival->processors, host};
    if (host == 0)
        self.meeting = arrival->meeting;
    return mark(host);
}

void fab_rollcall_in_fence(int host)
{
    if (self.missing == 0)
        begin("ranks on ", 15 * FAB_SECOND);
    mark(host);
}

void fab_rollcall_dismiss(void)
{
    fab_watch_stop(&self.reminder);
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->processors != b->processors)
        return a->processors < b->processors ? -1 : 1;
    return a->host - b->host;
}

void fab_rollcall_write_go(struct evbuffer *payload)
{
    /* Hosts that are the same processors, such as containers, form one crowd. */
    size_t count = self.job->hosts.count;
    struct entry *entries = self.entries;
    struct fab_crowd *crowds = fab_allocate(count, sizeof *crowds);
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t first = 0, end = 0; first < count; first = end) {
        int size = 0;
        for (; end < count && entries[end].processors == entries[first].processors; end++) {
            crowds[entries[end].host].first = size;
            size += self.job->host_ranks[entries[end].host];
        }
        for (size_t i = first; i < end; i++)
            crowds[entries[i].host].size = size;
    }
    fab_buffer_add(payload, &self.meeting, sizeof self.meeting);
    fab_buffer_add(payload, crowds, count * sizeof *crowds);
    free(crowds);
}
