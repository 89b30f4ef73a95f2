/* What passes between an aggregator and its children: ranks, or aggregators lower in a tree.
 *
 * The children of a *stream* each send the same numbered pieces, in order, and each get every
 * result, in order. A child may be at most a window ahead of its results. A header's `key.comm`
 * names the stream within its job, and `key.slice` is a piece's number.
 *
 * An aggregator may at any time forget the pieces that it has not yet folded, and say HOLD. Each
 * child says WANT when it has that piece to send again, and once all have, the aggregator says GO.
 * It ignores pieces in between, so none is added twice. A new stream is held at piece 0. */
#ifndef FAB_RUNTIME_OFFLOAD_PROTOCOL_H
#define FAB_RUNTIME_OFFLOAD_PROTOCOL_H

#include "coll/slicing.h"
#include "runtime/net/roster.h"

enum {
    FAB_AGGREGATOR_PORT = 7468,
    FAB_STREAM_WINDOW_MAX = 32,
    FAB_REASON_BYTES = 320,
};

enum fab_offload_type {
    /* From a child: */
    FAB_UP_INTRODUCE = FAB_FRAGMENT_OFFLOAD, /* first of all; answered by PROFILE */
    FAB_UP_PING,
    FAB_UP_QUERY, /* needs no introduction; answered by FIGURES */
    FAB_UP_JOIN,
    FAB_UP_WANT,
    FAB_UP_PIECE,
    FAB_UP_LEAVE, /* the child has had all its results */
    FAB_UP_QUIT,  /* it has given the stream up; the payload says why */

    /* From an aggregator. In GO and RESULT, `signature.count` is the window. */
    FAB_DOWN_PROFILE,
    FAB_DOWN_PONG,
    FAB_DOWN_FIGURES,
    FAB_DOWN_HOLD,
    FAB_DOWN_GO,
    FAB_DOWN_RESULT,
    FAB_DOWN_CLOSED,    /* all have left */
    FAB_DOWN_DISMISSED, /* no more results will come; the payload says why */

    /* Between ranks; see rescue.c. */
    FAB_RESCUE_HAVE,
    FAB_RESCUE_PART,
    FAB_RESCUE_REPORT,
    FAB_RESCUE_VERDICT,
    FAB_RESCUE_WARNING, /* for rank 0 to print */
};

enum fab_piece_flags {
    FAB_PIECE_PARTIALS = 1 << 8,       /* and not elements */
    FAB_PIECE_WANTS_PARTIALS = 1 << 9, /* as its result */
};

struct fab_aggregator_address {
    struct in6_addr ip;
    uint16_t port;
    uint8_t rail; /* the visitor's NIC */
    char name[61];
};

struct fab_introduction {
    uint64_t token[2]; /* known to one job's ranks alone */
    uint32_t ranks;
    char name[60];
    uint8_t ports;              /* RDMA rails, or 0 if the job uses TCP */
    struct fab_addresses rails; /* TCP rails. Only rank 0 needs a profile, and gives these. */
};

struct fab_profile {
    uint32_t rails;    /* that it shares with the job */
    uint32_t capacity; /* on each of them, as in struct fab_aggregator_site */
    char host[FAB_HOST_NAME_BYTES];
};

/* The same from all children, but for `child`. */
struct fab_join {
    uint32_t ranks; /* the divisor of an average */
    uint16_t child, children, levels;
    uint16_t parent_child, parent_children; /* 0 at the root */
    uint16_t unused;
    struct fab_aggregator_address parent;
};

struct fab_job_figures {
    uint64_t serial, seconds, bytes_in, bytes_out;
    uint32_t ranks, links, streams, slots, quota, holds;
    char name[64];
};

struct fab_aggregator_figures {
    uint64_t seconds, bytes_in, bytes_out, jobs_served, streams_refused, links_dropped;
    uint32_t slots, slots_used, job_count, unused;
};

/* It is cut off after the last job. */
struct fab_report {
    struct fab_aggregator_figures totals;
    struct fab_job_figures jobs[256]; /* the oldest */
};

_Static_assert(sizeof(struct fab_report) <= FAB_PIECE_BYTES, "a report is one fragment");

static inline struct fab_header fab_offload_header(enum fab_offload_type type, uint64_t stream,
                                                   uint32_t piece, size_t bytes)
{
    return (struct fab_header){.key = {stream, 0, piece}, .bytes = (uint32_t)bytes, .type = type};
}

/* Piece numbers wrap round. */
static inline bool fab_piece_between(uint32_t piece, uint32_t least, uint32_t most)
{
    return piece - least <= most - least;
}

#endif
