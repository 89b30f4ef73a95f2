/* A bond's strands: how their paths come, are watched, and go. */
#include "runtime/link/bond.h"

#include "base/status.h"
#include "runtime/link/verbs/verbs.h"

#include <stdlib.h>

/* A rank that wakes from a stop answers on all paths, though not all in the same tick. */
enum { WITNESSES_TO_DROP = 2 };

#define EACH_STRAND(strand, bond)                                                                  \
    for (struct fab_strand * (strand) = (bond)->strands;                                           \
         (strand) < (bond)->strands + (bond)->strand_count; (strand)++)

static void on_failure(struct fab_path_sink *sink)
{
    fab_strand_doom(fab_container_of(sink, struct fab_strand, sink), FAB_DROP_FAILED,
                    fab_last_error());
}

static void empty(struct fab_strand *strand, struct fab_bond *bond)
{
    free(strand->why);
    *strand = (struct fab_strand){{fab_strand_receive, on_failure},
                                  bond,
                                  .tier = strand->tier,
                                  .shares_wire = strand->shares_wire};
    fab_list_init(&strand->unacknowledged);
}

void fab_strand_attach(struct fab_strand *strand, struct fab_path *path, uint16_t generation)
{
    strand->path = path;
    strand->generation = generation;
}

void fab_strand_open(struct fab_strand *strand, uint32_t remote_epoch)
{
    strand->open = true;
    strand->remote_epoch = remote_epoch;
    fab_bond_note_change(strand->bond);
}

void fab_strand_doom(struct fab_strand *strand, enum fab_drop drop, const char *why)
{
    if (!strand->path || strand->doomed)
        return;
    strand->doomed = true;
    strand->was_proven = strand->open && strand->path->proven;
    strand->doom = drop;
    strand->why = why ? strdup(why) : NULL;
    fab_bond_note_change(strand->bond);
}

void fab_strand_drop(struct fab_strand *strand, enum fab_drop drop, const char *why)
{
    struct fab_bond *bond = strand->bond;
    if (!strand->path)
        return;
    fab_strand_doom(strand, drop, why);
    fab_strand_orphan_records(strand);
    strand->path->close(strand->path);
    bond->owner->dropped(bond, (int)(strand - bond->strands), strand->doom,
                         strand->why ? strand->why : "it was closed");
    empty(strand, bond);
    fab_bond_note_change(bond);
}

/* An answer on one path goes with those that are merely due on the others, or an old fragment
 * there could keep the peer's window shut. */
static bool answer(struct fab_bond *bond)
{
    bool urgent = false, done = true;
    EACH_STRAND (strand, bond)
        urgent |= strand->must_answer || strand->must_report;
    EACH_STRAND (strand, bond) {
        strand->must_report |= urgent && strand->relayed != strand->received;
        if (strand->must_ask || strand->must_answer)
            done &= fab_strand_signal(strand, strand->must_ask ? FAB_FRAME_URGENT : 0);
        else if (strand->must_report)
            done &= fab_strand_report(strand);
    }
    return done;
}

static bool do_chores(struct fab_bond *bond)
{
    EACH_STRAND (strand, bond)
        if (strand->doomed)
            fab_strand_drop(strand, strand->doom, NULL);
    bool changed = bond->changed;
    bond->changed = false;
    if (changed)
        bond->owner->changed(bond);

    bool resent = fab_bond_resend(bond), answered = answer(bond);
    if (answered && !bond->changed && fab_list_empty(&bond->orphans))
        fab_list_remove(&bond->chore);
    return changed || resent;
}

bool fab_bonds_work(struct fab_bonds *bonds)
{
    bool moved = false;
    fab_list_each_safe (node, &bonds->with_chores)
        moved |= do_chores(fab_container_of(node, struct fab_bond, chore));
    return moved;
}

void fab_strand_ask(struct fab_strand *strand)
{
    if (!fab_strand_is_usable(strand) || strand->asked)
        return;
    strand->must_ask = true;
    fab_bond_add_chore(strand->bond);
}

void fab_bond_sound(struct fab_bond *bond)
{
    EACH_STRAND (strand, bond)
        fab_strand_ask(strand);
}

static bool owes_answer(const struct fab_strand *strand)
{
    return strand->open && (strand->asked || strand->must_ask || !strand->path->proven ||
                            !fab_list_empty(&strand->unacknowledged));
}

/* Time is counted in ticks, so a rank that was itself stopped blames no path for it. */
void fab_bond_tend(struct fab_bond *bond, bool witnessed, bool sound)
{
    EACH_STRAND (strand, bond) {
        bool well = strand->heard || !owes_answer(strand);
        strand->silence = well ? 0 : strand->silence + 1;
        witnessed |= strand->heard;
        sound |= strand->silence >= FAB_TICKS_TO_ASK;
        strand->heard = false;
    }
    if (sound)
        fab_bond_sound(bond);
    EACH_STRAND (strand, bond) {
        strand->witnesses = strand->silence > FAB_TICKS_TO_ASK ? strand->witnesses + witnessed : 0;
        if (strand->silence >= FAB_TICKS_TO_DROP && strand->witnesses >= WITNESSES_TO_DROP)
            fab_strand_doom(strand, FAB_DROP_SILENT, "nothing gets through");

        if (strand->reported != strand->received) {
            strand->must_answer = true;
            fab_bond_add_chore(bond);
        }
    }
}

bool fab_bond_is_waiting(const struct fab_bond *bond)
{
    return bond->lacks_path || !fab_list_empty(&bond->records);
}

static bool is_queue_pair(const struct fab_strand *strand)
{
    return strand->path && strand->path->transport == FAB_TRANSPORT_VERBS;
}

bool fab_bond_expose(struct fab_bond *bond, struct fab_region *region, const char *address,
                     struct fab_target *target)
{
    *target = (struct fab_target){(uintptr_t)address, .epoch = bond->epoch};
    EACH_STRAND (strand, bond)
        if (is_queue_pair(strand) && !strand->doomed)
            fab_verbs_path_expose(strand->path, region, target);
    return target->ports != 0;
}

/* The peer writes only on paths that were made in its target's epoch, and those all end here. */
void fab_bond_fence(struct fab_bond *bond)
{
    bond->epoch++;
    EACH_STRAND (strand, bond)
        if (is_queue_pair(strand))
            fab_strand_drop(strand, FAB_DROP_NEEDLESS, NULL);
}

static bool settled(struct fab_link *link)
{
    struct fab_bond *bond = fab_container_of(link, struct fab_bond, link);
    EACH_STRAND (strand, bond)
        if (!fab_list_empty(&strand->unacknowledged))
            fab_strand_ask(strand);
    return fab_list_empty(&bond->records);
}

/* With several paths, one question to their hub costs less than one to each. */
static enum fab_heard listen_to(struct fab_link *link)
{
    struct fab_bond *bond = fab_container_of(link, struct fab_bond, link);
    struct fab_path *only = NULL;
    EACH_STRAND (strand, bond) {
        if (!strand->path)
            continue;
        if (only || !strand->path->listen)
            return FAB_ASK_THE_HUBS;
        only = strand->path;
    }
    return !only ? FAB_ASK_THE_HUBS : only->listen(only) ? FAB_HEARD_SOMETHING : FAB_HEARD_NOTHING;
}

/* The farewell only spares the peer from finding out why its paths have closed. */
static void close_link(struct fab_link *link)
{
    struct fab_bond *bond = fab_container_of(link, struct fab_bond, link);
    EACH_STRAND (strand, bond) {
        if (fab_strand_is_usable(strand) && fab_list_empty(&bond->records))
            fab_strand_signal(strand, FAB_FRAME_FAREWELL);
        fab_strand_drop(strand, FAB_DROP_NEEDLESS, NULL);
    }
    fab_bond_free_records(bond);
    fab_bond_free_held(bond);
    fab_list_remove(&bond->chore);
}

void fab_bond_init(struct fab_bond *bond, struct fab_bonds *bonds,
                   const struct fab_bond_owner *owner, struct fab_sink *sink, size_t payload_max,
                   struct fab_strand *strands, int strand_count)
{
    *bond = (struct fab_bond){
        {fab_bond_send, settled, close_link, NULL, sink, .payload_max = payload_max,
         .listen = listen_to},
        .bonds = bonds,
        .owner = owner,
        .strands = strands,
        .strand_count = strand_count,
    };
    fab_list_init(&bond->chore);
    fab_list_init(&bond->records);
    fab_list_init(&bond->orphans);
    fab_list_init(&bond->held);
    EACH_STRAND (strand, bond)
        empty(strand, bond);
}
