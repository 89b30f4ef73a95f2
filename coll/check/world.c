#include "coll/check/world.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void fab_world_object(struct fab_world *world, const struct fab_actor *actor, const char *format,
                      ...)
{
    if (world->refuted)
        return;
    char objection[FAB_SENTENCE_MAX];
    va_list values;
    va_start(values, format);
    vsnprintf(objection, sizeof objection, format, values);
    va_end(values);
    fab_error_set("rank %d, step %d: %s", actor->rank, actor->step, objection);
    world->refuted = true;
}

static bool is_vector(const struct fab_world *world)
{
    return fab_collective_is_vector(world->problem->collective);
}

static bool has_all_blocks(const struct fab_world *world, enum fab_memory memory)
{
    const struct fab_collective_traits *traits = &fab_collectives[world->problem->collective];
    return is_vector(world) || (memory == FAB_INPUT ? traits->blocks_in : traits->blocks_out);
}

static bool has_buffer(const struct fab_world *world, int rank, enum fab_memory memory)
{
    enum fab_collective collective = world->problem->collective;
    bool is_root = rank == world->problem->root;
    if (memory == FAB_INPUT)
        return collective != FAB_BROADCAST && (collective != FAB_SCATTER || is_root);
    return collective == FAB_EXSCAN
               ? rank > 0
               : is_root || (collective != FAB_REDUCE && collective != FAB_GATHER);
}

/* Blocks of one length may pass through each other's places; no others may. `block` is the user's.
 */
static int length_of(const struct fab_world *world, int block)
{
    bool differs = is_vector(world) || world->problem->uneven;
    return differs && world->problem->collective != FAB_ALLTOALL ? block : 0;
}

static int user_block(const struct fab_world *world, const struct fab_actor *actor, int block)
{
    return is_vector(world) ? block : fab_plan_rank_at(actor->plan, block);
}

static struct fab_symbol input_of(const struct fab_world *world, int rank, int block)
{
    return fab_symbol_of(rank, block, length_of(world, block));
}

/* In place, the two buffers are the same cells. A reduce-scatter's output may then be any block of
 * the input, which writing it takes care of. */
static bool shares_cells(const struct fab_world *world, int rank)
{
    return world->in_place && has_buffer(world, rank, FAB_INPUT) &&
           has_buffer(world, rank, FAB_OUTPUT);
}

static bool init_actor(struct fab_world *world, struct fab_actor *actor)
{
    size_t blocks = world->blocks, sets = (FAB_PHASES + 1) * world->set_words;
    size_t cells = (actor->plan->uses_board ? 3 : 2) * blocks + actor->plan->scratch_slots;
    struct fab_cell *input = actor->cells[FAB_INPUT] = calloc(cells, sizeof *input);
    size_t rows = world->problem->layout->most_local;
    actor->signals_seen = calloc(2 * rows, sizeof *actor->signals_seen);
    actor->heard = calloc(sets + 1, sizeof *actor->heard);
    if (!input || !actor->signals_seen || !actor->heard)
        return false;
    actor->signals_owed = actor->signals_seen + rows;
    actor->cells[FAB_OUTPUT] = shares_cells(world, actor->rank) ? input : input + blocks;
    actor->cells[FAB_SCRATCH] = input + 2 * blocks;
    actor->cells[FAB_BOARD] = actor->cells[FAB_SCRATCH] + actor->plan->scratch_slots;
    actor->heard_by_phase = actor->heard + world->set_words;
    if (world->set_words > 0)
        actor->heard[actor->rank / 64] = UINT64_C(1) << actor->rank % 64;

    bool broadcasts =
        world->problem->collective == FAB_BROADCAST && actor->rank == world->problem->root;
    for (int block = 0; block < world->blocks; block++) {
        if (broadcasts)
            actor->cells[FAB_OUTPUT][block].symbol = input_of(world, actor->rank, block);
        else if (has_buffer(world, actor->rank, FAB_INPUT) &&
                 (has_all_blocks(world, FAB_INPUT) || block == actor->rank))
            input[block].symbol = input_of(world, actor->rank, block);
    }
    return true;
}

bool fab_world_init(struct fab_world *world, const struct fab_plan *plans)
{
    world->size = world->problem->layout->size;
    world->blocks = plans[0].blocks;
    world->set_words =
        world->problem->collective == FAB_BARRIER ? fab_divide_up(world->size, 64) : 0;
    world->actors = calloc(world->size, sizeof *world->actors);
    world->operands = calloc(world->size, sizeof *world->operands);
    bool made = world->actors && world->operands;
    for (int rank = 0; made && rank < world->size; rank++) {
        world->actors[rank] = (struct fab_actor){&plans[rank], rank, .round = 1};
        made = init_actor(world, &world->actors[rank]);
    }
    if (!made)
        fab_error_set("there is no memory for the check");
    return made;
}

void fab_world_destroy(struct fab_world *world)
{
    for (int rank = 0; world->actors && rank < world->size; rank++) {
        free(world->actors[rank].cells[FAB_INPUT]);
        free(world->actors[rank].signals_seen);
        free(world->actors[rank].heard);
    }
    free(world->actors);
    free(world->operands);
}

/* NULL, with an objection, if the area has no such place. `*owner` is whose memory it is. */
static struct fab_cell *find_cell(struct fab_world *world, const struct fab_area *area,
                                  struct fab_access access, struct fab_actor **owner)
{
    struct fab_actor *actor = *owner = access.actor;
    const struct fab_layout *layout = world->problem->layout;
    int row = fab_walk_at(area->row, access.repeat), slots = 0;
    int slot = fab_area_slot(actor->plan, area, access.block, access.index) + row * area->row_slots;
    enum fab_memory memory = area->memory;
    int block = access.block;
    if ((memory == FAB_BOARD || memory == FAB_LOAN || memory == FAB_LOANED_OUTPUT) &&
        row < fab_layout_local_size(layout, actor->rank)) {
        *owner = &world->actors[fab_layout_local_ranks(layout, actor->rank)[row]];
        block = memory == FAB_LOAN && area->packed ? area->base : block;
        memory = memory == FAB_LOAN ? FAB_INPUT : memory == FAB_BOARD ? FAB_BOARD : FAB_OUTPUT;
    } else if (memory == FAB_BOARD) {
        memory = FAB_NOWHERE;
    }

    if (memory == FAB_SCRATCH) {
        slots = actor->plan->scratch_slots;
    } else if (memory == FAB_BOARD) {
        slots = !(*owner)->plan->uses_board             ? 0
                : world->method->traits & FAB_POSTS_ONE ? 1
                                                        : world->blocks;
    } else if ((memory == FAB_INPUT || memory == FAB_OUTPUT) && block < world->blocks) {
        slot = user_block(world, actor, block);
        if (has_buffer(world, (*owner)->rank, memory) &&
            (has_all_blocks(world, memory) || slot == (*owner)->rank))
            slots = world->blocks;
    }
    if (slot >= 0 && slot < slots)
        return &(*owner)->cells[memory][slot];
    fab_world_object(world, actor, "block %d is out of bounds", access.block);
    return NULL;
}

static void note_user(struct fab_world *world, struct fab_cell *cell, struct fab_access access)
{
    cell->has_more_users |= cell->user && cell->user != access.actor;
    cell->user = access.actor;
    if (cell->delivered && cell->has_more_users)
        fab_world_object(world, access.actor, "shares block %d with a rank that delivers it",
                         access.block);
}

/* The owner must see the actor's next signal before it goes on. */
static void note_loan(const struct fab_world *world, const struct fab_actor *actor,
                      struct fab_actor *owner)
{
    owner->signals_owed[fab_layout_local_index(world->problem->layout, actor->rank)] =
        actor->signals + 1;
}

struct fab_symbol fab_world_read(struct fab_world *world, const struct fab_area *area,
                                 struct fab_access access)
{
    struct fab_actor *actor = access.actor, *owner;
    struct fab_cell *cell = find_cell(world, area, access, &owner);
    if (!cell)
        return (struct fab_symbol){0};

    int written_after = cell->symbol.parts ? cell->signals_before : owner->signals;
    if (owner != actor &&
        actor->signals_seen[fab_walk_at(area->row, access.repeat)] <= written_after)
        fab_world_object(world, actor,
                         "reads rank %d's row of the board without awaiting its signal",
                         owner->rank);
    if (owner != actor && area->memory == FAB_LOAN) {
        cell->borrowed = true;
        note_loan(world, actor, owner);
    }
    note_user(world, cell, access);
    if (cell->symbol.parts == 0)
        fab_world_object(world, actor, "reads block %d before it is written", access.block);
    if (cell->symbol.length != length_of(world, user_block(world, actor, access.block)))
        fab_world_object(world, actor,
                         "reads block %d from a place that holds one of another length",
                         access.block);
    if (access.in_flight && owner == actor) {
        if (cell->received_in == actor->round)
            fab_world_object(world, actor, "block %d is overwritten while in flight", access.block);
        cell->sent_in = actor->round;
    }
    return cell->symbol;
}

static bool has_loans_out(const struct fab_world *world, const struct fab_actor *actor)
{
    for (int row = 0; actor->plan->borrows && row < world->problem->layout->most_local; row++)
        if (actor->signals_seen[row] < actor->signals_owed[row])
            return true;
    return false;
}

void fab_world_write(struct fab_world *world, const struct fab_area *area, struct fab_access access,
                     struct fab_symbol symbol)
{
    struct fab_actor *actor = access.actor, *owner;
    struct fab_cell *cell = find_cell(world, area, access, &owner);
    if (!cell)
        return;

    bool delivers = area->memory == FAB_LOANED_OUTPUT && actor->plan->borrows == FAB_LENDS_BOTH;
    if ((owner != actor && !delivers) || area->memory == FAB_INPUT)
        fab_world_object(world, actor, "writes to memory that it may only read");
    if (delivers) {
        if (actor->signals_seen[fab_walk_at(area->row, access.repeat)] == 0)
            fab_world_object(world, actor, "delivers to rank %d without awaiting its signal",
                             owner->rank);
        cell->delivered = true;
        note_loan(world, actor, owner);
    }
    note_user(world, cell, access);
    bool spoils_input = area->memory == FAB_OUTPUT && world->in_place &&
                        world->problem->collective == FAB_REDUCE_SCATTER;
    if (((cell->borrowed && !delivers) || spoils_input) && has_loans_out(world, actor))
        fab_world_object(world, actor, "overwrites block %d while it is on loan", access.block);
    if (area->memory == FAB_BOARD && cell->symbol.parts != 0 &&
        cell->signals_before < actor->signals)
        fab_world_object(world, actor, "rewrites block %d on the board after signalling it",
                         access.block);
    if (symbol.length != length_of(world, user_block(world, actor, access.block)))
        fab_world_object(world, actor, "takes a block of another length as block %d", access.block);
    if (access.in_flight) {
        if (cell->sent_in == actor->round || cell->received_in == actor->round)
            fab_world_object(world, actor, "block %d is overwritten while in flight", access.block);
        cell->received_in = actor->round;
    }

    if (spoils_input)
        for (int block = 0; block < world->blocks; block++)
            actor->cells[FAB_INPUT][block].symbol.parts = 0;
    cell->symbol = symbol;
    cell->signals_before = actor->signals;
}

static struct fab_symbol reduced(struct fab_world *world, int block, int ranks)
{
    for (int rank = 0; rank < ranks; rank++)
        world->operands[rank] = input_of(world, rank, block);
    return fab_symbol_fold(world->operands, ranks);
}

static struct fab_symbol promised(struct fab_world *world, int rank, int block)
{
    switch (world->problem->collective) {
    case FAB_BROADCAST:
    case FAB_SCATTER:
        return input_of(world, world->problem->root, block);
    case FAB_ALLGATHER:
    case FAB_GATHER:
        return input_of(world, block, block);
    case FAB_ALLTOALL:
        return input_of(world, block, rank);
    case FAB_SCAN:
        return reduced(world, block, rank + 1);
    case FAB_EXSCAN:
        return reduced(world, block, rank);
    default:
        return reduced(world, block, world->size);
    }
}

static void judge_block(struct fab_world *world, int block)
{
    struct fab_symbol wanted = {0};
    uint64_t first_tree = 0;
    for (struct fab_actor *actor = world->actors; actor < world->actors + world->size; actor++) {
        if (!has_buffer(world, actor->rank, FAB_OUTPUT) ||
            !(has_all_blocks(world, FAB_OUTPUT) || block == actor->rank))
            continue;
        struct fab_symbol got = actor->cells[FAB_OUTPUT][block].symbol;
        bool same_for_all = world->problem->collective == FAB_ALLREDUCE && actor->rank > 0;
        if (!same_for_all) {
            wanted = promised(world, actor->rank, block);
            first_tree = got.tree;
        }
        if (got.parts != wanted.parts || got.partial)
            fab_world_object(world, actor, "ends with the wrong contents in block %d", block);
        if (world->problem->ordered && got.tree != wanted.tree)
            fab_world_object(world, actor, "block %d is not reduced in the rank tree's order",
                             block);
        if (got.tree != first_tree)
            fab_world_object(world, actor, "block %d is reduced in another order than on rank 0",
                             block);
    }
}

void fab_world_judge(struct fab_world *world)
{
    for (struct fab_actor *actor = world->actors; actor < world->actors + world->size; actor++)
        if (has_loans_out(world, actor))
            fab_world_object(world, actor, "may return while a buffer is on loan");
    if (world->problem->collective != FAB_BARRIER) {
        for (int block = 0; block < world->blocks; block++)
            judge_block(world, block);
        return;
    }
    for (struct fab_actor *actor = world->actors; actor < world->actors + world->size; actor++)
        for (int rank = 0; rank < world->size; rank++)
            if (!(actor->heard[rank / 64] >> rank % 64 & 1))
                fab_world_object(world, actor, "may leave the barrier before rank %d has come",
                                 rank);
}
