/* Steps the ranks through their plans. A message passes only when both its ends are at it. */
#include "coll/check/check.h"

#include "coll/check/world.h"

static const struct fab_step *step_of(const struct fab_actor *actor)
{
    return actor->step < actor->plan->step_count ? &actor->plan->steps[actor->step] : NULL;
}

static bool carries_data(const struct fab_world *world)
{
    return world->problem->collective != FAB_BARRIER;
}

static void hear(const struct fab_world *world, uint64_t *set, const uint64_t *news)
{
    for (size_t word = 0; word < world->set_words; word++)
        set[word] |= news[word];
}

static struct fab_access access_at(struct fab_actor *actor, int repeat, struct fab_range range,
                                   int index, bool in_flight)
{
    return (struct fab_access){actor, repeat, fab_range_block(range, index), index, in_flight};
}

static void require_form(struct fab_world *world, const struct fab_actor *actor,
                         struct fab_symbol symbol, bool partial)
{
    if (symbol.partial != partial)
        fab_world_object(world, actor, "takes elements for partials, or partials for elements");
}

static void store(struct fab_world *world, const struct fab_move *move, struct fab_access access,
                  struct fab_symbol symbol)
{
    require_form(world, access.actor, symbol, access.actor->plan->staged);
    if (move->with_side != FAB_ALONE) {
        struct fab_access now = access;
        now.in_flight = false;
        struct fab_symbol with = fab_world_read(world, &move->with, now);
        require_form(world, access.actor, with, symbol.partial);
        if (world->problem->staged && !symbol.partial)
            fab_world_object(world, access.actor,
                             "reduces elements pairwise that should be staged");
        symbol = move->with_side == FAB_LEFT ? fab_symbol_combine(with, symbol)
                                             : fab_symbol_combine(symbol, with);
    }
    fab_world_write(world, &move->into, access, symbol);
}

static void fold(struct fab_world *world, const struct fab_step *step, struct fab_access access)
{
    bool staged = access.actor->plan->staged;
    if (world->problem->staged && !staged && step->operands != world->size &&
        world->problem->collective != FAB_SCAN && world->problem->collective != FAB_EXSCAN)
        fab_world_object(world, access.actor,
                         "folds only some of the elements that should be staged");
    for (int row = 0; row < step->operands; row++) {
        struct fab_access operand = access;
        operand.repeat = row == step->own_row ? 0 : row;
        world->operands[row] = fab_world_read(
            world, row == step->own_row ? &step->move.with : &step->move.from, operand);
        require_form(world, access.actor, world->operands[row], staged);
    }
    struct fab_symbol result = fab_symbol_fold(world->operands, step->operands);
    fab_world_write(world, &step->move.into, access, result);
    for (access.repeat = 0; access.repeat < step->copies; access.repeat++)
        fab_world_write(world, &step->copy, access, result);
}

static void apply(struct fab_world *world, const struct fab_step *step, struct fab_access access)
{
    if (step->kind == FAB_FOLD) {
        fold(world, step, access);
        return;
    }
    struct fab_symbol symbol = fab_world_read(world, &step->move.from, access);
    if (step->kind == FAB_MOVE) {
        store(world, &step->move, access, symbol);
        return;
    }
    require_form(world, access.actor, symbol, step->kind == FAB_STORE);
    symbol.partial = step->kind == FAB_LOAD;
    fab_world_write(world, &step->move.into, access, symbol);
}

static void run_local(struct fab_world *world, struct fab_actor *actor, const struct fab_step *step)
{
    for (int repeat = 0; repeat < step->repeats && carries_data(world); repeat++) {
        struct fab_range range = fab_span_at(actor->plan, &step->move.blocks, repeat);
        for (int index = 0; index < range.count; index++)
            apply(world, step, access_at(actor, repeat, range, index, false));
    }
}

static void signal_phase(struct fab_world *world, struct fab_actor *actor, int phase)
{
    if (phase <= actor->phase || phase >= FAB_PHASES) {
        fab_world_object(world, actor, "signals phase %d out of turn", phase);
        return;
    }
    actor->signals++;
    while (actor->phase < phase) {
        actor->signals_by_phase[++actor->phase] = actor->signals;
        hear(world, actor->heard_by_phase + actor->phase * world->set_words, actor->heard);
    }
}

/* The writer may be further on by now, but a reader can count only on the phase that it asked for.
 */
static bool await_rows(struct fab_world *world, struct fab_actor *actor,
                       const struct fab_step *step)
{
    const int *locals = fab_layout_local_ranks(world->problem->layout, actor->rank);
    for (; actor->received < step->repeats; actor->received++) {
        int row = fab_walk_at(step->move.peer, actor->received);
        const struct fab_actor *writer = &world->actors[locals[row]];
        if (writer == actor)
            continue;
        if (writer->phase < step->phase)
            return false;
        actor->signals_seen[row] = writer->signals_by_phase[step->phase];
        hear(world, actor->heard, writer->heard_by_phase + step->phase * world->set_words);
    }
    return true;
}

/* The rank that the actor's `move` is now at, or -1. Links hold nothing, so even repeats that may
 * overlap must be able to go round by round. */
static int partner_of(const struct fab_actor *actor, bool sending)
{
    const struct fab_step *step = step_of(actor);
    if (!step || step->kind != FAB_EXCHANGE)
        return -1;
    const struct fab_move *move = sending ? &step->send : &step->receive,
                          *other = sending ? &step->receive : &step->send;
    int done = sending ? actor->sent : actor->received,
        other_done = sending ? actor->received : actor->sent;
    if (move->blocks.count == 0 || done == step->repeats ||
        (other->blocks.count > 0 && done > other_done))
        return -1;
    return fab_plan_peer(actor->plan, move, done);
}

static void end_round_if_due(struct fab_actor *actor)
{
    if (step_of(actor)->serial && actor->sent == actor->received)
        actor->round++;
}

static void transfer(struct fab_world *world, struct fab_actor *sender, struct fab_actor *receiver)
{
    const struct fab_move *send = &step_of(sender)->send, *receive = &step_of(receiver)->receive;
    struct fab_range from = fab_span_at(sender->plan, &send->blocks, sender->sent);
    struct fab_range into = fab_span_at(receiver->plan, &receive->blocks, receiver->received);
    if (from.count != into.count && carries_data(world))
        fab_world_object(world, receiver, "expects %d blocks, but rank %d sends %d", into.count,
                         sender->rank, from.count);
    for (int index = 0; index < from.count && carries_data(world) && !world->refuted; index++) {
        struct fab_symbol symbol =
            fab_world_read(world, &send->from, access_at(sender, sender->sent, from, index, true));
        store(world, receive, access_at(receiver, receiver->received, into, index, true), symbol);
    }

    /* What the sender hears in this same step may come too late to be passed on. */
    hear(world, receiver->heard, sender->heard_by_phase);
    sender->sent++;
    end_round_if_due(sender);
    receiver->received++;
    end_round_if_due(receiver);
}

static bool exchange(struct fab_world *world, struct fab_actor *actor, const struct fab_step *step,
                     bool *moved)
{
    for (int peer; !world->refuted && (peer = partner_of(actor, true)) >= 0; *moved = true) {
        if (peer == actor->rank || partner_of(&world->actors[peer], false) != actor->rank)
            break;
        transfer(world, actor, &world->actors[peer]);
    }
    return (step->send.blocks.count == 0 || actor->sent == step->repeats) &&
           (step->receive.blocks.count == 0 || actor->received == step->repeats);
}

/* Phase 0 is never signalled, so its set keeps what the actor knew when its step began. */
static void enter_step(const struct fab_world *world, struct fab_actor *actor, int step)
{
    actor->step = step;
    actor->sent = actor->received = 0;
    actor->round++;
    hear(world, actor->heard_by_phase, actor->heard);
}

static struct fab_actor *member_at(struct fab_world *world, const struct fab_plan *plan, int member)
{
    struct fab_move move = {.peer.first = member};
    return &world->actors[fab_plan_peer(plan, &move, 0)];
}

static void aggregate_block(struct fab_world *world, const struct fab_plan *plan, int members,
                            int index)
{
    int operands = 0;
    for (int member = 0; member < members; member++) {
        struct fab_actor *actor = member_at(world, plan, member);
        const struct fab_move *send = &step_of(actor)->send;
        struct fab_range range = fab_span_at(actor->plan, &send->blocks, 0);
        if (send->from.memory != FAB_NOWHERE)
            world->operands[operands++] =
                fab_world_read(world, &send->from, access_at(actor, 0, range, index, false));
    }
    struct fab_symbol result = fab_symbol_fold(world->operands, operands);
    for (int member = 0; member < members; member++) {
        struct fab_actor *actor = member_at(world, plan, member);
        const struct fab_move *receive = &step_of(actor)->receive;
        struct fab_range range = fab_span_at(actor->plan, &receive->blocks, 0);
        if (world->problem->staged && !result.partial && members != world->size)
            fab_world_object(world, actor, "aggregates elements that should be staged");
        if (receive->into.memory != FAB_NOWHERE)
            fab_world_write(world, &receive->into, access_at(actor, 0, range, index, false),
                            result);
    }
}

/* Once all the members are at the step, takes them all past it and its fall-back. */
static bool aggregate(struct fab_world *world, const struct fab_actor *actor)
{
    const struct fab_plan *plan = actor->plan;
    int members = plan->host_column >= 0 ? plan->layout->hosts : world->size;
    struct fab_actor *first = member_at(world, plan, 0);
    for (int member = 0; member < members; member++) {
        const struct fab_step *step = step_of(member_at(world, plan, member));
        if (!step || step->kind != FAB_AGGREGATE)
            return false;
    }
    for (int index = 0; index < step_of(actor)->send.blocks.count && carries_data(world); index++)
        aggregate_block(world, plan, members, index);
    for (int member = 1; member < members; member++)
        hear(world, first->heard, member_at(world, plan, member)->heard);
    for (int member = 0; member < members; member++) {
        struct fab_actor *each = member_at(world, plan, member);
        hear(world, each->heard, first->heard);
        enter_step(world, each, each->plan->fallback_end);
    }
    return true;
}

static bool advance(struct fab_world *world, struct fab_actor *actor)
{
    bool moved = false;
    for (const struct fab_step *step; !world->refuted && (step = step_of(actor)); moved = true) {
        if (step->kind == FAB_AGGREGATE && !world->declines)
            return aggregate(world, actor) || moved;
        if (step->kind == FAB_EXCHANGE ? !exchange(world, actor, step, &moved)
                                       : step->kind == FAB_AWAIT && !await_rows(world, actor, step))
            break;
        if (step->kind == FAB_SIGNAL)
            signal_phase(world, actor, step->phase);
        else if (step->kind != FAB_EXCHANGE && step->kind != FAB_AWAIT &&
                 step->kind != FAB_AGGREGATE)
            run_local(world, actor, step);
        enter_step(world, actor, actor->step + 1);
    }
    return moved;
}

static void check_bounds(struct fab_world *world, const struct fab_actor *actor)
{
    const struct fab_plan *plan = actor->plan, *first = world->actors->plan;
    const int *locals = fab_layout_local_ranks(plan->layout, actor->rank);
    bool holds_all = fab_method_holds_all(world->method, plan, world->in_place);
    if (plan->blocks != first->blocks || plan->staged != first->staged ||
        plan->uses_board != world->actors[*locals].plan->uses_board)
        fab_world_object(world, actor,
                         "cuts the data or counts turns differently from other ranks");
    if (plan->scratch_slots > FAB_SCRATCH_COPIES * (holds_all ? plan->blocks : 1) ||
        (plan->uses_board && !holds_all))
        fab_world_object(world, actor, "takes more memory than its traits declare");
}

static void run(struct fab_world *world)
{
    struct fab_actor *end = world->actors + world->size;
    for (struct fab_actor *actor = world->actors; actor < end; actor++) {
        check_bounds(world, actor);
        enter_step(world, actor, 0);
    }
    for (bool moved = true; moved;) {
        moved = false;
        for (struct fab_actor *actor = world->actors; actor < end; actor++)
            moved |= advance(world, actor);
    }
    for (struct fab_actor *actor = world->actors; actor < end; actor++)
        if (step_of(actor))
            fab_world_object(world, actor, "deadlocks");
    if (!world->refuted)
        fab_world_judge(world);
}

static bool check(struct fab_world world, const struct fab_plan *plans)
{
    bool made = fab_world_init(&world, plans);
    if (made)
        run(&world);
    fab_world_destroy(&world);
    return made && !world.refuted;
}

bool fab_plans_check(const struct fab_method *method, const struct fab_problem *problem,
                     bool in_place, const struct fab_plan *plans)
{
    struct fab_world world = {method, problem, .in_place = in_place}, declining = world;
    declining.declines = true;
    return check(world, plans) && (plans->fallback_end == 0 || check(declining, plans));
}
