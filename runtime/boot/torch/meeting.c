#include "runtime/boot/torch/meeting.h"

#include "base/log.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char unlike[] = "has another FABCOLL_SECRET or another version of fabcoll";

fab_status fab_meeting_read_entry(const struct fab_meeting *meeting, struct fab_frame sealed,
                                  char *entry, int *rank)
{
    if (!fab_seal_unwrap(&meeting->seal, FAB_TOPIC_ENTRY, sealed, entry, meeting->entry_bytes))
        return fab_fail(FAB_ERR_BOOTSTRAP, "it %s", unlike);
    struct fab_entry head;
    memcpy(&head, entry, sizeof head);
    if (head.size != meeting->size || head.rank <= 0 || head.rank >= head.size)
        return fab_fail(FAB_ERR_BOOTSTRAP, "WORLD_SIZE is %d on rank %d but %d on rank 0",
                        head.size, head.rank, meeting->size);
    *rank = head.rank;
    return FAB_OK;
}

fab_status fab_meeting_wrap(struct fab_meeting *meeting, enum fab_topic topic, const void *data,
                            size_t bytes)
{
    return fab_seal_wrap(&meeting->seal, topic, data, bytes, &meeting->frame);
}

fab_status fab_meeting_unwrap(const struct fab_meeting *meeting, enum fab_topic topic, void *data,
                              size_t bytes)
{
    if (!fab_seal_unwrap(&meeting->seal, topic, meeting->frame, data, bytes))
        return fab_fail(FAB_ERR_BOOTSTRAP, "rank 0 %s", unlike);
    return FAB_OK;
}

fab_status fab_meeting_unwrap_table(const struct fab_meeting *meeting)
{
    size_t bytes = meeting->entry_bytes;
    FAB_TRY(fab_meeting_unwrap(meeting, FAB_TOPIC_TABLE, meeting->table, meeting->size * bytes));
    if (memcmp(meeting->table + meeting->rank * bytes, meeting->entry, bytes) != 0)
        return fab_fail(FAB_ERR_BOOTSTRAP, "another process has joined as rank %d", meeting->rank);
    return FAB_OK;
}

void fab_meeting_warn(struct fab_meeting *meeting)
{
    fab_log(FAB_LOG_WARN, "fab_init has been waiting %g s: %s", meeting->warn_after,
            fab_last_error());
    meeting->warn_at = meeting->stream.deadline;
}

void fab_meeting_hang_up(struct fab_meeting *meeting)
{
    fab_stream_close(&meeting->stream);
    for (int rank = 1; meeting->seats && rank < meeting->size; rank++)
        if (meeting->seats[rank] >= 0)
            close(meeting->seats[rank]);
    free(meeting->seats);
    meeting->seats = NULL;
    free(meeting->frame.data);
    meeting->frame = (struct fab_frame){0};
}
