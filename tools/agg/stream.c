#include "tools/agg/stream.h"

#include "tools/agg/party.h"
#include "tools/agg/quota.h"

#include <stdio.h>
#include <stdlib.h>

/* How long a stream may keep slots while nothing moves, in the net's ticks: 1 s and 10 s by
 * default. Pieces can be asked for again, at the cost of a round trip. Results cannot, so giving
 * those up makes the job fall back. */
enum { TICKS_TO_HOLD = 4, TICKS_TO_ABANDON = 40 };

static void say(struct agg_party *party, uint64_t id, enum fab_offload_type type, uint32_t piece,
                const char *text)
{
    if (party)
        agg_party_post(party, fab_offload_header(type, id, piece, strlen(text)), text);
}

static void say_down(const struct agg_stream *stream, enum fab_offload_type type, const char *text)
{
    struct fab_header header = fab_offload_header(type, stream->id, stream->folded, strlen(text));
    header.signature.count = agg_stream_window(stream);
    for (int child = 0; child < stream->shape.children; child++)
        if (stream->children[child].party)
            agg_party_post(stream->children[child].party, header, text);
}

struct agg_stream *agg_stream_find(struct agg_job *job, uint64_t id)
{
    fab_list_each (node, &job->streams)
        if (agg_stream_at(node)->id == id)
            return agg_stream_at(node);
    return NULL;
}

static fab_status join_parent(struct agg_stream *stream)
{
    const struct fab_join *shape = &stream->shape;
    struct fab_join join = {shape->ranks, shape->parent_child, shape->parent_children,
                            .levels = shape->levels};
    FAB_TRY(agg_party_visit(stream->job, &shape->parent, &stream->parent));
    agg_party_post(stream->parent, fab_offload_header(FAB_UP_JOIN, stream->id, 0, sizeof join),
                   &join);
    return FAB_OK;
}

/* NULL, with the last error set, if it is refused. */
static struct agg_stream *create(struct agg_job *job, uint64_t id, const struct fab_join *shape)
{
    if (agg_quota_admit(job, shape->children) != FAB_OK)
        return NULL;
    struct agg_stream *stream =
        calloc(1, sizeof *stream + shape->children * sizeof *stream->children);
    char **operands = calloc((size_t)FAB_STREAM_WINDOW_MAX * shape->children, sizeof *operands);
    if (!stream || !operands) {
        free(stream);
        free(operands);
        agg_quota_release(job, shape->children);
        fab_error_set("the aggregator on %s has no memory left", job->server->net.card.host);
        return NULL;
    }
    *stream = (struct agg_stream){.job = job, id, *shape, .held = true, .operands = operands};
    fab_list_init(&stream->busy);
    fab_list_append(&job->streams, &stream->node);
    if (shape->parent_children > 0 && join_parent(stream) != FAB_OK)
        agg_stream_dismiss(stream);
    return stream;
}

void agg_stream_destroy(struct agg_stream *stream)
{
    agg_pieces_drop(stream, stream->retired);
    if (!*stream->dismissal)
        agg_quota_release(stream->job, stream->shape.children);
    fab_list_remove(&stream->node);
    fab_list_remove(&stream->busy);
    free(stream->operands);
    free(stream);
}

static int index_of(const struct agg_stream *stream, const struct agg_party *guest)
{
    /* The children of one job's streams are mostly in the same order. */
    for (int step = 0; step < stream->shape.children; step++) {
        int child = (guest->usual_child + step) % stream->shape.children;
        if (stream->children[child].party == guest)
            return child;
    }
    return -1;
}

fab_status agg_stream_join(struct agg_party *guest, uint64_t id, const struct fab_join *join)
{
    struct fab_join shape = *join;
    shape.child = 0;
    shape.parent.name[sizeof shape.parent.name - 1] = '\0';
    if (join->children < 2 || join->children > FAB_AGGREGATE_MEMBERS_MAX ||
        join->child >= join->children || join->ranks < join->children ||
        join->ranks > FAB_RANKS_MAX || (join->parent_children > 0 && join->levels < 2))
        return fab_fail(FAB_ERR_ARGUMENT, "no stream has a child %d of %d among %u ranks",
                        join->child, join->children, join->ranks);

    struct agg_stream *stream = agg_stream_find(guest->job, id);
    if (!stream)
        stream = create(guest->job, id, &shape);
    if (!stream) {
        say(guest, id, FAB_DOWN_DISMISSED, 0, fab_last_error());
        return FAB_OK;
    }
    /* A leaf that has just quit joins again for a rank of its own that came late. */
    if (*stream->dismissal && index_of(stream, guest) >= 0) {
        say(guest, id, FAB_DOWN_DISMISSED, 0, stream->dismissal);
        return FAB_OK;
    }
    if (memcmp(&shape, &stream->shape, sizeof shape) != 0 || stream->children[join->child].joined ||
        index_of(stream, guest) >= 0)
        return fab_fail(FAB_ERR_ARGUMENT, "it does not fit the stream that it joins");
    stream->children[join->child] = (struct agg_child){guest, .joined = true};
    guest->usual_child = join->child;
    return FAB_OK;
}

static void resume_if_wanted(struct agg_stream *stream)
{
    if (!stream->held || stream->wanting < stream->shape.children || *stream->dismissal)
        return;
    if (!stream->parent || stream->ascent == AGG_OPEN_ABOVE) {
        stream->held = false;
        say_down(stream, FAB_DOWN_GO, "");
    } else if (stream->ascent == AGG_HELD_ABOVE) {
        stream->ascent = AGG_WANTING_ABOVE;
        say(stream->parent, stream->id, FAB_UP_WANT, stream->folded, "");
    }
}

void agg_stream_hold(struct agg_stream *stream, uint32_t piece)
{
    if (stream->held && piece == stream->folded)
        return;
    agg_pieces_drop(stream, piece);
    stream->held = true;
    stream->wanting = 0;
    for (int child = 0; child < stream->shape.children; child++) {
        stream->children[child].arrived = piece;
        stream->children[child].wants = false;
    }
    stream->job->figures.holds++;
    say_down(stream, FAB_DOWN_HOLD, "");
}

void agg_stream_dismiss(struct agg_stream *stream)
{
    if (*stream->dismissal)
        return;
    snprintf(stream->dismissal, sizeof stream->dismissal, "%s",
             *fab_last_error() ? fab_last_error() : "a rank has given the aggregator up");
    agg_pieces_drop(stream, stream->answered);
    agg_quota_release(stream->job, stream->shape.children);
    stream->held = true;
    say(stream->parent, stream->id, FAB_UP_QUIT, 0, stream->dismissal);
    agg_stream_stir(stream);
}

void agg_stream_abandon(struct agg_stream *stream)
{
    agg_stream_dismiss(stream);
    agg_pieces_drop(stream, stream->retired);
}

static void take_reason(const struct fab_header *header, const void *payload)
{
    fab_error_set("%.*s", (int)header->bytes, header->bytes ? (const char *)payload : "");
}

fab_status agg_stream_hear_child(struct agg_stream *stream, struct agg_party *guest,
                                 const struct fab_header *header, const void *payload)
{
    /* One that was refused may be speaking of a stream that others have made since. */
    int index = index_of(stream, guest);
    if (index < 0 && header->type != FAB_UP_QUIT)
        return FAB_OK;
    struct agg_child *child = &stream->children[index < 0 ? 0 : index];
    if (header->type == FAB_UP_PIECE)
        return agg_pieces_take(stream, index, header, payload);

    if (header->type == FAB_UP_QUIT) {
        take_reason(header, payload);
        agg_stream_dismiss(stream);
    } else if (header->type == FAB_UP_LEAVE && !child->left) {
        child->left = true;
        if (++stream->left == stream->shape.children)
            say(stream->parent, stream->id, FAB_UP_LEAVE, 0, "");
        agg_stream_stir(stream);
    } else if (header->type == FAB_UP_WANT && stream->held && !child->wants &&
               header->key.slice == stream->folded) {
        child->wants = true;
        stream->wanting++;
        resume_if_wanted(stream);
    }
    return FAB_OK;
}

fab_status agg_stream_hear_parent(struct agg_stream *stream, const struct fab_header *header,
                                  const void *payload)
{
    if (*stream->dismissal)
        return FAB_OK;
    if (header->type == FAB_DOWN_GO || header->type == FAB_DOWN_RESULT)
        stream->parent_window =
            (uint32_t)fab_clamp(header->signature.count, 1, FAB_STREAM_WINDOW_MAX);
    switch (header->type) {
    case FAB_DOWN_RESULT:
        return agg_pieces_take_result(stream, header, payload);
    case FAB_DOWN_HOLD:
        if (!fab_piece_between(header->key.slice, stream->answered, stream->forwarded))
            return fab_fail(FAB_ERR_ARGUMENT, "it holds at a piece that it was never sent");
        stream->ascent = AGG_HELD_ABOVE;
        agg_stream_hold(stream, header->key.slice);
        break;
    case FAB_DOWN_GO:
        stream->ascent = AGG_OPEN_ABOVE;
        break;
    case FAB_DOWN_CLOSED:
        stream->closed_above = true;
        break;
    case FAB_DOWN_DISMISSED:
        take_reason(header, payload);
        agg_stream_dismiss(stream);
        break;
    default:
        return fab_fail(FAB_ERR_ARGUMENT, "message type %d is unknown", header->type);
    }
    resume_if_wanted(stream);
    agg_stream_stir(stream);
    return FAB_OK;
}

void agg_stream_forget(struct agg_stream *stream, const struct agg_party *party)
{
    int index = index_of(stream, party);
    if (index >= 0) {
        stream->children[index].party = NULL;
        agg_stream_stir(stream);
    }
    if (stream->parent == party || (index >= 0 && !stream->children[index].left))
        agg_stream_dismiss(stream);
    if (stream->parent == party)
        stream->parent = NULL;
}

void agg_stream_tend(struct agg_stream *stream)
{
    stream->idle_periods = stream->slots > 0 ? stream->idle_periods + 1 : 0;
    int64_t ticks = stream->idle_periods * FAB_TETHER_PERIOD / stream->job->server->net.tick;
    if (ticks >= TICKS_TO_ABANDON) {
        fab_error_set("the aggregator on %s could not pass results on to a rank",
                      stream->job->server->net.card.host);
        agg_stream_abandon(stream);
    } else if (ticks >= TICKS_TO_HOLD) {
        agg_stream_hold(stream, stream->folded);
    }
}

bool agg_stream_serve(struct agg_stream *stream)
{
    bool moved = agg_pieces_send(stream);
    if (stream->retired != stream->answered || stream->forwarded != stream->folded)
        return moved;
    fab_list_remove(&stream->busy);
    bool closed =
        stream->left == stream->shape.children && (!stream->parent || stream->closed_above);
    if (!closed && !*stream->dismissal)
        return moved;
    say_down(stream, *stream->dismissal ? FAB_DOWN_DISMISSED : FAB_DOWN_CLOSED, stream->dismissal);
    agg_stream_destroy(stream);
    return true;
}
