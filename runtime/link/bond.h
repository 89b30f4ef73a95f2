/* A bond is the link to a rank on another host. It spreads fragments over several paths, and
 * outlives any of them.
 *
 * Fragments are numbered, and the sender keeps each until the path that took it has acknowledged
 * it. When a path is dropped, whatever it still owes goes again on another. It may have arrived
 * after all, so the receiver goes by the numbers: it ignores one that it has had, and holds back
 * one that has overtaken others, unless that one is unordered.
 *
 * Short fragments are copied and keep to one path. Bulk stays in the sender's buffer, and each
 * fragment takes the path that should deliver it first, going by how long its last ones took. So
 * paths carry bulk in proportion to their speed.
 *
 * The bond's owner makes the paths, and puts each in a strand that both ends number alike. */
#ifndef FAB_RUNTIME_LINK_BOND_H
#define FAB_RUNTIME_LINK_BOND_H

#include "runtime/link/path.h"
#include "runtime/link/stock.h"

/* In ticks of fab_bond_tend(): how long a path may owe an answer. */
enum { FAB_TICKS_TO_ASK = 2, FAB_TICKS_TO_DOUBT = 4, FAB_TICKS_TO_DROP = 8 };

enum { FAB_BOND_WINDOW = 256, FAB_NO_TIER = 255 };

enum fab_drop { FAB_DROP_FAILED, FAB_DROP_SILENT, FAB_DROP_NEEDLESS };

struct fab_strand {
    struct fab_path_sink sink;
    struct fab_bond *bond;
    uint8_t tier;     /* only the lowest tier that has a usable path is sent on */
    bool shares_wire; /* with an earlier strand of its tier */

    struct fab_path *path;
    uint16_t generation;   /* tells the strand's paths apart */
    uint32_t remote_epoch; /* the peer's, when the path was made */
    bool open;             /* both ends are ready */
    bool doomed;           /* to be dropped, once no sink is running */
    bool was_proven;       /* when it was doomed */
    enum fab_drop doom;
    char *why; /* of the doom, or NULL */

    struct fab_list unacknowledged;
    size_t bytes_in_flight;
    size_t quiet_bytes; /* of bulk, since the last that asked for an answer */
    uint32_t acknowledged, received, reported;
    uint32_t relayed;                       /* as `reported`, but by another path */
    float recent_nanoseconds, recent_bytes; /* bulk took so long, with so much ahead of it */

    bool greeted; /* something has arrived on it */
    bool heard, must_ask, asked, must_answer;
    bool must_report; /* as `must_answer`, but any path will do */
    int silence;      /* ticks for which it has owed an answer */
    int witnesses;    /* those of them in which the peer was heard some other way */
};

/* What a rank's bonds share. */
struct fab_bonds {
    struct fab_list with_chores;
    struct fab_list *spare_records; /* a stack, through their nodes' `next` */
    struct fab_stock *stock;
};

/* Called from no sink, so these may open and drop paths. */
struct fab_bond_owner {
    void (*dropped)(struct fab_bond *bond, int strand, enum fab_drop drop, const char *why);
    /* It has lost or proven a path, or has begun to need one or to carry bulk. */
    void (*changed)(struct fab_bond *bond);
};

struct fab_bond {
    struct fab_link link;
    struct fab_bonds *bonds;
    const struct fab_bond_owner *owner;
    struct fab_list chore;
    struct fab_strand *strands;
    int strand_count;
    struct fab_strand *first; /* the usable one for short fragments; NULL if it must be found */
    bool changed, lacks_path, carries_bulk;

    struct fab_list records; /* of the fragments that are not acknowledged, by number */
    struct fab_list orphans; /* those of them whose path was dropped */
    int anchors;             /* those of them that have not departed */
    uint32_t epoch;          /* rises whenever the places that it has exposed become void */

    uint32_t expected; /* the lowest number that has not arrived */
    uint64_t arrived[FAB_BOND_WINDOW / 64];
    int overtakers; /* fragments above `expected` that have arrived */
    struct fab_list held;
};

void fab_bonds_init(struct fab_bonds *bonds, struct fab_stock *stock);
void fab_bonds_destroy(struct fab_bonds *bonds);

/* Call it after polling the paths' hubs. Returns whether anything moved. */
bool fab_bonds_work(struct fab_bonds *bonds);

/* Closing the link undoes this, and frees neither the bond nor its strands. */
void fab_bond_init(struct fab_bond *bond, struct fab_bonds *bonds,
                   const struct fab_bond_owner *owner, struct fab_sink *sink, size_t payload_max,
                   struct fab_strand *strands, int strand_count);

/* An empty strand takes over a path with its sink. It listens at once, and sends once opened. */
void fab_strand_attach(struct fab_strand *strand, struct fab_path *path, uint16_t generation);
void fab_strand_open(struct fab_strand *strand, uint32_t remote_epoch);

/* Both do nothing if it has no path. A sink may doom but not drop. `why` may be NULL. */
void fab_strand_doom(struct fab_strand *strand, enum fab_drop drop, const char *why);
void fab_strand_drop(struct fab_strand *strand, enum fab_drop drop, const char *why);

static inline void fab_bond_add_chore(struct fab_bond *bond)
{
    if (fab_list_empty(&bond->chore))
        fab_list_append(&bond->bonds->with_chores, &bond->chore);
}

/* Has the owner called after the next poll. */
static inline void fab_bond_note_change(struct fab_bond *bond)
{
    bond->first = NULL;
    bond->changed = true;
    fab_bond_add_chore(bond);
}

static inline bool fab_strand_is_usable(const struct fab_strand *strand)
{
    return strand->open && !strand->doomed && strand->path->proven;
}

/* Whether something is waiting to get through. */
bool fab_bond_is_waiting(const struct fab_bond *bond);

/* Asks for an answer on every path. */
void fab_bond_sound(struct fab_bond *bond);

/* One tick: sends overdue answers, and drops paths that stay silent while the peer is known to
 * answer, on another path or as `witnessed`. With `sound` it asks after even the idle ones. */
void fab_bond_tend(struct fab_bond *bond, bool witnessed, bool sound);

/* As the link's send, for an unordered fragment whose pieces stay until it has departed. The
 * parcel's frame is ignored. Unless it is `last`, it may not depart before more bulk is sent. */
bool fab_bond_send_bulk(struct fab_bond *bond, const struct fab_header *header,
                        struct fab_parcel parcel, bool last);

/* Whether the peer may write at `address` in `region`, by being told `target`. */
bool fab_bond_expose(struct fab_bond *bond, struct fab_region *region, const char *address,
                     struct fab_target *target);

/* Afterwards nothing reads the pieces of bulk that was sent. */
void fab_bond_recall(struct fab_bond *bond);

/* Afterwards no device reads or writes a region for what was sent or exposed. */
void fab_bond_fence(struct fab_bond *bond);

/* Gives up on all that is not acknowledged, once there are no paths. It never departs. */
void fab_bond_free_records(struct fab_bond *bond);

/* ---- The rest is for the bond's own files. ---- */

bool fab_bond_send(struct fab_link *link, const struct fab_header *header,
                   const struct iovec *pieces, int piece_count);
bool fab_bond_resend(struct fab_bond *bond);

/* Has it ask for an answer after the next poll, unless it has asked already. */
void fab_strand_ask(struct fab_strand *strand);

/* Sends a frame with no fragment, unless the path is full. */
bool fab_strand_signal(struct fab_strand *strand, uint8_t flags);

/* Tells the peer what has arrived on the strand, by the path that should get there first. */
bool fab_strand_report(struct fab_strand *strand);
void fab_strand_acknowledge(struct fab_strand *strand, uint32_t acknowledged);
void fab_strand_orphan_records(struct fab_strand *strand);

void fab_strand_receive(struct fab_path_sink *sink, const struct fab_frame *frame,
                        const void *payload);
void fab_bond_free_held(struct fab_bond *bond);

#endif
