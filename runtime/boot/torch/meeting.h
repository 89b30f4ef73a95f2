/* One start-up at MASTER_ADDR and MASTER_PORT.
 *
 * Rank 0 gives out a random challenge, collects an entry from each rank, and sends all of them the
 * table of entries and then its broadcast; all but the challenge are sealed. If PyTorch has a
 * TCPStore on the port, these travel as its values (by_store.c). If the port is free, rank 0
 * listens there until all have come (door.c), and they travel as frames (direct.c). The reply to
 * a TCPStore greeting tells a rank which it has found.
 *
 * Every rank takes the whole table, because neither a store nor rank 0 need be there later. */
#ifndef FAB_RUNTIME_BOOT_TORCH_MEETING_H
#define FAB_RUNTIME_BOOT_TORCH_MEETING_H

#include "base/clock.h"
#include "runtime/boot/torch/seal.h"

/* Rank 0's own reply to the greeting. No store gives it, as it is negative. */
#define FAB_DOOR_REPLY INT64_C(-0x6661626f6f7401)

/* Followed by the rank's card, and unaligned in the table. */
struct fab_entry {
    uint8_t nonce[16]; /* shows a rank that a table was made for it, and not in an earlier run */
    int32_t rank, size;
};

struct fab_meeting {
    int rank, size;
    struct fab_seal seal;
    size_t entry_bytes; /* with the card */
    char *entry;        /* this rank's */
    char *table;

    struct fab_stream stream; /* to the store or to rank 0. Its deadline is the meeting's. */
    struct fab_frame frame;   /* the message in hand */
    int64_t number;           /* in a store, from 1; 0 if the meeting is direct */
    int *seats;               /* rank 0's connection to each rank, if direct */

    double warn_after;
    int64_t warn_at;   /* not before the deadline, once there is no more warning to give */
    bool awaits_table; /* in a store, so the rank that is missing may be any */
};

/* What a rank may take after its time-out, to find out who is missing. */
#define FAB_MEETING_OVERTIME (2 * FAB_SECOND)

static inline bool fab_meeting_is_time_to_warn(const struct fab_meeting *meeting)
{
    return meeting->warn_at < meeting->stream.deadline && fab_clock_now() >= meeting->warn_at;
}

/* The last error says who is missing. */
void fab_meeting_warn(struct fab_meeting *meeting);

/* Checks the sealed entry in `sealed`, and gives its rank. The entry is left in `entry`. */
fab_status fab_meeting_read_entry(const struct fab_meeting *meeting, struct fab_frame sealed,
                                  char *entry, int *rank);

fab_status fab_meeting_wrap(struct fab_meeting *meeting, enum fab_topic topic, const void *data,
                            size_t bytes);

/* Both take the message in hand. The second also checks that the table holds our entry. */
fab_status fab_meeting_unwrap(const struct fab_meeting *meeting, enum fab_topic topic, void *data,
                              size_t bytes);
fab_status fab_meeting_unwrap_table(const struct fab_meeting *meeting);

/* Ends all connections, and keeps the table. */
void fab_meeting_hang_up(struct fab_meeting *meeting);

/* These fill the table. `begun` is the store's reply to the greeting. */
fab_status fab_store_lead(struct fab_meeting *meeting, int64_t begun);
fab_status fab_store_follow(struct fab_meeting *meeting, int64_t begun);
fab_status fab_direct_lead(struct fab_meeting *meeting, int listener); /* closes `listener` */
fab_status fab_direct_follow(struct fab_meeting *meeting);

/* On a new connection, after a time-out that left `awaits_table`. Sets the last error. */
void fab_store_name_absentee(struct fab_meeting *meeting);

fab_status fab_store_broadcast(struct fab_meeting *meeting, void *buffer, size_t bytes);
fab_status fab_direct_broadcast(struct fab_meeting *meeting, void *buffer, size_t bytes);

/* Fills the table and the seats from those who come to `listener`. */
fab_status fab_door_admit_all(struct fab_meeting *meeting, int listener);

/* Tells a rank on a direct connection to go on, or else why not. */
fab_status fab_direct_send_verdict(struct fab_meeting *meeting, int fd, fab_status verdict);

#endif
