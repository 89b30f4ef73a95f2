#include "runtime/engine/health/keeper.h"

#include "runtime/os/descriptor.h"

/* The rank before it on its host. One that is alone there may yet be in a container beside others.
 */
int fab_keeper_of(const struct fab_engine *engine, int rank)
{
    const struct fab_layout *layout = &engine->net.roster.layout;
    int neighbours = fab_layout_local_size(layout, rank);
    if (neighbours == 1)
        return layout->order[fab_wrap(layout->position_of[rank] - 1, layout->size)];
    return fab_layout_local_ranks(
        layout, rank)[fab_wrap(fab_layout_local_index(layout, rank) - 1, neighbours)];
}

static void lose(struct fab_engine *engine, int rank)
{
    struct fab_peer *peer = fab_peer_get(&engine->net, rank);
    fab_error_set("its process has ended");
    if (peer)
        fab_peer_lose_by(peer, FAB_LOSS_ENDED);
}

static void examine(struct fab_ward *ward)
{
    struct fab_engine *engine = ward->engine;
    struct fab_process_fate *fate = &engine->health.contacts[ward->rank].fate;
    *fate = fab_process_examine(ward->pid, ward->watch.fd);
    if (fate->state < FAB_PROCESS_ENDED)
        return;
    fab_service_forget(&engine->net.service, &ward->watch);
    fab_close(&ward->watch.fd);
    ward->ended_at = fab_clock_now();
    engine->net.knocked = true;
}

static void on_end(struct fab_watch *watch, bool expired)
{
    (void)expired;
    examine(fab_container_of(watch, struct fab_ward, watch));
}

static void adopt(struct fab_engine *engine, struct fab_ward *ward, int rank)
{
    struct fab_net *net = &engine->net;
    struct fab_card card;
    if (rank == net->rank || fab_keeper_of(engine, rank) != net->rank ||
        fab_boot_lookup(net->boot, rank, &card, sizeof card) != FAB_OK)
        return;
    if (!fab_card_sees_process(&net->card, &card) || card.pid == net->card.pid)
        return;
    ward->rank = rank;
    ward->pid = card.pid;
    ward->watch.fd = fab_process_open(card.pid);
    if (ward->watch.fd >= 0)
        fab_service_watch(&net->service, &ward->watch, EPOLLIN);
}

void fab_keeper_open(struct fab_engine *engine)
{
    const struct fab_layout *layout = &engine->net.roster.layout;
    struct fab_ward *wards = engine->health.wards;
    int rank = engine->net.rank;
    for (size_t i = 0; i < FAB_LENGTH(engine->health.wards); i++) {
        wards[i] = (struct fab_ward){.engine = engine, .rank = FAB_NOBODY};
        fab_watch_init(&wards[i].watch, -1, on_end);
    }

    int neighbour = fab_layout_local_ranks(layout, rank)[fab_wrap(
        fab_layout_local_index(layout, rank) + 1, fab_layout_local_size(layout, rank))];
    int next = layout->order[fab_wrap(layout->position_of[rank] + 1, layout->size)];
    adopt(engine, &wards[0], neighbour);
    if (next != neighbour)
        adopt(engine, &wards[1], next);
}

void fab_keeper_close(struct fab_engine *engine)
{
    for (size_t i = 0; i < FAB_LENGTH(engine->health.wards); i++) {
        fab_service_forget(&engine->net.service, &engine->health.wards[i].watch);
        fab_close(&engine->health.wards[i].watch.fd);
    }
}

/* A link mostly ends by itself, once all that was sent has arrived. It stays if a child of the dead
 * process holds its socket. */
bool fab_keeper_tick(struct fab_engine *engine, int64_t now)
{
    bool busy = false;
    for (size_t i = 0; i < FAB_LENGTH(engine->health.wards); i++) {
        struct fab_ward *ward = &engine->health.wards[i];
        if (!ward->ended_at)
            continue;
        const struct fab_peer *peer = engine->net.peers[ward->rank];
        if (peer && peer->link && !peer->lost_at &&
            now - ward->ended_at < 2 * fab_watchdog_period(engine)) {
            busy = true;
        } else {
            lose(engine, ward->rank);
            ward->ended_at = 0;
        }
    }
    return busy;
}

static struct fab_process_fate look_at(struct fab_engine *engine, int rank)
{
    for (size_t i = 0; i < FAB_LENGTH(engine->health.wards); i++) {
        struct fab_ward *ward = &engine->health.wards[i];
        if (ward->rank == rank && ward->watch.fd >= 0)
            examine(ward);
    }
    return engine->health.contacts[rank].fate;
}

static void learn(struct fab_engine *engine, int rank, struct fab_process_fate fate)
{
    int64_t now = fab_clock_now();
    struct fab_contact *contact = &engine->health.contacts[rank];
    contact->fate_told_at = now;
    if (contact->fate.state < FAB_PROCESS_EXITED)
        contact->fate = fate;
    if (fate.state >= FAB_PROCESS_ENDED)
        lose(engine, rank);
    else if (fate.state == FAB_PROCESS_STOPPED && fab_contact_overdue(engine, rank, now) > 0)
        fab_contact_doubt(engine, rank, now);
}

void fab_keeper_consult(struct fab_engine *engine, int rank)
{
    int keeper = fab_keeper_of(engine, rank);
    if (keeper == engine->net.rank)
        learn(engine, rank, look_at(engine, rank));
    else
        fab_notice_ask(engine, keeper,
                       (struct fab_notice){.kind = FAB_NOTICE_WARD_QUERY, .subject = rank});
}

void fab_keeper_hear_query(struct fab_engine *engine, const struct fab_notice *notice)
{
    if (!fab_is_rank(engine, (int64_t)notice->subject))
        return;
    struct fab_process_fate fate = look_at(engine, (int)notice->subject);
    fab_notice_tell(engine, notice->from, FAB_NOTICE(WARD_FATE, notice->subject, &fate));
}

void fab_keeper_hear_fate(struct fab_engine *engine, const struct fab_notice *notice)
{
    if (fab_is_rank(engine, (int64_t)notice->subject) &&
        FAB_NOTICE_HOLDS(notice, struct fab_process_fate))
        learn(engine, (int)notice->subject, *(const struct fab_process_fate *)notice->body);
}
