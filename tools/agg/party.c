#include "tools/agg/party.h"

#include "base/log.h"
#include "runtime/net/outsider.h"
#include "tools/agg/capacity.h"
#include "tools/agg/quota.h"
#include "tools/agg/stream.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A party that asks and asks without reading the answers must not take all our memory. */
#define UNREAD_BYTES_MAX (4 * FAB_MIB)

#define FIRST_WORD_PATIENCE (60 * FAB_SECOND)

static struct agg_party *party_at(const struct fab_list *node)
{
    return fab_container_of(node, struct agg_party, node);
}

static struct agg_party *create(struct agg_server *server)
{
    struct agg_party *party = calloc(1, sizeof *party);
    if (party) {
        party->server = server;
        fab_list_append(&server->parties, &party->node);
    }
    return party;
}

static void drop(struct agg_server *server, struct fab_peer *peer)
{
    fab_log(FAB_LOG_WARN, "dropped a link from %s: %s", peer->host, fab_last_error());
    server->figures.links_dropped++;
    if (peer->context)
        ((struct agg_party *)peer->context)->dropped = true;
    fab_peer_lose(peer);
}

void agg_party_post(struct agg_party *party, struct fab_header header, const void *payload)
{
    struct fab_peer *peer = party->peer;
    if (peer->lost_at)
        return;
    fab_peer_post(peer, &header, payload);
    party->unread = fab_list_empty(&peer->mail)
                        ? 0
                        : party->unread + sizeof(struct fab_fragment) + header.bytes;
    if (party->unread > UNREAD_BYTES_MAX) {
        fab_error_set("it does not read what it is sent");
        drop(party->server, peer);
    }
}

fab_status agg_party_visit(struct agg_job *job, const struct fab_aggregator_address *address,
                           struct agg_party **parent)
{
    fab_list_each (node, &job->server->parties) {
        *parent = party_at(node);
        if ((*parent)->job == job && (*parent)->tether.peer &&
            memcmp(&(*parent)->tether.address, address, sizeof *address) == 0)
            return FAB_OK;
    }
    *parent = NULL;
    for (int i = 0; i < job->lost_count; i++)
        if (memcmp(&job->lost[i], address, sizeof *address) == 0)
            return fab_fail(FAB_ERR_PEER, "the aggregator %s:%d was lost", address->name,
                            address->port);
    struct agg_party *party = create(job->server);
    if (!party)
        return fab_fail_memory("a link to an aggregator");
    party->tether.address = *address;
    fab_status status =
        fab_tether_open(&party->tether, &job->server->net, &job->introduction, party);
    if (status != FAB_OK) {
        fab_list_remove(&party->node);
        free(party);
        return status;
    }
    party->peer = party->tether.peer;
    party->job = job;
    party->needed_at = fab_clock_now();
    *parent = party;
    return FAB_OK;
}

/* ---- Jobs ---- */

static struct agg_job *find_job(struct agg_server *server, const uint64_t token[2])
{
    fab_list_each (node, &server->jobs) {
        const uint64_t *known = agg_job_at(node)->introduction.token;
        if (((known[0] ^ token[0]) | (known[1] ^ token[1])) == 0)
            return agg_job_at(node);
    }
    return NULL;
}

static struct agg_job *create_job(struct agg_server *server,
                                  const struct fab_introduction *introduction)
{
    struct agg_job *job = calloc(1, sizeof *job);
    if (!job)
        return NULL;
    *job = (struct agg_job){.server = server, *introduction, .started_at = fab_clock_now()};
    job->patience = fab_tether_patience(&server->net, INFINITY);
    job->introduction.rails.count = 0;
    job->figures.serial = ++server->figures.jobs_served;
    job->figures.ranks = introduction->ranks;
    /* Other users will read the name on their terminals. */
    for (size_t i = 0; i < sizeof introduction->name && introduction->name[i]; i++) {
        char letter = introduction->name[i];
        job->figures.name[i] = (char)(letter >= ' ' && letter <= '~' ? letter : '?');
    }
    fab_list_init(&job->streams);
    fab_list_append(&server->jobs, &job->node);
    server->figures.job_count++;
    fab_log(FAB_LOG_INFO, "job %" PRIu64 " has come: %s, with %u ranks", job->figures.serial,
            job->figures.name, job->figures.ranks);
    return job;
}

static void destroy_job(struct agg_job *job)
{
    fab_log(FAB_LOG_INFO, "job %" PRIu64 " has gone: %" PRIu64 " bytes in and %" PRIu64 " out",
            job->figures.serial, job->figures.bytes_in, job->figures.bytes_out);
    job->server->figures.job_count--;
    fab_list_remove(&job->node);
    free(job);
}

static fab_status introduce(struct agg_party *guest, const struct fab_introduction *introduction)
{
    struct agg_server *server = guest->server;
    struct agg_job *job = find_job(server, introduction->token);
    if (!job && !(job = create_job(server, introduction)))
        return fab_fail_memory("a job");
    guest->job = job;
    job->figures.links++;

    struct fab_profile profile = agg_profile(&server->net, introduction);
    if (server->capacity > 0)
        profile.capacity = server->capacity;
    agg_party_post(guest, fab_offload_header(FAB_DOWN_PROFILE, 0, 0, sizeof profile), &profile);
    return FAB_OK;
}

static void report(struct agg_party *guest)
{
    struct agg_server *server = guest->server;
    struct fab_report report = {.totals = server->figures};
    int64_t now = fab_clock_now();
    report.totals.seconds = (now - server->started_at) / FAB_SECOND;
    report.totals.slots = server->pool.slots;
    report.totals.slots_used = server->pool.used;
    struct fab_job_figures *row = report.jobs;
    fab_list_each (node, &server->jobs) {
        const struct agg_job *job = agg_job_at(node);
        if (row == report.jobs + FAB_LENGTH(report.jobs))
            break;
        *row = job->figures;
        row->seconds = (now - job->started_at) / FAB_SECOND;
        row->quota = job->demand > 0 ? agg_quota(server) : 0;
        fab_list_each (stream, &job->streams)
            row->streams++;
        row++;
    }
    agg_party_post(guest, fab_offload_header(FAB_DOWN_FIGURES, 0, 0, (char *)row - (char *)&report),
                   &report);
}

/* ---- What they say ---- */

static fab_status hear_guest(struct agg_party *guest, const struct fab_header *header,
                             const void *payload)
{
    enum fab_offload_type type = header->type;
    if (type == FAB_UP_PING) {
        if (guest->job && header->signature.count > 0)
            guest->job->patience =
                (int64_t)fab_clamp(header->signature.count, 2 * FAB_TETHER_PERIOD,
                                   fab_tether_patience(&guest->server->net, INFINITY));
        agg_party_post(guest, fab_offload_header(FAB_DOWN_PONG, 0, 0, 0), NULL);
    } else if (type == FAB_UP_QUERY) {
        report(guest);
    } else if (type == FAB_UP_INTRODUCE && !guest->job &&
               header->bytes == sizeof(struct fab_introduction)) {
        return introduce(guest, payload);
    } else if (type == FAB_UP_JOIN && guest->job && header->bytes == sizeof(struct fab_join)) {
        return agg_stream_join(guest, header->key.comm, payload);
    } else if (type >= FAB_UP_WANT && type <= FAB_UP_QUIT && guest->job) {
        /* It may have been dismissed while this was on its way. */
        struct agg_stream *stream = agg_stream_find(guest->job, header->key.comm);
        return stream ? agg_stream_hear_child(stream, guest, header, payload) : FAB_OK;
    } else {
        return fab_fail(FAB_ERR_ARGUMENT, "a message of type %d and %u bytes is out of place", type,
                        header->bytes);
    }
    return FAB_OK;
}

static fab_status hear_parent(struct agg_party *parent, const struct fab_header *header,
                              const void *payload)
{
    fab_tether_hear(&parent->tether);
    struct agg_stream *stream = agg_stream_find(parent->job, header->key.comm);
    return stream && stream->parent == parent && header->type >= FAB_DOWN_HOLD
               ? agg_stream_hear_parent(stream, header, payload)
               : FAB_OK;
}

void agg_party_hear(struct fab_peer *peer, const struct fab_header *header, const void *payload)
{
    struct agg_server *server = peer->net->outsiders.context;
    struct agg_party *party = peer->context;
    if (party ? party->dropped : peer->lost_at != 0)
        return;
    if (!party && (party = peer->context = create(server)))
        party->peer = peer;
    fab_status status = !party               ? fab_fail_memory("a guest")
                        : party->tether.peer ? hear_parent(party, header, payload)
                                             : hear_guest(party, header, payload);
    if (status != FAB_OK)
        drop(server, peer);
    fab_net_rouse(&server->net);
}

/* ---- Leaving ---- */

static void part_with(struct agg_party *party)
{
    struct agg_job *job = party->job;
    if (job) {
        if (party->tether.peer && party->peer->lost_at && job->lost_count < FAB_AGGREGATORS_MAX)
            job->lost[job->lost_count++] = party->tether.address;
        fab_list_each (node, &job->streams) {
            if (party->tether.peer)
                fab_tether_fate(&party->tether);
            else
                fab_error_set("the aggregator on %s lost its link from %s: %s",
                              job->server->net.card.host, party->peer->host, party->peer->fate);
            agg_stream_forget(agg_stream_at(node), party);
        }
        job->figures.links -= !party->tether.peer;
    }
    fab_list_remove(&party->node);
    free(party);
}

static void end_job(struct agg_job *job)
{
    fab_list_each_safe (node, &job->streams)
        agg_stream_destroy(agg_stream_at(node));
    fab_list_each_safe (node, &job->server->parties) {
        struct fab_peer *peer = party_at(node)->peer;
        if (party_at(node)->job == job) {
            part_with(party_at(node));
            fab_peer_destroy(peer);
        }
    }
    destroy_job(job);
}

/* Two leaves that are each other's guests would keep a job for ever. */
static bool is_needless(struct agg_party *party, int64_t now)
{
    if (!party || !party->tether.peer)
        return false;
    fab_list_each (node, &party->job->streams)
        if (agg_stream_at(node)->parent == party)
            party->needed_at = now;
    return now - party->needed_at > FAB_SECOND;
}

void agg_parties_sweep(struct agg_server *server, bool all)
{
    int64_t now = fab_clock_now();
    fab_list_each_safe (node, &server->net.outsiders.peers) {
        struct fab_peer *peer = fab_container_of(node, struct fab_peer, known);
        bool mute = !peer->context && now - peer->visit.began_at > FIRST_WORD_PATIENCE;
        if (!peer->lost_at && !mute && !all && !is_needless(peer->context, now))
            continue;
        if (peer->context)
            part_with(peer->context);
        fab_peer_destroy(peer);
    }
    fab_list_each_safe (node, &server->jobs)
        if (agg_job_at(node)->figures.links == 0)
            end_job(agg_job_at(node));
}
