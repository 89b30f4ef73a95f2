/* A meeting held in a TCPStore.
 *
 * A store outlives restarts and programs, and torchrun's restart count differs between hosts, so
 * the store itself numbers the meetings. A rank that comes before rank 0 finds the last one. Its
 * table is empty, or lacks the rank's nonce, or is missing until rank 0 comes and empties it; in
 * each case the rank moves on to the next number. */
#include "runtime/boot/torch/meeting.h"

#include "runtime/boot/torch/tcpstore.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const struct fab_frame empty;

struct key {
    char text[64];
};

/* `author` is the rank that sets it. */
static struct key key_of(int64_t number, const char *name, int author)
{
    struct key key;
    snprintf(key.text, sizeof key.text, "fabcoll/%" PRId64 "/%s/%d", number, name, author);
    return key;
}

static fab_status put(struct fab_meeting *meeting, const char *name, struct fab_frame value)
{
    struct key key = key_of(meeting->number, name, meeting->rank);
    return fab_tcpstore_set(&meeting->stream, key.text, value);
}

static fab_status put_sealed(struct fab_meeting *meeting, const char *name, enum fab_topic topic,
                             const void *data, size_t bytes)
{
    FAB_TRY(fab_meeting_wrap(meeting, topic, data, bytes));
    return put(meeting, name, meeting->frame);
}

static void blame(int rank)
{
    fab_error_set("rank %d has not come to PyTorch's store", rank);
}

/* The job's one warning is rank 0's, or the last rank's while there is no sign of rank 0. */
static fab_status take(struct fab_meeting *meeting, const char *name, int author)
{
    struct key key = key_of(meeting->number, name, author);
    bool warns =
        meeting->rank == 0 || (meeting->rank == meeting->size - 1 && !meeting->awaits_table);
    FAB_TRY(fab_tcpstore_ask(&meeting->stream, key.text));
    if (warns && meeting->warn_at < meeting->stream.deadline &&
        !fab_stream_hears_by(&meeting->stream, meeting->warn_at)) {
        blame(author);
        fab_meeting_warn(meeting);
    }
    fab_status status = fab_tcpstore_get(&meeting->stream, key.text, &meeting->frame);
    if (status == FAB_ERR_TIMEOUT)
        blame(author);
    return status;
}

fab_status fab_store_lead(struct fab_meeting *meeting, int64_t begun)
{
    struct fab_seal *seal = &meeting->seal;
    meeting->number = begun + 1;
    FAB_TRY(put(meeting, "challenge",
                (struct fab_frame){(char *)seal->challenge, sizeof seal->challenge}));
    FAB_TRY(fab_tcpstore_set(&meeting->stream, key_of(begun, "table", 0).text, empty));
    FAB_TRY(fab_tcpstore_count_meeting(&meeting->stream));

    for (int rank = 1; rank < meeting->size; rank++) {
        int32_t awaited = rank;
        int claimed = 0;
        FAB_TRY(put(meeting, "awaited", (struct fab_frame){(char *)&awaited, sizeof awaited}));
        FAB_TRY(take(meeting, "entry", rank));
        if (fab_meeting_read_entry(meeting, meeting->frame,
                                   meeting->table + rank * meeting->entry_bytes,
                                   &claimed) != FAB_OK)
            return fab_fail(FAB_ERR_BOOTSTRAP, "rank %d cannot join: %s", rank, fab_last_error());
        if (claimed != rank)
            return fab_fail(FAB_ERR_BOOTSTRAP, "the entry of rank %d has been replaced", rank);
    }
    return put_sealed(meeting, "table", FAB_TOPIC_TABLE, meeting->table,
                      meeting->size * meeting->entry_bytes);
}

fab_status fab_store_follow(struct fab_meeting *meeting, int64_t begun)
{
    for (meeting->number = begun > 0 ? begun : 1;; meeting->number++) {
        FAB_TRY(take(meeting, "challenge", 0));
        memcpy(meeting->seal.challenge, meeting->frame.data,
               fab_min(meeting->frame.bytes, sizeof meeting->seal.challenge));
        FAB_TRY(
            put_sealed(meeting, "entry", FAB_TOPIC_ENTRY, meeting->entry, meeting->entry_bytes));
        meeting->awaits_table = true;
        FAB_TRY(take(meeting, "table", 0));
        meeting->awaits_table = false;
        if (fab_meeting_unwrap_table(meeting) == FAB_OK)
            return FAB_OK;
    }
}

/* Rank 0 says whom it waits for. If that rank has come, rank 0 itself has stopped. */
void fab_store_name_absentee(struct fab_meeting *meeting)
{
    int32_t awaited = 0;
    if (take(meeting, "awaited", 0) == FAB_OK && meeting->frame.bytes == sizeof awaited)
        memcpy(&awaited, meeting->frame.data, sizeof awaited);
    if (awaited <= 0 || awaited >= meeting->size ||
        take(meeting, "entry", awaited) != FAB_ERR_TIMEOUT)
        fab_error_set("rank 0 has come to PyTorch's store, but has stopped or left");
}

fab_status fab_store_broadcast(struct fab_meeting *meeting, void *buffer, size_t bytes)
{
    if (meeting->rank != 0) {
        FAB_TRY(take(meeting, "broadcast", 0));
        FAB_TRY(fab_meeting_unwrap(meeting, FAB_TOPIC_BROADCAST, buffer, bytes));
        return put(meeting, "done", empty);
    }

    /* The store may be this process's own, and be destroyed as soon as we return. */
    FAB_TRY(put_sealed(meeting, "broadcast", FAB_TOPIC_BROADCAST, buffer, bytes));
    for (int rank = 1; rank < meeting->size; rank++)
        FAB_TRY(take(meeting, "done", rank));
    FAB_TRY(put(meeting, "table", empty));
    return put(meeting, "broadcast", empty);
}
