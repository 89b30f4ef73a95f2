/* A rank's journal: its recent calls, and what it waits for. It lies in a memfd, which `fabinfo
 * job` opens through /proc. So reading it needs no help from the rank, which may be stopped, and
 * the kernel lets only the rank's owner do it. A reader takes no lock, and must trust no field.
 *
 * Nothing orders the rank's stores, so that a call pays for no barrier. A copy of a running rank's
 * journal may therefore be torn, on x86 as on Arm. That of a rank that is stopped, or waits, is
 * whole: only those are diagnosed. */
#ifndef FAB_RUNTIME_ENGINE_JOURNAL_H
#define FAB_RUNTIME_ENGINE_JOURNAL_H

#include "base/status.h"
#include "runtime/link/wire.h"
#include "runtime/net/roster.h"

#define FAB_JOURNAL_NAME "fabcoll-journal"

enum { FAB_JOURNAL_VERSION = 1, FAB_JOURNAL_ENTRIES = 64, FAB_JOURNAL_BLOCKERS = 16 };

/* A message has one of these for its collective, its bytes for a count, and the other end's world
 * rank for a root. */
enum { FAB_JOURNAL_SEND = 0xf0, FAB_JOURNAL_RECEIVE, FAB_JOURNAL_OTHER };

struct fab_journal_entry {
    struct fab_signature signature;
    uint64_t comm;
    int64_t number; /* of a collective call, or the tag of a message */
};

static inline bool fab_journal_is_collective(const struct fab_journal_entry *entry)
{
    return entry->signature.collective < FAB_COLLECTIVE_COUNT;
}

/* Renewed a few times a second while the application waits. */
struct fab_journal_wait {
    struct fab_journal_entry entry;
    uint64_t written, finished; /* the journal's counters at the time */
    int64_t seen_at, valid_for; /* on the real-time clock, which no namespace shifts */
    int64_t waited;
    int32_t blocker_count, blockers[FAB_JOURNAL_BLOCKERS];
};

/* In the memfd, names of the job's hosts follow it, in FAB_HOST_NAME_BYTES each. Rank 0 knows all,
 * and the first rank of each other host knows rank 0's. */
struct fab_journal {
    uint32_t version;
    int32_t pid, rank, size;
    uint64_t written;  /* entries, of which the ring holds the last */
    uint64_t finished; /* less than that by the number of requests that are running */
    struct fab_journal_entry ring[FAB_JOURNAL_ENTRIES];
    struct fab_journal_wait wait;
    uint64_t job;   /* the same on all ranks; another number until they have met */
    uint8_t joined; /* fab_init() has returned */
    char host[FAB_HOST_NAME_BYTES];
    char run[48]; /* the launcher's public name for the job */
    char failure[FAB_SENTENCE_MAX];
};

struct fab_journal_text {
    char text[96];
};

/* "allreduce #41", or "send to rank 2". */
struct fab_journal_text fab_journal_name(const struct fab_journal_entry *entry);

/* "1024 f32, sum", "8 bytes, tag 3", or nothing. */
struct fab_journal_text fab_journal_arguments(const struct fab_journal_entry *entry);

/* "world", or a few digits of the communicator's id. */
struct fab_journal_text fab_journal_comm(const struct fab_journal_entry *entry);

#endif
