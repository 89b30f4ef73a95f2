#include "runtime/net/pacer.h"

#define OVERLAP_PER_RAIL (64 * FAB_KIB)

static struct fab_pace *pace_at(struct fab_list *node)
{
    return fab_container_of(node, struct fab_pace, node);
}

void fab_pacer_init(struct fab_pacer *pacer, void (*grant)(struct fab_pace *), int rails,
                    bool enabled)
{
    *pacer = (struct fab_pacer){grant, .overlap = enabled ? OVERLAP_PER_RAIL * fab_max(rails, 1)
                                                          : SIZE_MAX};
    fab_list_init(&pacer->waiting);
    fab_list_init(&pacer->granted);
}

static void grant(struct fab_pacer *pacer, struct fab_pace *pace)
{
    fab_list_remove(&pace->node);
    fab_list_append(&pacer->granted, &pace->node);
    pace->granted = pacer->moved = true;
    pacer->outstanding += pace->bytes;
    pacer->grant(pace);
}

static void pass_turn(struct fab_pacer *pacer)
{
    while (pacer->outstanding <= pacer->overlap && !fab_list_empty(&pacer->waiting)) {
        pacer->sender = pace_at(pacer->waiting.next)->sender;
        fab_list_each_safe (node, &pacer->waiting)
            if (pace_at(node)->sender == pacer->sender)
                grant(pacer, pace_at(node));
    }
}

void fab_pacer_ask(struct fab_pacer *pacer, struct fab_pace *pace, const void *sender, size_t bytes)
{
    *pace = (struct fab_pace){.sender = sender, .bytes = bytes};
    fab_list_append(&pacer->waiting, &pace->node);
    if (sender == pacer->sender)
        grant(pacer, pace);
    else
        pass_turn(pacer);
}

static void release(struct fab_pacer *pacer, struct fab_pace *pace, size_t bytes)
{
    bytes = fab_min(bytes, pace->bytes);
    pacer->outstanding -= pace->granted ? bytes : 0;
    pace->bytes -= bytes;
    if (pace->bytes == 0) {
        fab_list_remove(&pace->node);
        pace->sender = NULL;
    }
}

void fab_pacer_count(struct fab_pacer *pacer, struct fab_pace *pace, size_t bytes)
{
    release(pacer, pace, bytes);
    pacer->moved = true;
    pass_turn(pacer);
}

void fab_pacer_tick(struct fab_pacer *pacer)
{
    if (!pacer->moved)
        fab_list_each_safe (node, &pacer->granted)
            release(pacer, pace_at(node), SIZE_MAX);
    pacer->moved = false;
    pass_turn(pacer);
}
