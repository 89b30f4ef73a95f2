#include "runtime/engine/health/notice.h"

#include <stdio.h>

/* A notice's key holds its subject, whether it is a question, and its kind. */
static bool post(struct fab_engine *engine, int rank, struct fab_notice notice, bool asks)
{
    if (rank == engine->net.rank)
        return false;
    /* Without memory it counts as sent, so that its answer is not waited for for ever. */
    struct fab_peer *peer = fab_peer_get(&engine->net, rank);
    if (!peer || peer->lost_at)
        return !peer;
    struct fab_header header = {.key = {notice.subject, asks, notice.kind},
                                .bytes = (uint32_t)notice.bytes,
                                .type = FAB_FRAGMENT_NOTICE};
    fab_peer_post(peer, &header, notice.body);
    return true;
}

void fab_notice_tell(struct fab_engine *engine, int rank, struct fab_notice notice)
{
    post(engine, rank, notice, false);
}

void fab_notice_ask(struct fab_engine *engine, int rank, struct fab_notice question)
{
    struct fab_contact *contact = &engine->health.contacts[rank];
    int64_t now = fab_clock_now();
    if (fab_contact_overdue(engine, rank, now) > fab_patience(engine) ||
        !post(engine, rank, question, true))
        return;
    if (contact->asked++ == contact->answered)
        contact->quiet_since = now;
}

struct fab_notice fab_notice_open(struct fab_engine *engine, const struct fab_fragment *fragment)
{
    const struct fab_header *header = &fragment->header;
    int from = fragment->peer->rank;
    struct fab_contact *contact = &engine->health.contacts[from];
    contact->heard_at = contact->quiet_since = fab_clock_now();
    contact->doubted_until = 0;
    if (contact->fate.state == FAB_PROCESS_STOPPED)
        contact->fate.state = FAB_PROCESS_RUNNING;
    contact->answered += header->key.slice == FAB_NOTICE_RECEIPT;
    if (header->key.call)
        fab_notice_tell(engine, from, (struct fab_notice){.kind = FAB_NOTICE_RECEIPT});
    return (struct fab_notice){(enum fab_notice_kind)header->key.slice, header->key.comm,
                               fragment->payload, header->bytes, from};
}

bool fab_cause_is_sound(const struct fab_engine *engine, const struct fab_cause *cause)
{
    return cause->status > FAB_OK && fab_is_culprit(engine, cause->blame, cause->culprit) &&
           fab_is_rank_or_nobody(engine, cause->judge) && FAB_IS_TEXT(cause->sentence);
}

void fab_contact_ping(struct fab_engine *engine, int rank)
{
    const struct fab_contact *contact = &engine->health.contacts[rank];
    if (contact->asked == contact->answered)
        fab_notice_ask(engine, rank, (struct fab_notice){.kind = FAB_NOTICE_PING});
}

int64_t fab_contact_overdue(const struct fab_engine *engine, int rank, int64_t now)
{
    const struct fab_contact *contact = &engine->health.contacts[rank];
    bool due = contact->asked != contact->answered && now > contact->quiet_since;
    return due ? now - contact->quiet_since : 0;
}

bool fab_contact_is_silent(const struct fab_engine *engine, int rank, int64_t now)
{
    return now < engine->health.contacts[rank].doubted_until ||
           fab_contact_overdue(engine, rank, now) > fab_patience(engine);
}

bool fab_contact_left_unheard(const struct fab_engine *engine, int rank)
{
    return fab_contact_is_lost_by(engine, rank, FAB_LOSS_ENDED) &&
           fab_process_may_have_quit(engine->health.contacts[rank].fate) &&
           !fab_contacts_share_host(engine, rank, engine->net.rank) &&
           fab_contact_overdue(engine, rank, engine->net.peers[rank]->lost_at) >
               fab_patience(engine);
}

void fab_contacts_excuse(struct fab_engine *engine, int64_t pause)
{
    int64_t now = fab_clock_now();
    for (int rank = 0; rank < engine->net.size; rank++)
        engine->health.contacts[rank].quiet_since +=
            (int64_t)fab_min(pause, fab_contact_overdue(engine, rank, now));
}

void fab_contact_doubt(struct fab_engine *engine, int rank, int64_t now)
{
    if (rank != engine->net.rank)
        engine->health.contacts[rank].doubted_until = now + 3 * fab_patience(engine);
}

void fab_cause_doubt_absent(struct fab_engine *engine, const struct fab_cause *cause, int64_t now)
{
    if (cause->blame == FAB_BLAME_SILENT || cause->blame == FAB_BLAME_LOST)
        fab_contact_doubt(engine, cause->culprit, now);
    if (cause->blame != FAB_BLAME_CUT_OFF && cause->blame != FAB_BLAME_ISOLATED)
        return;
    bool inside = fab_contacts_share_host(engine, engine->net.rank, cause->culprit);
    for (int rank = 0; rank < engine->net.size; rank++)
        if (fab_contacts_share_host(engine, rank, cause->culprit) != inside)
            fab_contact_doubt(engine, rank, now);
}

struct fab_phrase fab_contact_name(struct fab_engine *engine, int rank)
{
    struct fab_net *net = &engine->net;
    struct fab_card card;
    const char *host = net->peers[rank] ? net->peers[rank]->host : "";
    if (fab_contacts_share_host(engine, rank, net->rank))
        host = net->card.host;
    else if (!*host && fab_boot_lookup(net->boot, rank, &card, sizeof card) == FAB_OK)
        host = card.host;

    struct fab_phrase name;
    snprintf(name.text, sizeof name.text, "rank %d%s%s", rank, *host ? " on " : "", host);
    return name;
}
