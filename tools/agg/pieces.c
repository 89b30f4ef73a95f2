/* Pieces wait in slots until their row is whole, so the order of a fold never depends on the order
 * of arrival. Each result goes down as soon as it is there, while later pieces still come up. */
#include "tools/agg/stream.h"

#include "tools/agg/fold.h"
#include "tools/agg/quota.h"

static struct agg_outcome *outcome_of(struct agg_stream *stream, uint32_t piece)
{
    return &stream->outcomes[piece % FAB_STREAM_WINDOW_MAX];
}

static char *take_slot(struct agg_stream *stream)
{
    stream->slots++;
    stream->job->figures.slots++;
    return agg_pool_take(&stream->job->server->pool);
}

static void give_slot(struct agg_stream *stream, char **slot)
{
    if (!*slot)
        return;
    stream->slots--;
    stream->job->figures.slots--;
    agg_pool_give(&stream->job->server->pool, *slot);
    *slot = NULL;
}

static void clear_row(struct agg_stream *stream, uint32_t piece)
{
    struct agg_row *row = &stream->rows[piece % FAB_STREAM_WINDOW_MAX];
    for (int child = 0; row->arrived > 0 && child < stream->shape.children; child++)
        give_slot(stream, &agg_stream_operands(stream, piece)[child]);
    row->arrived = 0;
}

void agg_pieces_drop(struct agg_stream *stream, uint32_t piece)
{
    for (uint32_t row = 0; row < FAB_STREAM_WINDOW_MAX; row++)
        clear_row(stream, row);
    if (fab_piece_between(stream->forwarded, piece, stream->folded))
        stream->forwarded = piece;
    if (fab_piece_between(stream->answered, piece, stream->folded))
        stream->answered = piece;
    while (stream->folded != piece)
        give_slot(stream, &outcome_of(stream, --stream->folded)->slot);
}

uint32_t agg_stream_window(const struct agg_stream *stream)
{
    uint32_t window = agg_quota_window(stream->job);
    return stream->parent ? (uint32_t)fab_min(window, stream->parent_window) : window;
}

/* Children send in order, so the row that has become whole is the oldest. */
static void fold(struct agg_stream *stream, const struct agg_recipe *recipe, struct agg_row *row)
{
    char **operands = agg_stream_operands(stream, stream->folded);
    int kept = agg_recipe_fold(recipe, &stream->shape, &row->first, operands);
    *outcome_of(stream, stream->folded) = (struct agg_outcome){row->first, operands[kept]};
    operands[kept] = NULL;
    clear_row(stream, stream->folded++);
    if (!stream->parent)
        stream->forwarded = stream->answered = stream->folded;
    agg_stream_stir(stream);
}

static bool matches(const struct agg_row *row, const struct fab_header *piece, bool reduces)
{
    const struct fab_header *first = &row->first;
    return fab_signature_equal(&first->signature, &piece->signature) &&
           first->key.call == piece->key.call && first->flags == piece->flags &&
           (reduces ? first->bytes == piece->bytes : first->bytes == 0 || piece->bytes == 0);
}

static void count_in(struct agg_stream *stream, size_t bytes)
{
    stream->idle_periods = 0;
    stream->job->figures.bytes_in += bytes;
    stream->job->server->figures.bytes_in += bytes;
}

fab_status agg_pieces_take(struct agg_stream *stream, int child, const struct fab_header *header,
                           const void *payload)
{
    struct agg_child *sender = &stream->children[child];
    struct fab_header piece = *header;
    struct agg_recipe recipe;
    FAB_TRY(agg_recipe_read(&recipe, &stream->shape, &piece));
    if (piece.bytes > 0 && !stream->held)
        agg_quota_reclaim(stream->job->server);
    if (stream->held)
        return FAB_OK;
    if (piece.key.slice != sender->arrived ||
        sender->arrived - sender->delivered >= FAB_STREAM_WINDOW_MAX)
        return fab_fail(FAB_ERR_ARGUMENT, "piece %u came out of turn", piece.key.slice);

    struct agg_row *row = &stream->rows[piece.key.slice % FAB_STREAM_WINDOW_MAX];
    if (row->arrived > 0 && !matches(row, &piece, recipe.reduces)) {
        /* Once they talk to each other, the ranks will say exactly how. */
        fab_error_set("the ranks disagree about call #%u", piece.key.call);
        agg_stream_dismiss(stream);
        return FAB_OK;
    }
    if (row->arrived++ == 0 || piece.bytes > 0)
        row->first = piece;
    if (piece.bytes > 0) {
        char *slot = agg_stream_operands(stream, piece.key.slice)[child] = take_slot(stream);
        agg_recipe_keep(&recipe, &piece, slot, payload);
    }
    sender->arrived++;
    count_in(stream, header->bytes);
    if (row->arrived == stream->shape.children)
        fold(stream, &recipe, row);
    return FAB_OK;
}

fab_status agg_pieces_take_result(struct agg_stream *stream, const struct fab_header *header,
                                  const void *payload)
{
    if (header->bytes > 0)
        agg_quota_reclaim(stream->job->server);
    if (*stream->dismissal)
        return FAB_OK;
    if (header->key.slice != stream->answered || stream->answered == stream->forwarded ||
        header->bytes > FAB_PIECE_BYTES)
        return fab_fail(FAB_ERR_ARGUMENT, "result %u came out of turn", header->key.slice);

    struct agg_outcome *outcome = outcome_of(stream, stream->answered++);
    outcome->header.bytes = header->bytes;
    if (header->bytes > 0)
        outcome->slot = memcpy(take_slot(stream), payload, header->bytes);
    count_in(stream, header->bytes);
    agg_stream_stir(stream);
    return FAB_OK;
}

static bool send_to(struct agg_stream *stream, const struct agg_party *party,
                    const struct fab_header *header, const char *slot)
{
    struct fab_link *link = party->peer->lost_at ? NULL : party->peer->link;
    struct iovec data = {(char *)slot, header->bytes};
    if (!link || !link->send(link, header, &data, header->bytes > 0))
        return false;
    stream->idle_periods = 0;
    stream->job->figures.bytes_out += header->bytes;
    stream->job->server->figures.bytes_out += header->bytes;
    return true;
}

static bool forward(struct agg_stream *stream)
{
    struct agg_outcome *outcome = outcome_of(stream, stream->forwarded);
    if (stream->forwarded == stream->folded || stream->ascent != AGG_OPEN_ABOVE ||
        stream->forwarded - stream->answered >= stream->parent_window ||
        !send_to(stream, stream->parent, &outcome->header, outcome->slot))
        return false;
    give_slot(stream, &outcome->slot);
    stream->forwarded++;
    return true;
}

/* One result to each child in turn, so that none waits for all of another's. */
static bool deliver(struct agg_stream *stream)
{
    bool moved = false;
    uint32_t window = agg_stream_window(stream), least = stream->answered - stream->retired;
    for (int index = 0; index < stream->shape.children; index++) {
        struct agg_child *child = &stream->children[index];
        if (child->party && child->delivered != stream->answered) {
            const struct agg_outcome *outcome = outcome_of(stream, child->delivered);
            struct fab_header result = fab_offload_header(FAB_DOWN_RESULT, stream->id,
                                                          child->delivered, outcome->header.bytes);
            result.signature.count = window;
            if (send_to(stream, child->party, &result, outcome->slot)) {
                child->delivered++;
                moved = true;
            }
        }
        if (child->party)
            least = (uint32_t)fab_min(least, child->delivered - stream->retired);
    }
    for (; least > 0; least--)
        give_slot(stream, &outcome_of(stream, stream->retired++)->slot);
    return moved;
}

bool agg_pieces_send(struct agg_stream *stream)
{
    bool moved = false;
    while (forward(stream))
        moved = true;
    while (stream->retired != stream->answered && deliver(stream))
        moved = true;
    return moved;
}
