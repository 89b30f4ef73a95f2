/* When many ranks send to one at once, the switch port in front of it overflows. So where that
 * could happen senders ask first, and the pacer lets one of them send at a time. The next may start
 * just before the last has finished, which keeps the link busy. */
#ifndef FAB_RUNTIME_NET_PACER_H
#define FAB_RUNTIME_NET_PACER_H

#include "base/integer.h"
#include "base/list.h"

/* What all ranks together may send to one unasked, in one step of a call. */
#define FAB_BURST_BYTES (256 * FAB_KIB)

/* A message's place in the line. */
struct fab_pace {
    struct fab_list node;
    const void *sender;
    size_t bytes; /* still to come */
    bool granted;
};

struct fab_pacer {
    void (*grant)(struct fab_pace *pace);
    size_t overlap; /* the next sender may start with so many bytes to come */
    struct fab_list waiting, granted;
    const void *sender; /* whose turn it is */
    size_t outstanding;
    bool moved;
};

void fab_pacer_init(struct fab_pacer *pacer, void (*grant)(struct fab_pace *), int rails,
                    bool enabled);

void fab_pacer_ask(struct fab_pacer *pacer, struct fab_pace *pace, const void *sender,
                   size_t bytes);

/* So many of the message's bytes have come, or with SIZE_MAX no more are awaited. */
void fab_pacer_count(struct fab_pacer *pacer, struct fab_pace *pace, size_t bytes);

/* A sender that has gone off to compute loses its turn between two ticks. */
void fab_pacer_tick(struct fab_pacer *pacer);

#endif
