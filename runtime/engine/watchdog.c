#include "runtime/engine/watchdog.h"

#include <inttypes.h>
#include <stdio.h>

/* In periods: how long a request stands still before the first probe, and between probes. */
enum { FIRST_PROBE = 5, NEXT_PROBE = 20 };

struct phrase {
    char text[96];
};

static struct phrase name_request(const fab_request *request)
{
    struct phrase phrase;
    if (request->signature)
        snprintf(phrase.text, sizeof phrase.text, "%s #%" PRIu64,
                 fab_signature_name(request->signature).text, request->call);
    else
        snprintf(phrase.text, sizeof phrase.text, "%s", request->name);
    return phrase;
}

static struct phrase name_rank(const struct fab_net *net, int rank)
{
    struct phrase phrase;
    const char *host = net->peers[rank] ? net->peers[rank]->host : "";
    snprintf(phrase.text, sizeof phrase.text, "rank %d%s%s", rank, *host ? " on " : "", host);
    return phrase;
}

/* Ranks that disagree about a call may choose algorithms that never bring them together. A probe
 * carries the signature to the rank that is awaited, and connecting shows whether it is alive. */
static void probe(const fab_request *request, struct fab_peer *peer)
{
    fab_peer_link(peer);
    struct fab_header header = {.key = {request->comm->id, (uint32_t)request->call, 0},
                                .type = FAB_FRAGMENT_PROBE};
    if (request->signature && fab_list_empty(&peer->mail)) {
        header.signature = *request->signature;
        fab_peer_post(peer, &header, NULL);
    }
}

static fab_status check_blockers(fab_request *request, const struct fab_blockers *blockers,
                                 int64_t now)
{
    struct fab_net *net = &request->comm->engine->net;
    int64_t period = fab_watchdog_period(request->comm->engine);
    bool probing = now >= request->next_probe;
    if (probing)
        request->next_probe = now + fab_max(NEXT_PROBE * period, (now - request->still_since) / 2);

    for (int i = 0; i < blockers->count; i++) {
        int rank = blockers->list[i].rank;
        struct fab_peer *peer = probing ? fab_peer_get(net, rank) : net->peers[rank];
        /* The news of its end can overtake the last that a peer sent, so that gets a moment. */
        if (peer && peer->lost_at && now - peer->lost_at >= period / 2)
            return fab_fail(FAB_ERR_PEER, "%s was lost during %s: %s", name_rank(net, rank).text,
                            name_request(request).text, peer->fate);
        if (peer && probing && rank != net->rank)
            probe(request, peer);
    }
    return FAB_OK;
}

static fab_status inspect(fab_request *request, int64_t now)
{
    struct fab_engine *engine = request->comm->engine;
    if (engine->net.starved)
        return fab_fail(FAB_ERR_MEMORY, "rank %d ran out of memory for messages", engine->net.rank);
    if (request->moved) {
        request->moved = false;
        request->still_since = now;
        request->next_probe = now + FIRST_PROBE * fab_watchdog_period(engine);
        return FAB_OK;
    }
    if (request->comm->board)
        FAB_TRY(fab_board_read_failure(request->comm->board));

    struct fab_blockers blockers = {0};
    request->ops->find_blockers(request, &blockers);
    FAB_TRY(check_blockers(request, &blockers, now));
    if (now - request->still_since < fab_clock_from_seconds(request->timeout))
        return FAB_OK;
    return fab_fail(FAB_ERR_TIMEOUT, "%s timed out: rank %d waited %g s for %s",
                    name_request(request).text, engine->net.rank, request->timeout,
                    blockers.count > 0 ? name_rank(&engine->net, blockers.list[0].rank).text
                                       : "any rank");
}

static void inspect_all(struct fab_list *requests, int64_t now)
{
    fab_list_each (node, requests) {
        fab_request *request = fab_container_of(node, fab_request, node);
        fab_status status = request->comm->status == FAB_OK ? inspect(request, now) : FAB_OK;
        if (status != FAB_OK)
            fab_comm_fail(request->comm, status);
    }
}

void fab_watchdog_inspect(struct fab_engine *engine, int64_t now)
{
    engine->next_inspection = now + fab_watchdog_period(engine);
    inspect_all(&engine->active, now);
    fab_list_each (node, &engine->comms)
        inspect_all(&fab_container_of(node, fab_comm, node)->receives, now);
}

static void answer_probe(fab_comm *comm, const struct fab_fragment *notice)
{
    const struct fab_header *header = &notice->header;
    uint32_t age = (uint32_t)comm->calls - header->key.call;
    bool comparable = age < FAB_RECENT_CALLS && age < comm->calls;
    const struct fab_signature *ours = &comm->recent[header->key.call % FAB_RECENT_CALLS];
    if (comm->status != FAB_OK)
        fab_comm_tell_failure(comm, notice->peer);
    else if (comparable && !fab_signature_equal(ours, &header->signature))
        fab_comm_fail(comm, fab_signature_mismatch(comm->calls - age, comm->engine->net.rank, ours,
                                                   notice->peer->rank, &header->signature));
}

void fab_watchdog_hear(fab_comm *comm, struct fab_fragment *notice)
{
    if (notice->header.type == FAB_FRAGMENT_PROBE)
        answer_probe(comm, notice);
    else
        fab_comm_fail(comm, fab_fail((fab_status)notice->header.key.slice, "%.*s",
                                     (int)notice->header.bytes, notice->payload));
    fab_fragment_free(notice);
}
