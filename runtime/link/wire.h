/* What ranks send each other. The formats are private and in the host's byte order: ranks compare
 * FAB_WIRE_VERSION when they meet, which also tells byte orders apart. */
#ifndef FAB_RUNTIME_LINK_WIRE_H
#define FAB_RUNTIME_LINK_WIRE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Change it with any change to a format, a plan or the cost model: ranks must agree on all. */
#define FAB_WIRE_VERSION UINT32_C(0xfabc000c)

/* The arguments that all ranks must agree on. It goes with all data, so a disagreement is seen
 * before any of the data is used. */
struct fab_signature {
    uint64_t count;
    int32_t root; /* or a trace of earlier roots, or a message's tag */
    uint8_t collective, dtype, op;
    uint8_t algorithm : 4;
    uint8_t uneven : 1, reproducible : 1, in_place : 1, finalizing : 1;
};

/* Names a stream of messages from one rank to another. */
struct fab_key {
    uint64_t comm;
    uint32_t call, slice;
};

enum fab_fragment_type {
    FAB_FRAGMENT_DATA,
    FAB_FRAGMENT_ASK, /* the sender waits for READY; a payload is the address of a buffer on loan */
    FAB_FRAGMENT_READY,  /* there is a place for the stream's next message; a payload is its target
                          */
    FAB_FRAGMENT_PULLED, /* in place of READY: the receiver has read the buffer on loan */
    FAB_FRAGMENT_CREDIT, /* `signature.count` eager bytes have been used */
    FAB_FRAGMENT_NOTICE, /* of health: its receiver acts on it even while the application computes
                          */
    FAB_FRAGMENT_OFFLOAD = 256, /* and all above; see runtime/offload/protocol.h */
};

enum fab_fragment_flags {
    FAB_FRAGMENT_EAGER = 1 << 0,  /* sent unasked, on credit */
    FAB_FRAGMENT_TAGGED = 1 << 1, /* of a message between two ranks, not of a collective */
    FAB_FRAGMENT_UNORDERED =
        1 << 2, /* it may overtake earlier fragments, though not be overtaken by ordered ones */
};

struct fab_header {
    union {
        uint64_t
            link_word;   /* the link's own, and first so that it can be a flag in shared memory */
        uint64_t offset; /* of unordered data, in its message */
        uint32_t credit; /* with eager data on a bond: as a CREDIT fragment's count */
    };
    struct fab_key key;
    struct fab_signature signature;
    uint32_t bytes;
    uint16_t type, flags;
};

/* A payload that follows a header, or another padded payload, is aligned for any element. */
enum { FAB_PAYLOAD_ALIGNMENT = 16 };

_Static_assert(sizeof(struct fab_signature) == 16 && sizeof(struct fab_header) == 48,
               "wire formats have no padding");

static inline bool fab_key_equal(const struct fab_key *a, const struct fab_key *b)
{
    return a->comm == b->comm && a->call == b->call && a->slice == b->slice;
}

static inline bool fab_signature_equal(const struct fab_signature *a, const struct fab_signature *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

#endif
