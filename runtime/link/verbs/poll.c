/* Completions: frames that have arrived, and sends that are over. */
#include "runtime/link/verbs/state.h"

#include <errno.h>
#include <sys/timerfd.h>

enum { BATCH = 16 };

__attribute__((cold)) static void fail_by_completion(struct fab_verbs_path *path, const char *what,
                                                     const struct ibv_wc *completion)
{
    if (!path || path->stage >= FAB_PATH_FAILING)
        return;
    fab_error_set("a %s on %s failed: %s", what, path->rail->port->name,
                  ibv_wc_status_str(completion->status));
    fab_verbs_path_fail(path);
}

static void damage(struct fab_verbs *verbs, struct fab_rail *rail, const char *why)
{
    if (rail->damage)
        return;
    rail->damage = why;
    fab_verbs_note_failure(verbs);
}

__attribute__((noinline)) static void complete_send(struct fab_verbs *verbs, struct fab_rail *rail,
                                                    const struct ibv_wc *completion)
{
    union fab_work work = {completion->wr_id};
    struct fab_verbs_path *path = verbs->paths[work.handle];
    rail->queued -= (uint16_t)(work.posted - path->completed);
    path->completed = work.posted;
    if (work.kind == FAB_WORK_BUFFERED) {
        path->buffers_held--;
        fab_rail_release(rail, work.buffer);
    } else if (work.kind == FAB_WORK_PIECE) {
        path->spare_busy = false;
    }
    if (completion->status != IBV_WC_SUCCESS) {
        fail_by_completion(path, "send", completion);
        return;
    }
    path->path.proven |= work.kind == FAB_WORK_PROBE;
    if (path->probe_due || path->outgoing.frame)
        fab_verbs_resume(path);
}

static inline void deliver(struct fab_verbs *verbs, const struct fab_rail *rail,
                           const struct fab_frame *frame, const struct ibv_wc *completion)
{
    uint32_t handle = frame->path_word & ~FAB_WORD_PIECE, length = completion->byte_len;
    struct fab_verbs_path *path =
        handle <= (uint32_t)verbs->budget.paths_max ? verbs->paths[handle] : NULL;
    if (!path || path->stage != FAB_PATH_CONNECTED || path->pair.number != completion->qp_num ||
        path->rail != rail)
        return;

    bool written = frame->flags & FAB_FRAME_WRITTEN;
    if (frame->path_word & FAB_WORD_PIECE)
        fab_verbs_pieces_take(path, frame, length);
    else if (length == sizeof *frame + (written ? 0 : frame->header.bytes))
        path->path.sink->arrive(path->path.sink, frame, written ? NULL : frame + 1);
    else
        fab_verbs_path_fail_later(path, "make sense of a frame", EPROTO);
}

__attribute__((always_inline)) static inline void
complete_shared_receive(struct fab_verbs *verbs, struct fab_rail *rail,
                        const struct ibv_wc *completion)
{
    union fab_work work = {completion->wr_id};
    if (completion->status == IBV_WC_SUCCESS)
        deliver(verbs, rail, fab_pool_buffer(&rail->pool, work.buffer), completion);
    else
        fail_by_completion(fab_verbs_find_path(verbs, rail, completion->qp_num), "receive",
                           completion);
    if (fab_rail_post_receive(rail, work) != 0)
        damage(verbs, rail, "it cannot post a receive");
}

__attribute__((noinline)) static void complete_own_receive(struct fab_verbs *verbs,
                                                           struct fab_rail *rail,
                                                           const struct ibv_wc *completion)
{
    union fab_work work = {completion->wr_id};
    struct fab_verbs_path *path = verbs->paths[work.handle];
    path->receives_posted--;
    if (completion->status == IBV_WC_SUCCESS)
        deliver(verbs, rail, fab_pool_buffer(&path->receive_pool, work.buffer), completion);
    else
        fail_by_completion(path, "receive", completion);
    if (path->stage > FAB_PATH_CONNECTED)
        return;
    int error = fab_queue_pair_post_receive(&path->pair, &path->receive_pool, work);
    if (error)
        fab_verbs_path_fail_later(path, "post a receive", error);
    else
        path->receives_posted++;
}

__attribute__((always_inline)) static inline int poll_rail(struct fab_verbs *verbs,
                                                           struct fab_rail *rail)
{
    /* Its queue may name paths that are gone. */
    if (rail->damage)
        return 0;
    struct ibv_wc completions[BATCH];
    int count = ibv_poll_cq(rail->completions, BATCH, completions);
    if (count < 0)
        damage(verbs, rail, "its completion queue cannot be polled");
    for (const struct ibv_wc *completion = completions; completion - completions < count;
         completion++) {
        if ((union fab_work){completion->wr_id}.kind != FAB_WORK_RECEIVE)
            complete_send(verbs, rail, completion);
        else if (rail->receives)
            complete_shared_receive(verbs, rail, completion);
        else
            complete_own_receive(verbs, rail, completion);
    }
    return count;
}

/* When the rail will count as clogged, so that refused senders should try again; or 0. */
static int64_t clogs_at(const struct fab_rail *rail)
{
    return rail->dry_since != 0 && !rail->clogged ? rail->dry_since + FAB_CLOG_TIME : 0;
}

__attribute__((noinline)) static bool take_care(struct fab_verbs *verbs)
{
    bool moved = verbs->failures_to_tell;
    verbs->needs_care = false;
    for (int i = 0; i < verbs->open_count; i++) {
        struct fab_rail *rail = verbs->open_rails[i];
        if (clogs_at(rail) != 0 && fab_clock_now() >= clogs_at(rail))
            moved = rail->clogged = true;
        verbs->needs_care |= clogs_at(rail) != 0;
    }
    if (verbs->failures_to_tell)
        fab_verbs_tell_failures(verbs);
    return moved;
}

bool fab_verbs_poll(struct fab_hub *hub)
{
    struct fab_verbs *verbs = fab_container_of(hub, struct fab_verbs, hub);
    bool moved = false;
    for (int i = 0; i < verbs->open_count; i++)
        moved |= poll_rail(verbs, verbs->open_rails[i]) > 0;
    return (verbs->needs_care && take_care(verbs)) || moved;
}

void fab_verbs_drain(struct fab_verbs *verbs)
{
    /* Busy paths may keep a queue from ever being empty. */
    for (int i = 0; i < verbs->open_count; i++)
        for (int left = verbs->budget.rail_completions; left > 0; left -= BATCH)
            if (poll_rail(verbs, verbs->open_rails[i]) < BATCH)
                break;
}

/* Setting the timer also takes back its last expiry. */
static void set_alarm(struct fab_verbs *verbs, int64_t when)
{
    if (when == 0 && !verbs->alarm_set)
        return;
    struct itimerspec time = {.it_value = {when / FAB_SECOND, when % FAB_SECOND}};
    timerfd_settime(verbs->alarm, TFD_TIMER_ABSTIME, &time, NULL);
    verbs->alarm_set = when != 0;
}

void fab_verbs_arm(struct fab_hub *hub)
{
    struct fab_verbs *verbs = fab_container_of(hub, struct fab_verbs, hub);
    int64_t alarm = 0;
    for (int i = 0; i < verbs->open_count; i++) {
        struct fab_rail *rail = verbs->open_rails[i];
        if (!fab_rail_arm(rail))
            damage(verbs, rail, "its completion queue cannot be armed");
        if (clogs_at(rail) != 0 && (alarm == 0 || clogs_at(rail) < alarm))
            alarm = clogs_at(rail);
    }
    set_alarm(verbs, verbs->failures_to_tell ? 1 : alarm);
}
