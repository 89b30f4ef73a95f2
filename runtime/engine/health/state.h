/* What the engine and its communicators hold for this folder. health.h has the idea. */
#ifndef FAB_RUNTIME_ENGINE_HEALTH_STATE_H
#define FAB_RUNTIME_ENGINE_HEALTH_STATE_H

#include "runtime/net/net.h"
#include "runtime/os/process.h"

enum { FAB_NOBODY = -1 };

/* What has become of the rank that a failure is put down to. */
enum fab_blame {
    FAB_BLAME_NONE,     /* it is still there, and answers */
    FAB_BLAME_LOST,     /* it has ended, or its link has */
    FAB_BLAME_CUT_OFF,  /* its host cannot be reached */
    FAB_BLAME_ISOLATED, /* the same, as seen from that host */
    FAB_BLAME_SILENT,
    FAB_BLAME_LATE,
};

/* Why a communicator failed. */
struct fab_cause {
    uint64_t call; /* the first that cannot finish */
    int32_t status, blame, culprit;
    int32_t judge; /* that pronounced it, once it is a verdict */
    char sentence[FAB_SENTENCE_MAX];
};

struct fab_phrase {
    char text[96];
};

/* What this rank knows of whether another answers. */
struct fab_contact {
    uint32_t asked, answered;
    int64_t quiet_since; /* while an answer is due */
    int64_t heard_at, doubted_until, warned_at;
    struct fab_process_fate fate; /* as its keeper last told it */
    int64_t fate_told_at;
};

struct fab_ward {
    struct fab_watch watch;
    struct fab_engine *engine;
    int rank;
    pid_t pid;
    int64_t ended_at; /* until its peer has been lost */
};

struct fab_health {
    struct fab_contact *contacts; /* by world rank */
    struct fab_ward wards[2];
    struct fab_list inquests, rulings, verdicts, relays, agreements;
    int verdicts_pending;
    atomic_bool abort_wanted;

    struct fab_watch timer;
    unsigned losses_seen;
    int64_t alert_until;
    int64_t turned_at; /* 0 unless that turn asked for another */
    bool finalizing;

    fab_comm *heir;       /* the world, or what shrinking has left of it; it holds a reference */
    double final_timeout; /* 0 unless a call has timed out since then */
    uint64_t calls_at_timeout;
};

enum { FAB_WITNESSES = 9 };

enum fab_vote { FAB_VOTE_OPEN, FAB_VOTE_OURS, FAB_VOTE_THEIRS, FAB_VOTE_NEITHER };

/* The elements that an uneven call sends to one rank, and expects from it. Where all ranks share
 * the counts, both are that rank's count. */
struct fab_traffic {
    uint64_t sent, received;
};

struct fab_mismatch {
    uint64_t call;
    struct fab_signature ours, theirs;
    bool traced; /* to the first call in which the two ranks differ */
    /* Where they differ in the counts of an uneven call: */
    int compared; /* with the other's, so far */
    int block;    /* the first whose shared counts differ, or FAB_NOBODY */
    uint64_t our_count, their_count;

    int witness_count;
    struct fab_witness {
        int rank;
        enum fab_vote vote;
        struct fab_traffic theirs; /* the other's, with this witness */
    } witnesses[FAB_WITNESSES];
};

struct fab_inquest {
    struct fab_list node; /* on the list while it is open, when it holds a reference */
    /* Improves the cause, and returns whether that is done. NULL from then on. */
    bool (*investigate)(fab_comm *comm, int64_t now);
    struct fab_phrase during; /* the call that met the symptom */
    int64_t opened_at, next_step;
    int judge; /* the last that was asked to rule */
    struct fab_mismatch mismatch;
};

/* The last word from a rank that is in fab_finalize(). */
struct fab_farewell {
    int rank;
    uint64_t call;
    int64_t said_at;
};

/* The rank at the end of a chain of waits. */
struct fab_finding {
    int32_t blame, culprit;
    char text[288];
};

struct fab_pursuit {
    struct fab_finding finding;
    int64_t found_at, asked_at;
    struct fab_list askers; /* to be answered with the next finding */
};

#endif
