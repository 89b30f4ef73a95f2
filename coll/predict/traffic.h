/* The messages of one call, read from every rank's real plan. Elements are f32, and are summed. */
#ifndef FAB_COLL_PREDICT_TRAFFIC_H
#define FAB_COLL_PREDICT_TRAFFIC_H

#include "coll/choose.h"
#include "coll/slicing.h"

enum {
    FAB_TRAFFIC_ELEMENT_BYTES = 4,
    FAB_TRAFFIC_RANKS_MAX = 8192,
    FAB_TRAFFIC_MESSAGES_MAX = 1 << 25, /* in one slice */
};

/* Slices that are all alike: the even ones, the odd ones, or the last. */
struct fab_slice_kind {
    uint64_t times;
    int variant;
    size_t chunk;
    size_t length; /* elements of the vector, or of each block */
};

struct fab_traffic {
    struct fab_problem problem;
    struct fab_choice choice;
    int variants;
    struct fab_plan *plans[2]; /* by variant and rank */
    size_t messages, steps;    /* of all ranks, in the first slice */
    int kind_count;
    struct fab_slice_kind kinds[3]; /* the first slice is of the first kind */
    struct fab_slicing slicing;
    double slices; /* a short last one counts as a fraction */
};

/* The layout must outlive the result, which is to be destroyed even after a failure. */
fab_status fab_traffic_init(struct fab_traffic *traffic, const struct fab_problem *problem,
                            const struct fab_algorithm *preferred);
void fab_traffic_destroy(struct fab_traffic *traffic);

/* The length of the message that `move` sends or receives, in one slice of that kind. */
uint64_t fab_traffic_message_bytes(const struct fab_traffic *traffic,
                                   const struct fab_slice_kind *kind, int rank,
                                   const struct fab_move *move, int repeat);

/* What one rank receives over the whole call. */
struct fab_inbox {
    int count;
    int *senders;
    double *bytes; /* by sender */
    bool *listed;  /* the same */
};

enum { FAB_ALL_VARIANTS = -1 };

fab_status fab_inbox_init(struct fab_inbox *inbox, int ranks);
void fab_inbox_fill(struct fab_inbox *inbox, const struct fab_traffic *traffic, int rank,
                    int variant);
void fab_inbox_destroy(struct fab_inbox *inbox);

#endif
