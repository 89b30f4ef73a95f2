/* A meeting on connections straight to rank 0. A rank gets two verdicts: one on its entry, and one
 * when the meeting is complete or has failed. */
#include "runtime/boot/torch/meeting.h"

#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

struct verdict {
    int32_t status;
    char reason[FAB_SENTENCE_MAX];
};

static fab_status send_frame(const struct fab_meeting *meeting, int fd)
{
    return fab_stream_send_frame(&(struct fab_stream){fd, meeting->stream.deadline},
                                 meeting->frame);
}

static fab_status send_to_all(struct fab_meeting *meeting, enum fab_topic topic, const void *data,
                              size_t bytes)
{
    FAB_TRY(fab_meeting_wrap(meeting, topic, data, bytes));
    for (int rank = 1; rank < meeting->size; rank++)
        if (send_frame(meeting, meeting->seats[rank]) != FAB_OK)
            return fab_fail(FAB_ERR_BOOTSTRAP, "rank %d has left: %s", rank, fab_last_error());
    return FAB_OK;
}

fab_status fab_direct_send_verdict(struct fab_meeting *meeting, int fd, fab_status verdict)
{
    struct verdict message = {.status = verdict};
    if (verdict != FAB_OK)
        snprintf(message.reason, sizeof message.reason, "%s", fab_last_error());
    FAB_TRY(fab_meeting_wrap(meeting, FAB_TOPIC_VERDICT, &message, sizeof message));
    if (verdict == FAB_OK)
        return send_frame(meeting, fd);
    send_frame(meeting, fd);
    return fab_fail(verdict, "%s", message.reason);
}

fab_status fab_direct_lead(struct fab_meeting *meeting, int listener)
{
    fab_status status = fab_door_admit_all(meeting, listener);

    /* Before any rank goes on, since its next step may be to look for a real store here. */
    close(listener);
    for (int rank = 1; meeting->seats && rank < meeting->size; rank++)
        if (meeting->seats[rank] >= 0)
            fab_direct_send_verdict(meeting, meeting->seats[rank], status);
    FAB_TRY(status);
    return send_to_all(meeting, FAB_TOPIC_TABLE, meeting->table,
                       meeting->size * meeting->entry_bytes);
}

static fab_status read_verdict(const struct fab_meeting *meeting)
{
    struct verdict verdict;
    FAB_TRY(fab_meeting_unwrap(meeting, FAB_TOPIC_VERDICT, &verdict, sizeof verdict));
    if (verdict.status == FAB_OK)
        return FAB_OK;
    return fab_fail(verdict.status == FAB_ERR_TIMEOUT ? FAB_ERR_TIMEOUT : FAB_ERR_BOOTSTRAP, "%.*s",
                    (int)sizeof verdict.reason, verdict.reason);
}

/* Once rank 0 has let us in, dialling again is no cure for anything. */
static fab_status await_rank_0(struct fab_meeting *meeting)
{
    fab_status status = fab_stream_receive_frame(&meeting->stream, &meeting->frame);
    if (status == FAB_ERR_TIMEOUT)
        return fab_fail(status, "rank 0 does not answer");
    return status == FAB_ERR_PEER ? fab_fail(FAB_ERR_BOOTSTRAP, "rank 0 has left") : status;
}

/* A rank whose time is up before rank 0's says that it leaves. Rank 0 then tells all who is
 * missing. */
static fab_status await_last_verdict(struct fab_meeting *meeting)
{
    struct fab_stream *stream = &meeting->stream;
    bool in_time = fab_stream_hears_by(stream, stream->deadline);
    if (!in_time) {
        shutdown(stream->fd, SHUT_WR);
        stream->deadline += FAB_MEETING_OVERTIME;
    }
    FAB_TRY(await_rank_0(meeting));
    fab_status status = read_verdict(meeting);
    return status == FAB_OK || in_time ? status : FAB_ERR_TIMEOUT;
}

fab_status fab_direct_follow(struct fab_meeting *meeting)
{
    const struct fab_stream *stream = &meeting->stream;
    meeting->number = 0;
    FAB_TRY(fab_stream_receive(stream, meeting->seal.challenge, sizeof meeting->seal.challenge));
    FAB_TRY(fab_meeting_wrap(meeting, FAB_TOPIC_ENTRY, meeting->entry, meeting->entry_bytes));
    FAB_TRY(send_frame(meeting, stream->fd));
    FAB_TRY(fab_stream_receive_frame(stream, &meeting->frame));
    FAB_TRY(read_verdict(meeting));

    FAB_TRY(await_last_verdict(meeting));
    FAB_TRY(await_rank_0(meeting));
    return fab_meeting_unwrap_table(meeting);
}

fab_status fab_direct_broadcast(struct fab_meeting *meeting, void *buffer, size_t bytes)
{
    if (meeting->rank == 0)
        return send_to_all(meeting, FAB_TOPIC_BROADCAST, buffer, bytes);
    FAB_TRY(await_rank_0(meeting));
    return fab_meeting_unwrap(meeting, FAB_TOPIC_BROADCAST, buffer, bytes);
}
