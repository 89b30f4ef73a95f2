/* A rank's streams: their lives, the fragments that are theirs, and the timer by which the service
 * thread keeps them going while the application computes. */
#include "runtime/offload/stream.h"

#include "runtime/net/outsider.h"

#include <stdio.h>
#include <stdlib.h>

/* While a rescue has fragments to move. */
#define BUSY_PERIOD FAB_MILLISECOND

static struct fab_stream *stream_at(const struct fab_list *node)
{
    return fab_container_of(node, struct fab_stream, node);
}

fab_status fab_stream_create(struct fab_offload *offload, uint64_t id, int aggregator,
                             struct fab_stream **created)
{
    struct fab_aggregator *listed = offload->listed[aggregator];
    if (!listed->tether.peer)
        FAB_TRY(fab_tether_open(&listed->tether, offload->net, &offload->directory.introduction,
                                listed));
    struct fab_stream *stream = malloc(sizeof *stream);
    char *results = aligned_alloc(FAB_CACHE_LINE, FAB_STREAM_WINDOW_MAX * FAB_PIECE_BYTES);
    if (!stream || !results) {
        free(stream);
        free(results);
        return fab_fail_memory("an aggregator's results");
    }
    *stream = (struct fab_stream){offload, .id = id, &listed->tether, .results = results};
    fab_list_init(&stream->ops);
    fab_list_append(&offload->streams, &stream->node);
    *created = stream;
    return FAB_OK;
}

static void destroy(struct fab_stream *stream)
{
    fab_list_remove(&stream->node);
    free(stream->results);
    free(stream);
}

void fab_stream_collect(struct fab_stream *stream)
{
    if (stream->orphaned && (stream->cancelled || stream->rescue.settled))
        destroy(stream);
}

void fab_stream_claim_rescue(struct fab_stream *stream)
{
    fab_list_each_safe (node, &stream->offload->unclaimed) {
        struct fab_fragment *fragment = fab_container_of(node, struct fab_fragment, node);
        if (fragment->header.key.comm == stream->id) {
            fab_rescue_hear(stream, fragment->peer->rank, &fragment->header, fragment->payload);
            fab_fragment_free(fragment);
        }
    }
}

static struct fab_stream *find_stream(struct fab_offload *offload, uint64_t id)
{
    fab_list_each (node, &offload->streams)
        if (stream_at(node)->id == id)
            return stream_at(node);
    return NULL;
}

static void hear_aggregator(struct fab_aggregator *aggregator, struct fab_stream *stream,
                            const struct fab_header *header, const void *payload)
{
    fab_tether_hear(&aggregator->tether);
    if (header->type == FAB_DOWN_PROFILE && header->bytes == sizeof aggregator->profile) {
        memcpy(&aggregator->profile, payload, sizeof aggregator->profile);
        aggregator->profile.host[sizeof aggregator->profile.host - 1] = '\0';
        aggregator->profiled = true;
    } else if (!stream || stream->tether != &aggregator->tether) {
        return;
    } else if (header->type == FAB_DOWN_CLOSED && stream->orphaned) {
        destroy(stream);
    } else {
        fab_stream_hear(stream, header, payload);
    }
}

static void hear(struct fab_peer *peer, const struct fab_header *header, const void *payload)
{
    struct fab_offload *offload = peer->net->outsiders.context;
    struct fab_stream *stream = find_stream(offload, header->key.comm);
    if (peer->context) {
        hear_aggregator(peer->context, stream, header, payload);
    } else if (header->type == FAB_RESCUE_WARNING) {
        fab_rescue_warn(offload, payload, header->bytes);
    } else if (stream) {
        fab_rescue_hear(stream, peer->rank, header, payload);
        fab_stream_collect(stream);
    } else if (header->type == FAB_RESCUE_HAVE || header->type == FAB_RESCUE_REPORT) {
        fab_fragment_keep(&offload->unclaimed, peer, header, payload);
    }
}

static void tend(struct fab_watch *timer, bool expired)
{
    (void)expired;
    struct fab_offload *offload = fab_container_of(timer, struct fab_offload, timer);
    bool moved = fab_net_serve(offload->net, 1), rescuing = false;
    fab_list_each (node, &offload->streams) {
        struct fab_stream *stream = stream_at(node);
        rescuing |= stream->rescue.begun;
        if (fab_list_empty(&stream->ops))
            continue;
        double timeout = fab_container_of(stream->ops.next, struct fab_offload_op, node)->timeout;
        if (stream->state != FAB_STREAM_CUT)
            fab_tether_check(stream->tether, fab_tether_patience(offload->net, timeout));
    }
    if (moved)
        fab_net_rouse(offload->net);
    bool busy = rescuing && !fab_list_empty(&offload->net->peers_with_mail) && moved;
    fab_service_set_deadline(&offload->net->service, timer, busy ? BUSY_PERIOD : FAB_TETHER_PERIOD);
}

static void start(struct fab_offload *offload, const struct fab_settings *settings)
{
    struct fab_directory *directory = &offload->directory;
    fab_list_init(&offload->streams);
    fab_list_init(&offload->unclaimed);
    fab_outsiders_accept(offload->net, settings->aggregator_key, hear, offload);
    fab_watch_init(&offload->timer, -1, tend);
    fab_service_set_deadline(&offload->net->service, &offload->timer, FAB_TETHER_PERIOD);
    if (offload->net->rank == 0 && (directory->status = fab_directory_survey(offload, settings)))
        snprintf(directory->verdict, sizeof directory->verdict, "%s", fab_last_error());
}

fab_status fab_offload_open(struct fab_net *net, const struct fab_settings *settings,
                            fab_offload_share_fn *share, void *context, struct fab_offload **opened)
{
    if (!*settings->aggregators || strcmp(settings->aggregators, FAB_NO_AGGREGATORS) == 0 ||
        net->size == 1)
        return FAB_OK;
    struct fab_offload *offload = *opened = calloc(1, sizeof *offload);
    if (!offload)
        return fab_fail_memory("the list of aggregators");
    offload->net = net;
    fab_lock(&net->lock);
    start(offload, settings);
    fab_unlock(&net->lock);

    struct fab_directory *directory = &offload->directory;
    FAB_TRY(share(directory, sizeof *directory, context));
    if (directory->status != FAB_OK)
        return fab_fail((fab_status)directory->status, "%s", directory->verdict);
    for (int i = 0; net->rank > 0 && i < directory->count; i++) {
        offload->listed[i] = &offload->aggregators[i];
        offload->listed[i]->tether.address = directory->addresses[i];
    }
    return FAB_OK;
}

void fab_offload_close(struct fab_offload *offload)
{
    if (!offload)
        return;
    fab_service_forget(&offload->net->service, &offload->timer);
    offload->net->outsiders.deliver = NULL;
    fab_list_each_safe (node, &offload->streams)
        destroy(stream_at(node));
    fab_fragments_free(&offload->unclaimed);
    free(offload);
}
