/* From a plan's blocks and areas to addresses. A piece is as much of a span as lies in one stretch
 * of memory in every area: a run of a vector's blocks, or else a single block. */
#ifndef FAB_RUNTIME_ENGINE_PIECE_H
#define FAB_RUNTIME_ENGINE_PIECE_H

#include "runtime/engine/loan.h"

struct fab_piece {
    int block, index, blocks;
    size_t count; /* elements; 0 if this slice has none of it */
};

/* The buffer whose counts hold for `move`. The two differ only in an uneven alltoall, gather or
 * scatter, where every send is from the input or a copy of it. */
static inline const struct fab_buffer *fab_move_buffer(const struct fab_lane *lane,
                                                       const struct fab_move *move)
{
    return move->from.memory == FAB_INPUT ? &lane->call->input : &lane->call->output;
}

/* The whole count of a rank's block, over all slices. */
static inline size_t fab_block_count(const struct fab_lane *lane, const struct fab_move *move,
                                     int block)
{
    const struct fab_buffer *buffer = fab_move_buffer(lane, move);
    return buffer->counts ? buffer->counts[fab_plan_rank_at(lane->plan, block)] : buffer->count;
}

static inline struct fab_piece fab_piece_at(const struct fab_lane *lane,
                                            const struct fab_move *move, struct fab_range range,
                                            int index)
{
    struct fab_piece piece = {fab_range_block(range, index), index, 1, 0};
    size_t begin = lane->start, end;
    if (lane->call->schedule->is_vector) {
        piece.blocks = (int)fab_min(range.count - index, range.high - piece.block);
        begin = piece.block * lane->chunk;
        end = fab_min(begin + piece.blocks * lane->chunk, lane->length);
    } else {
        end = fab_min(begin + lane->chunk, fab_block_count(lane, move, piece.block));
    }
    piece.count = end > begin ? end - begin : 0;
    return piece;
}

static inline size_t fab_move_bytes(const struct fab_lane *lane, const struct fab_move *move,
                                    struct fab_range range)
{
    size_t count = 0;
    for (int index = 0; index < range.count;) {
        struct fab_piece piece = fab_piece_at(lane, move, range, index);
        count += piece.count;
        index += piece.blocks;
    }
    return count * lane->call->schedule->unit_bytes;
}

/* An address, apart from all that differs between calls of one shape. */
struct fab_place {
    enum fab_memory memory;
    int row;
    size_t offset;
};

static inline size_t fab_user_offset(const struct fab_lane *lane, const struct fab_buffer *buffer,
                                     int block)
{
    const struct fab_schedule *schedule = lane->call->schedule;
    size_t element = lane->start;
    if (schedule->is_vector) {
        element += block * lane->chunk;
    } else if (buffer->has_blocks) {
        int rank = fab_plan_rank_at(lane->plan, block);
        element += buffer->offsets ? buffer->offsets[rank] : rank * buffer->count;
    }
    return element * schedule->element_bytes;
}

static inline struct fab_place fab_piece_place(const struct fab_lane *lane,
                                               const struct fab_area *area, int repeat,
                                               struct fab_piece piece)
{
    const struct fab_call *call = lane->call;
    struct fab_place place = {area->memory, 0, 0};
    if (area->memory == FAB_INPUT || area->memory == FAB_OUTPUT) {
        place.offset = fab_user_offset(
            lane, area->memory == FAB_INPUT ? &call->input : &call->output, piece.block);
        return place;
    }
    place.row = fab_walk_at(area->row, repeat);
    if (area->memory == FAB_LOAN) {
        place.offset = fab_user_offset(lane, &call->input, area->packed ? area->base : piece.block);
    } else if (area->memory == FAB_LOANED_OUTPUT) {
        place.offset = fab_user_offset(lane, &call->output, piece.block);
    } else {
        int slot = fab_area_slot(lane->plan, area, piece.block, piece.index);
        place.offset = (place.row * area->row_slots + slot) * lane->slot_bytes;
    }
    return place;
}

static inline char *fab_place_address(const struct fab_lane *lane, struct fab_place place)
{
    if (place.memory == FAB_BOARD)
        return fab_turn_data(&lane->turn, place.row) + place.offset;
    if (place.memory == FAB_INPUT)
        return lane->call->input.base + place.offset;
    if (place.memory == FAB_OUTPUT)
        return lane->call->output.base + place.offset;
    if (place.memory == FAB_SCRATCH)
        return lane->scratch + place.offset;
    return fab_loan_address(lane, place.memory, place.row) + place.offset;
}

/* Only for a piece that is not empty. */
static inline char *fab_piece_address(const struct fab_lane *lane, const struct fab_area *area,
                                      int repeat, struct fab_piece piece)
{
    return fab_place_address(lane, fab_piece_place(lane, area, repeat, piece));
}

/* Brings `count` units from `data` to the move's destination, `offset` units into the piece. */
static inline void fab_piece_store(const struct fab_lane *lane, const struct fab_move *move,
                                   int repeat, struct fab_piece piece, size_t offset,
                                   const char *data, size_t count)
{
    const struct fab_schedule *schedule = lane->call->schedule;
    size_t skipped = offset * schedule->unit_bytes;
    char *into = fab_piece_address(lane, &move->into, repeat, piece) + skipped;
    if (move->with_side == FAB_ALONE) {
        fab_copy(into, data, count * schedule->unit_bytes,
                 schedule->streams && move->into.memory == FAB_OUTPUT);
        return;
    }
    const char *with = fab_piece_address(lane, &move->with, repeat, piece) + skipped;
    if (move->with_side == FAB_LEFT)
        fab_reduction_combine(&schedule->reduction, into, with, data, count);
    else
        fab_reduction_combine(&schedule->reduction, into, data, with, count);
}

#endif
