/* A bond's receiving side: from frames on any path, in any order and maybe twice, to fragments. */
#include "runtime/link/bond.h"

#include "base/status.h"

#include <stdlib.h>

/* Frames that are not urgent are acknowledged by the next going back, or after so many. */
enum { UNREPORTED_MAX = FAB_BOND_WINDOW / 8 };

struct held {
    struct fab_list node;
    uint32_t number;
    struct fab_header header;
    _Alignas(FAB_PAYLOAD_ALIGNMENT) char payload[];
};

static struct held *held_at(struct fab_list *node)
{
    return fab_container_of(node, struct held, node);
}

static bool has_arrived(const struct fab_bond *bond, uint32_t number)
{
    return bond->arrived[number % FAB_BOND_WINDOW / 64] >> number % 64 & 1;
}

static void flip(struct fab_bond *bond, uint32_t number)
{
    bond->arrived[number % FAB_BOND_WINDOW / 64] ^= UINT64_C(1) << number % 64;
    bond->overtakers += has_arrived(bond, number) ? 1 : -1;
}

static void lose(struct fab_bond *bond, const char *why)
{
    fab_error_set("%s", why);
    bond->link.sink->lose(bond->link.sink);
}

static void hold(struct fab_bond *bond, const struct fab_frame *frame, const void *payload)
{
    struct held *held = malloc(sizeof *held + frame->header.bytes);
    if (!held) {
        lose(bond, "there is no memory to keep what it sent");
        return;
    }
    held->number = frame->number;
    held->header = frame->header;
    memcpy(held->payload, payload, frame->header.bytes);

    struct fab_list *later = &bond->held;
    while (later->previous != &bond->held &&
           (int32_t)(held_at(later->previous)->number - held->number) > 0)
        later = later->previous;
    fab_list_append(later, &held->node);
    flip(bond, frame->number);
}

static void catch_up(struct fab_bond *bond)
{
    for (; has_arrived(bond, bond->expected); bond->expected++)
        flip(bond, bond->expected);
    fab_list_each_safe (node, &bond->held) {
        struct held *held = held_at(node);
        if ((int32_t)(held->number - bond->expected) > 0)
            return;
        fab_list_remove(node);
        bond->link.sink->deliver(bond->link.sink, &held->header, held->payload);
        free(held);
    }
}

static void take(struct fab_bond *bond, const struct fab_frame *frame, const void *payload)
{
    struct fab_sink *sink = bond->link.sink;
    int32_t lead = (int32_t)(frame->number - bond->expected);
    bool unordered = frame->header.flags & FAB_FRAGMENT_UNORDERED;
    if (lead >= FAB_BOND_WINDOW || (!payload && !unordered)) {
        lose(bond, "it sent a frame that makes no sense");
    } else if (lead == 0) {
        bond->expected++;
        sink->deliver(sink, &frame->header, payload);
        catch_up(bond);
    } else if (lead < 0 || has_arrived(bond, frame->number)) {
        return;
    } else if (unordered) {
        flip(bond, frame->number);
        sink->deliver(sink, &frame->header, payload);
    } else {
        hold(bond, frame, payload);
    }
}

/* The first try may yet be written into its target, long after this copy has completed the message.
 * So its path must go before the receiver gets its buffer back, as it does after this poll. */
static void doom_old_path(struct fab_bond *bond, const struct fab_frame *frame)
{
    if (frame->old_slot >= bond->strand_count)
        return;
    struct fab_strand *old = &bond->strands[frame->old_slot];
    if ((int16_t)(old->generation - frame->old_generation) <= 0)
        fab_strand_doom(old, FAB_DROP_FAILED, "the other end gave it up");
}

static void take_relayed_answer(struct fab_bond *bond, const struct fab_frame *frame)
{
    if (frame->old_slot >= bond->strand_count)
        return;
    struct fab_strand *strand = &bond->strands[frame->old_slot];
    if (strand->path && strand->generation == frame->old_generation)
        fab_strand_acknowledge(strand, (uint32_t)frame->header.offset);
}

__attribute__((noinline)) static void
receive_any(struct fab_strand *strand, const struct fab_frame *frame, const void *payload)
{
    struct fab_bond *bond = strand->bond;
    if (!strand->greeted)
        fab_bond_note_change(bond);
    strand->greeted = true;

    strand->received += (frame->flags & FAB_FRAME_NUMBERED) != 0;
    if ((frame->flags & FAB_FRAME_URGENT) || strand->received - strand->relayed >= UNREPORTED_MAX) {
        strand->must_report = true;
        strand->must_answer |= !(frame->flags & FAB_FRAME_NUMBERED); /* it asks after the path */
        fab_bond_add_chore(bond);
    }
    if (frame->flags & FAB_FRAME_RELAYS)
        take_relayed_answer(bond, frame);
    if (frame->flags & FAB_FRAME_RESENT)
        doom_old_path(bond, frame);
    if (frame->flags & FAB_FRAME_NUMBERED) {
        bond->link.transport = strand->path->transport;
        take(bond, frame, payload);
    }
    if (frame->flags & FAB_FRAME_FAREWELL)
        lose(bond, "it has left the job");
}

/* The next fragment in order, with none waiting behind it and nothing to answer. */
static bool is_routine(const struct fab_strand *strand, const struct fab_frame *frame)
{
    return frame->flags == FAB_FRAME_NUMBERED && frame->number == strand->bond->expected &&
           strand->bond->overtakers == 0 && strand->greeted &&
           strand->received - strand->relayed < UNREPORTED_MAX - 1;
}

void fab_strand_receive(struct fab_path_sink *sink, const struct fab_frame *frame,
                        const void *payload)
{
    struct fab_strand *strand = fab_container_of(sink, struct fab_strand, sink);
    strand->heard = true;
    strand->asked = false;
    if (frame->acknowledged != strand->acknowledged)
        fab_strand_acknowledge(strand, frame->acknowledged);
    if (!is_routine(strand, frame)) {
        receive_any(strand, frame, payload);
        return;
    }
    struct fab_link *link = &strand->bond->link;
    strand->received++;
    strand->bond->expected++;
    link->transport = strand->path->transport;
    link->sink->deliver(link->sink, &frame->header, payload);
}

void fab_bond_free_held(struct fab_bond *bond)
{
    fab_list_each_safe (node, &bond->held)
        free(held_at(node));
}
