/* The bootstrap by RANK, WORLD_SIZE, MASTER_ADDR and MASTER_PORT. meeting.h has the idea. */
#include "runtime/boot/ops.h"

#include "base/clock.h"
#include "base/random.h"
#include "runtime/boot/environment.h"
#include "runtime/boot/torch/meeting.h"
#include "runtime/boot/torch/tcpstore.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum { PAUSE_MAX_MS = 250 };

struct torch_boot {
    struct fab_boot boot;
    struct fab_torch_variables variables;
    struct fab_meeting meeting;
    bool warned;
};

static fab_status greet(const struct fab_stream *stream, int64_t *reply)
{
    char greeting[FAB_TCPSTORE_GREETING_BYTES];
    fab_tcpstore_greeting(greeting);
    FAB_TRY(fab_stream_send(stream, greeting, sizeof greeting));
    FAB_TRY(fab_stream_receive(stream, reply, sizeof *reply));
    if (*reply != FAB_DOOR_REPLY && (*reply < 0 || *reply > INT32_MAX))
        return fab_fail(FAB_ERR_BOOTSTRAP, "another kind of program uses the port");
    return FAB_OK;
}

static fab_status dial(struct torch_boot *self)
{
    const struct fab_torch_variables *torch = &self->variables;
    bool resolved = false;
    fab_status status = fab_stream_dial(&self->meeting.stream, torch->host, torch->port, &resolved);
    if (!resolved && !self->warned) { /* a pod has no name until it has started */
        fab_log(FAB_LOG_WARN, "still trying MASTER_ADDR=%s, though %s", torch->host,
                fab_last_error());
        self->warned = true;
    }
    return status;
}

static fab_status try_to_lead(struct torch_boot *self)
{
    int listener = -1;
    if (!self->variables.agent_store)
        FAB_TRY(fab_stream_listen(self->variables.port, &listener));
    if (listener >= 0)
        return fab_direct_lead(&self->meeting, listener);

    FAB_TRY(dial(self));
    int64_t reply = 0;
    fab_status status = greet(&self->meeting.stream, &reply);
    if (status == FAB_ERR_PEER)
        return fab_fail(FAB_ERR_BOOTSTRAP,
                        "another kind of program, or a PyTorch before 2.2, uses the port");
    FAB_TRY(status);
    if (reply == FAB_DOOR_REPLY)
        return fab_fail(FAB_ERR_BOOTSTRAP, "another process with RANK=0 uses the port");
    return fab_store_lead(&self->meeting, reply);
}

static fab_status try_to_follow(struct torch_boot *self)
{
    int64_t reply = 0;
    FAB_TRY(dial(self));
    FAB_TRY(greet(&self->meeting.stream, &reply));
    return reply == FAB_DOOR_REPLY ? fab_direct_follow(&self->meeting)
                                   : fab_store_follow(&self->meeting, reply);
}

/* The store still holds the old connection's question, and would take no other there. */
static void ask_store_for_absentee(struct torch_boot *self)
{
    struct fab_meeting *meeting = &self->meeting;
    int64_t reply = 0;
    fab_stream_close(&meeting->stream);
    meeting->stream.deadline = fab_clock_now() + FAB_MEETING_OVERTIME;
    if (dial(self) == FAB_OK && greet(&meeting->stream, &reply) == FAB_OK)
        fab_store_name_absentee(meeting);
    else
        fab_error_set("PyTorch's store does not answer");
}

static fab_status meet(struct torch_boot *self)
{
    for (size_t pause = 1;; pause = fab_min(2 * pause, PAUSE_MAX_MS)) {
        self->meeting.number = 0;
        self->meeting.awaits_table = false;
        fab_status status = self->boot.rank == 0 ? try_to_lead(self) : try_to_follow(self);
        if (status == FAB_ERR_TIMEOUT && self->meeting.awaits_table)
            ask_store_for_absentee(self);
        if (status != FAB_ERR_PEER)
            return status;
        if (self->boot.rank > 0)
            fab_error_set("rank 0 cannot be reached: %s", fab_last_error());
        if (self->boot.rank == self->boot.size - 1 && fab_meeting_is_time_to_warn(&self->meeting))
            fab_meeting_warn(&self->meeting);
        fab_meeting_hang_up(&self->meeting);
        size_t left = fab_clock_poll_timeout(self->meeting.stream.deadline);
        poll(NULL, 0, (int)fab_min(pause, left));
        if (left <= pause)
            return FAB_ERR_TIMEOUT;
    }
}

static void start_clock(struct torch_boot *self)
{
    int64_t now = fab_clock_now();
    self->meeting.stream.deadline = now + fab_clock_from_seconds(self->boot.timeout);
    self->meeting.warn_after = self->boot.warn_after;
    self->meeting.warn_at = now + fab_clock_from_seconds(self->boot.warn_after);
}

/* Adds the place to a failure. */
static fab_status explain(const struct torch_boot *self, fab_status status)
{
    const struct fab_torch_variables *torch = &self->variables;
    if (status == FAB_ERR_TIMEOUT)
        fab_error_set("the ranks did not meet at MASTER_ADDR=%s MASTER_PORT=%u within %g s "
                      "(FABCOLL_TIMEOUT): %s",
                      torch->host, torch->port, self->boot.timeout, fab_last_error());
    else if (status != FAB_OK)
        fab_error_set("the ranks cannot meet at MASTER_ADDR=%s MASTER_PORT=%u: %s", torch->host,
                      torch->port, fab_last_error());
    return status == FAB_ERR_PEER ? FAB_ERR_BOOTSTRAP : status;
}

static fab_status publish(struct fab_boot *boot, const void *card, size_t bytes)
{
    struct torch_boot *self = (struct torch_boot *)boot;
    struct fab_meeting *meeting = &self->meeting;
    struct fab_entry head = {.rank = boot->rank, .size = boot->size};
    FAB_TRY(fab_random_fill(head.nonce, sizeof head.nonce));
    FAB_TRY(fab_random_fill(meeting->seal.challenge, sizeof meeting->seal.challenge));

    meeting->entry_bytes = sizeof head + bytes;
    size_t most = (FAB_FRAME_MAX - FAB_SEAL_OVERHEAD) / meeting->entry_bytes;
    if ((size_t)boot->size > most)
        return fab_fail(FAB_ERR_BOOTSTRAP,
                        "WORLD_SIZE is %d, but at most %zu ranks can meet at MASTER_ADDR; larger "
                        "jobs need a launcher with PMIx",
                        boot->size, most);
    meeting->entry = malloc(meeting->entry_bytes);
    meeting->table = calloc(boot->size, meeting->entry_bytes);
    if (!meeting->entry || !meeting->table)
        return fab_fail_memory("the ranks' addresses");
    memcpy(mempcpy(meeting->entry, &head, sizeof head), card, bytes);
    memcpy(meeting->table + boot->rank * meeting->entry_bytes, meeting->entry,
           meeting->entry_bytes);

    start_clock(self);
    return explain(self, meet(self));
}

static fab_status broadcast(struct fab_boot *boot, void *buffer, size_t bytes)
{
    struct torch_boot *self = (struct torch_boot *)boot;
    struct fab_meeting *meeting = &self->meeting;
    start_clock(self);
    fab_status status = meeting->number ? fab_store_broadcast(meeting, buffer, bytes)
                                        : fab_direct_broadcast(meeting, buffer, bytes);
    fab_meeting_hang_up(meeting);
    return explain(self, status);
}

static fab_status lookup(struct fab_boot *boot, int rank, void *card, size_t bytes)
{
    const struct fab_meeting *meeting = &((struct torch_boot *)boot)->meeting;
    memcpy(card, meeting->table + rank * meeting->entry_bytes + sizeof(struct fab_entry), bytes);
    return FAB_OK;
}

static void close_torch(struct fab_boot *boot)
{
    struct fab_meeting *meeting = &((struct torch_boot *)boot)->meeting;
    fab_meeting_hang_up(meeting);
    free(meeting->entry);
    free(meeting->table);
}

fab_status fab_boot_open_torch(const struct fab_settings *settings, struct fab_boot **boot)
{
    static const struct fab_boot_ops ops = {publish, broadcast, lookup, close_torch, NULL};
    struct fab_torch_variables torch;
    FAB_TRY(fab_environment_read_torch(&torch));
    if (torch.size == 1)
        return fab_boot_open_alone(boot);

    struct torch_boot *self = malloc(sizeof *self);
    if (!self)
        return fab_fail_memory("the bootstrap");
    *self = (struct torch_boot){
        .boot = {.ops = &ops,
                 .name = "MASTER_ADDR",
                 .rank = torch.rank,
                 .size = torch.size,
                 .one_host = torch.one_host},
        .variables = torch,
        .meeting = {.rank = torch.rank, .size = torch.size, .stream.fd = -1},
    };
    fab_seal_set_secret(&self->meeting.seal, settings->secret);
    *boot = &self->boot;
    return FAB_OK;
}
