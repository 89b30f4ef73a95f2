#include "launcher/inquiry.h"

#include "base/clock.h"
#include "launcher/console.h"
#include "launcher/loop.h"

#include <stdlib.h>

#define PATIENCE (3 * FAB_SECOND)

struct report {
    int rank;
    enum fab_absence absence;
};

static struct {
    const struct fab_job *job;
    void (*answer)(const char *absentee);
    struct report *reports; /* by host; NULL between inquiries */
    size_t missing;
    bool tell_user, has_told;
    struct fab_watch timer;
} self;

void fab_inquiry_open(const struct fab_job *job, void (*answer)(const char *absentee))
{
    self.job = job;
    self.answer = answer;
    self.has_told = false;
}

void fab_inquiry_drop(void)
{
    fab_watch_stop(&self.timer);
    free(self.reports);
    self.reports = NULL;
    self.tell_user = false;
}

static char *describe(struct report report)
{
    static const char *const reasons[] = {
        [FAB_ABSENCE_UNKNOWN] = "which has not called fab_init",
        [FAB_ABSENCE_UNSEEN] = "which has not called fab_init",
        [FAB_ABSENCE_SILENT] = "whose host does not answer",
        [FAB_ABSENCE_STOPPED] = "which is stopped",
    };
    int host = self.job->host_of_rank[report.rank];
    const char *name = self.job->hosts.items[host];
    if (report.absence == FAB_ABSENCE_NONE)
        return fab_copy("");
    if (report.absence == FAB_ABSENCE_UNKNOWN && self.job->host_ranks[host] > 1)
        return fab_format("one of the ranks on %s", name);
    return fab_format("rank %d on %s, %s", report.rank, name, reasons[report.absence]);
}

static void conclude(void *unused)
{
    (void)unused;
    struct report likeliest = self.reports[0];
    for (size_t host = 1; host < self.job->hosts.count; host++)
        if (self.reports[host].absence > likeliest.absence)
            likeliest = self.reports[host];
    char *absentee = describe(likeliest);
    if (*absentee && self.tell_user && !self.has_told) {
        fab_console_say("the start has timed out waiting for %s", absentee);
        self.has_told = true;
    }
    fab_inquiry_drop();
    self.answer(absentee);
    free(absentee);
}

bool fab_inquiry_request(bool tell_user)
{
    const struct fab_job *job = self.job;
    self.tell_user |= tell_user;
    if (self.reports)
        return false;
    self.missing = job->hosts.count;
    self.reports = fab_allocate(job->hosts.count, sizeof *self.reports);
    for (int rank = job->size - 1; rank >= 0; rank--)
        self.reports[job->host_of_rank[rank]] = (struct report){rank, FAB_ABSENCE_SILENT};
    fab_timer_set(&self.timer, PATIENCE, conclude);
    return true;
}

void fab_inquiry_hear(int rank, enum fab_absence absence)
{
    struct report *report = self.reports ? &self.reports[self.job->host_of_rank[rank]] : NULL;
    if (!report || report->absence != FAB_ABSENCE_SILENT)
        return;
    *report = (struct report){rank, absence};
    if (--self.missing == 0)
        conclude(NULL);
}
