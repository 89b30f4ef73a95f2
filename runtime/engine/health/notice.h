/* Notices: what ranks tell each other about their health. The service thread acts on them while the
 * application computes, so a rank that leaves a question unanswered is stopped, dead or cut off. */
#ifndef FAB_RUNTIME_ENGINE_HEALTH_NOTICE_H
#define FAB_RUNTIME_ENGINE_HEALTH_NOTICE_H

#include "runtime/engine/watchdog.h"
#include "runtime/net/soundness.h"

enum fab_notice_kind {
    FAB_NOTICE_RECEIPT, /* for each question, whatever else comes of it */
    FAB_NOTICE_PING,
    FAB_NOTICE_PROBE,
    FAB_NOTICE_FAREWELL,
    FAB_NOTICE_WARD_QUERY,
    FAB_NOTICE_WARD_FATE,
    FAB_NOTICE_CALLS_QUERY,
    FAB_NOTICE_CALLS,
    FAB_NOTICE_COUNTS_QUERY,
    FAB_NOTICE_COUNTS,
    FAB_NOTICE_TRAIL,
    FAB_NOTICE_FINDING,
    FAB_NOTICE_WARNING,
    FAB_NOTICE_PROPOSAL,
    FAB_NOTICE_MOTION,
    FAB_NOTICE_OPINION,
    FAB_NOTICE_VERDICT,
    FAB_NOTICE_SHRINK,
    FAB_NOTICE_KINDS
};

struct fab_notice {
    enum fab_notice_kind kind;
    uint64_t subject; /* mostly a communicator's id */
    const void *body;
    size_t bytes;
    int from; /* set on arrival */
};

/* What any link takes in one fragment. */
enum { FAB_NOTICE_BYTES_MAX = 4096 };

#define FAB_NOTICE(name, id, pointer)                                                              \
    ((struct fab_notice){FAB_NOTICE_##name, (id), (pointer), sizeof *(pointer), FAB_NOBODY})

/* How long a question may go unanswered before the rank counts as silent. */
static inline int64_t fab_patience(const struct fab_engine *engine)
{
    return 20 * fab_watchdog_period(engine);
}

/* Neither sends to this rank itself or to one that is lost, and questions do not pile up at one
 * that is silent. */
void fab_notice_tell(struct fab_engine *engine, int rank, struct fab_notice notice);
void fab_notice_ask(struct fab_engine *engine, int rank, struct fab_notice question);

/* Notes that the sender is alive, and sends the receipt for a question. */
struct fab_notice fab_notice_open(struct fab_engine *engine, const struct fab_fragment *fragment);

/* With these, each hearer ignores a notice that no rank could have sent. */
#define FAB_NOTICE_HOLDS(notice, type) ((notice)->bytes == sizeof(type))

static inline bool fab_is_rank(const struct fab_engine *engine, int64_t rank)
{
    return rank >= 0 && rank < engine->net.size;
}

static inline bool fab_is_rank_or_nobody(const struct fab_engine *engine, int rank)
{
    return rank == FAB_NOBODY || fab_is_rank(engine, rank);
}

static inline bool fab_is_culprit(const struct fab_engine *engine, int blame, int culprit)
{
    return fab_is_rank(engine, culprit) || (culprit == FAB_NOBODY && blame == FAB_BLAME_NONE);
}

bool fab_cause_is_sound(const struct fab_engine *engine, const struct fab_cause *cause);

static inline bool fab_notice_holds_cause(const struct fab_engine *engine,
                                          const struct fab_notice *notice)
{
    return FAB_NOTICE_HOLDS(notice, struct fab_cause) && fab_cause_is_sound(engine, notice->body);
}

/* Asks nothing in particular, unless an answer is due already. */
void fab_contact_ping(struct fab_engine *engine, int rank);

/* How long an answer has been due; 0 if none is. */
int64_t fab_contact_overdue(const struct fab_engine *engine, int rank, int64_t now);
bool fab_contact_is_silent(const struct fab_engine *engine, int rank, int64_t now);

/* For a time in which this rank was not listening. */
void fab_contacts_excuse(struct fab_engine *engine, int64_t pause);

/* Takes another's word that the rank is silent, for a while or until it is heard from. */
void fab_contact_doubt(struct fab_engine *engine, int rank, int64_t now);

/* The same for all the ranks that `cause` says will not answer. */
void fab_cause_doubt_absent(struct fab_engine *engine, const struct fab_cause *cause, int64_t now);

static inline bool fab_contact_is_lost(const struct fab_engine *engine, int rank)
{
    return engine->net.peers[rank] && engine->net.peers[rank]->lost_at;
}

static inline bool fab_contact_is_lost_by(const struct fab_engine *engine, int rank,
                                          enum fab_loss loss)
{
    return fab_contact_is_lost(engine, rank) && engine->net.peers[rank]->loss == loss;
}

static inline bool fab_contact_is_absent(const struct fab_engine *engine, int rank, int64_t now)
{
    return fab_contact_is_lost(engine, rank) || fab_contact_is_silent(engine, rank, now);
}

static inline bool fab_contacts_share_host(const struct fab_engine *engine, int one, int other)
{
    const int *host_of = engine->net.roster.layout.host_of;
    return host_of[one] == host_of[other];
}

/* Containers on one machine see each other's processes across a cut, and the far side may give up
 * and leave first. Such a rank was on another host, and had long been silent when it left. */
bool fab_contact_left_unheard(const struct fab_engine *engine, int rank);

/* "rank 2 on h3" */
struct fab_phrase fab_contact_name(struct fab_engine *engine, int rank);

#endif
