/* Memory that several ranks of one host share. They agree on its id, size and owner without
 * talking. The owner creates it for whoever asks first, and its service thread hands it out. */
#ifndef FAB_RUNTIME_NET_SEGMENT_H
#define FAB_RUNTIME_NET_SEGMENT_H

#include "runtime/net/net.h"

struct fab_segment {
    uint64_t id;
    size_t bytes;
    int owner, sharers;
    int *descriptor; /* if not NULL, it gets one for the memory, if one can be had */

    /* In time, one of `memory` and `status` is set, and the rank is roused. */
    void *memory;
    fab_status status;
    char error[FAB_SENTENCE_MAX];
    struct fab_handshake *handshake;
};

void fab_segment_request(struct fab_net *net, struct fab_segment *segment);
void fab_segment_release(struct fab_segment *segment);

/* Ends a request with the descriptor that came, or if `status` is a failure with the last error. */
void fab_segment_arrive(struct fab_segment *segment, fab_status status, int fd);

/* On the owner: a descriptor for one of the sharers, which the caller closes. */
fab_status fab_segment_hand_out(struct fab_net *net, uint64_t id, size_t bytes, int sharers,
                                int *fd);
/* The descriptor is on its way. A sharer that is counted sooner, and asks again, might be given
 * other memory than the rest. */
void fab_segment_note_taken(struct fab_net *net, uint64_t id);
/* For one that some sharers will never ask for. */
void fab_segment_withdraw(struct fab_net *net, uint64_t id);
bool fab_segment_is_on_offer(const struct fab_net *net, uint64_t id);
void fab_segments_withdraw_all(struct fab_net *net);

#endif
