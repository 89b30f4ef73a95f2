/* A bond's sending side: which path takes a fragment, and the records that let it go again. */
#include "runtime/link/bond.h"

#include "base/clock.h"
#include "base/integer.h"
#include "base/status.h"

#include <stdlib.h>

/* Records of fragments this short are kept for reuse, ready but for their frames. */
enum { COMMON_ROOM = 192 };

/* Bulk waits while its path has more than both of these ahead of it. That keeps queues
 * short for answers, and leaves the choice of path until more is known. */
#define FLIGHT_BYTES (384 * FAB_KIB)
#define FLIGHT_TIME  (3 * FAB_MILLISECOND)

/* Bulk asks for an answer at least this often, so that one comes before the path is loaded. */
#define QUIET_BYTES (FLIGHT_BYTES / 3)

/* A path's speed goes by about so many of its last fragments. One that is passed over while idle
 * is believed a little quicker each time, or a single bad moment would keep it idle for ever. */
#define MEMORY      8.0f
#define FORGIVENESS (63.0f / 64)

/* Paths within this factor of the quickest count as its equals. Their times differ as much by the
 * queues that their answers meet, and equal loads put a small difference right by themselves. */
#define TOLERANCE 1.5f

struct record {
    struct fab_list by_number, node; /* the node is with a strand, or among the orphans */
    uint64_t serial;                 /* in the link's count */
    int64_t sent_at;                 /* 0 unless it is timed */
    size_t bytes_ahead;              /* on its path then, with its own */
    bool anchor;                     /* it has not departed until it is acknowledged */
    bool common;
    size_t bytes;
    int piece_count; /* if not 0, the room has the sender's pieces; otherwise it has the payload */
    char *snapshot;  /* of the pieces, once they are recalled */
    struct fab_frame frame;
    struct iovec room[];
};

_Static_assert(offsetof(struct record, room) ==
                   offsetof(struct record, frame) + sizeof(struct fab_frame),
               "a path may take a frame and its payload as one piece");

static struct record *record_at(struct fab_list *node)
{
    return fab_container_of(node, struct record, node);
}

static struct record *oldest(const struct fab_bond *bond)
{
    return fab_container_of(bond->records.next, struct record, by_number);
}

static void starve(struct fab_bond *bond)
{
    fab_error_set("there is no memory to keep what was sent to it");
    bond->link.sink->lose(bond->link.sink);
}

static struct record *create_record(struct fab_bond *bond, size_t room, bool common)
{
    size_t bytes = sizeof(struct record) + room;
    struct record *record = fab_stock_take(bond->bonds->stock, bytes);
    if (record)
        *record = (struct record){.common = common, .bytes = bytes};
    else
        starve(bond);
    return record;
}

static inline struct record *record_for_copy(struct fab_bond *bond, size_t bytes)
{
    struct fab_list *spare = bond->bonds->spare_records;
    if (bytes > COMMON_ROOM || !spare)
        return create_record(bond, fab_max(bytes, COMMON_ROOM), bytes <= COMMON_ROOM);
    bond->bonds->spare_records = spare->next;
    return record_at(spare);
}

static inline void recycle(struct fab_bond *bond, struct record *record)
{
    struct fab_bonds *bonds = bond->bonds;
    if (record->common) {
        record->node.next = bonds->spare_records;
        bonds->spare_records = &record->node;
    } else {
        free(record->snapshot);
        fab_stock_return(bonds->stock, record, record->bytes);
    }
}

/* As fab_list_remove(), for a node that nobody will look at again. */
static inline void unlink_node(const struct fab_list *node)
{
    struct fab_list *next = node->next, *previous = node->previous;
    previous->next = next;
    next->previous = previous;
}

static inline void retire(struct fab_bond *bond, struct record *record)
{
    unlink_node(&record->node);
    unlink_node(&record->by_number);
    recycle(bond, record);
}

static void lift_anchor(struct fab_bond *bond, struct record *record)
{
    bond->anchors -= record->anchor;
    record->anchor = false;
}

static void count_departed(struct fab_bond *bond)
{
    bond->link.departed = bond->link.accepted;
    for (struct fab_list *node = bond->records.next; bond->anchors > 0; node = node->next) {
        const struct record *record = fab_container_of(node, struct record, by_number);
        if (record->anchor) {
            bond->link.departed = record->serial - 1;
            return;
        }
    }
}

static struct fab_strand *find_first(struct fab_bond *bond)
{
    struct fab_strand *best = NULL;
    bool settling = false;
    for (struct fab_strand *strand = bond->strands; strand < bond->strands + bond->strand_count;
         strand++) {
        if (fab_strand_is_usable(strand) && (!best || strand->tier < best->tier))
            best = strand;
        settling |= strand->open && !strand->path->proven;
    }
    if (!best != bond->lacks_path) {
        bond->lacks_path = !best;
        fab_bond_note_change(bond);
    }
    /* A path tells nobody when it is proven, so until then the answer cannot be kept. */
    bond->first = settling ? NULL : best;
    return best;
}

static struct fab_strand *first_strand(struct fab_bond *bond)
{
    return bond->first ? bond->first : find_first(bond);
}

static float nanoseconds_per_byte(const struct fab_strand *strand, float if_unknown)
{
    return strand->recent_bytes > 0 ? strand->recent_nanoseconds / strand->recent_bytes
                                    : if_unknown;
}

static struct fab_strand *next_in_tier(struct fab_strand *strand)
{
    struct fab_strand *end = strand->bond->strands + strand->bond->strand_count;
    for (struct fab_strand *next = strand + 1; next < end; next++)
        if (next->tier == strand->tier && fab_strand_is_usable(next))
            return next;
    return NULL;
}

static struct fab_strand *quickest_strand(struct fab_bond *bond, size_t bytes)
{
    struct fab_strand *first = first_strand(bond), *best = NULL;
    if (!first)
        return NULL;
    float usual = nanoseconds_per_byte(first, 1), least = usual, best_time = 0;
    for (struct fab_strand *strand = first; strand; strand = next_in_tier(strand))
        if (nanoseconds_per_byte(strand, usual) < least)
            least = nanoseconds_per_byte(strand, usual);
    for (struct fab_strand *strand = first; strand; strand = next_in_tier(strand)) {
        float pace = nanoseconds_per_byte(strand, usual);
        float time =
            (float)(strand->bytes_in_flight + bytes) * (pace > TOLERANCE * least ? pace : least);
        if (!best || time < best_time) {
            best = strand;
            best_time = time;
        }
    }
    return best;
}

static bool is_loaded(const struct fab_strand *strand)
{
    return strand->bytes_in_flight >= FLIGHT_BYTES &&
           (float)strand->bytes_in_flight * nanoseconds_per_byte(strand, FLIGHT_TIME) > FLIGHT_TIME;
}

static bool answer_is_due(struct fab_strand *strand)
{
    fab_list_each (node, &strand->unacknowledged)
        if (record_at(node)->frame.flags & FAB_FRAME_URGENT)
            return true;
    return false;
}

static void forgive_idle_strands(struct fab_bond *bond)
{
    for (int i = 0; i < bond->strand_count; i++)
        if (bond->strands[i].bytes_in_flight == 0 && bond->strands[i].recent_nanoseconds > 1)
            bond->strands[i].recent_nanoseconds *= FORGIVENESS;
}

static inline void note_reported(struct fab_strand *strand)
{
    strand->reported = strand->relayed = strand->received;
    strand->must_answer = strand->must_report = false;
}

static bool transmit(struct fab_strand *strand, struct fab_frame *frame, struct fab_parcel *parcel)
{
    frame->acknowledged = strand->received;
    parcel->frame = frame;
    if (!strand->path->send(strand->path, parcel))
        return false;
    note_reported(strand);
    return true;
}

bool fab_strand_signal(struct fab_strand *strand, uint8_t flags)
{
    struct fab_frame frame = {.flags = flags};
    if (strand->doomed || !transmit(strand, &frame, &(struct fab_parcel){0}))
        return false;
    strand->asked |= strand->must_ask;
    strand->must_ask = false;
    return true;
}

/* Behind our own bulk, an answer would make the path seem slow to the peer. The two ranks would
 * then each crowd onto the path that the other shuns, and both paths would be half idle. */
bool fab_strand_report(struct fab_strand *strand)
{
    struct fab_bond *bond = strand->bond;
    struct fab_strand *carrier =
        bond->anchors > 0 && strand->bytes_in_flight > 0 ? quickest_strand(bond, 0) : NULL;
    struct fab_frame frame = {.flags = FAB_FRAME_RELAYS,
                              .old_slot = (uint8_t)(strand - bond->strands),
                              .old_generation = strand->generation,
                              .header.offset = strand->received};
    if (!carrier || carrier == strand || !transmit(carrier, &frame, &(struct fab_parcel){0}))
        return fab_strand_signal(strand, 0);
    strand->relayed = strand->received;
    strand->must_report = false;
    return true;
}

static inline void entrust(struct fab_strand *strand, struct record *record)
{
    fab_list_append(&strand->unacknowledged, &record->node);
    strand->bytes_in_flight += record->frame.header.bytes;
    strand->bond->link.transport = strand->path->transport;
}

static inline void write_frame(const struct fab_bond *bond, struct fab_frame *frame,
                               const struct fab_header *header, uint8_t flags)
{
    *frame = (struct fab_frame){.number = (uint32_t)bond->link.accepted,
                                .flags = FAB_FRAME_NUMBERED | flags,
                                .header = *header};
}

static inline void enter(struct fab_bond *bond, struct fab_strand *strand, struct record *record)
{
    entrust(strand, record);
    fab_list_append(&bond->records, &record->by_number);
    record->serial = ++bond->link.accepted;
    if (bond->anchors == 0)
        bond->link.departed = bond->link.accepted;
}

static bool launch(struct fab_strand *strand, struct record *record,
                   const struct fab_header *header, struct fab_parcel *parcel, bool urgent)
{
    struct fab_bond *bond = strand->bond;
    write_frame(bond, &record->frame, header, urgent ? FAB_FRAME_URGENT : 0);
    if (!transmit(strand, &record->frame, parcel)) {
        recycle(bond, record);
        return false;
    }

    /* The caller must go on polling until the rest is out, and an answer will tell it when. */
    if (strand->path->holds_back && !record->anchor) {
        record->anchor = strand->must_ask = true;
        fab_bond_add_chore(bond);
    }
    bond->anchors += record->anchor;
    enter(bond, strand, record);
    return true;
}

/* Orphans go first, since all later fragments may be waiting for them at the other end. */
static bool has_room(const struct fab_bond *bond)
{
    return fab_list_empty(&bond->records) ||
           (fab_list_empty(&bond->orphans) &&
            bond->link.accepted - oldest(bond)->serial < FAB_BOND_WINDOW - 1);
}

/* The copy comes second, so that it does not hold up the fragment. */
__attribute__((noinline)) static bool send_and_copy(struct fab_bond *bond,
                                                    const struct fab_header *header,
                                                    const struct iovec *pieces, int piece_count)
{
    struct fab_strand *strand = first_strand(bond);
    struct record *record = strand && has_room(bond) ? record_for_copy(bond, header->bytes) : NULL;
    if (!record ||
        !launch(strand, record, header,
                &(struct fab_parcel){.pieces = pieces, .piece_count = piece_count}, false))
        return false;
    fab_pieces_copy(record->room, pieces, piece_count);
    return true;
}

bool fab_bond_send(struct fab_link *link, const struct fab_header *header,
                   const struct iovec *pieces, int piece_count)
{
    struct fab_bond *bond = fab_container_of(link, struct fab_bond, link);
    struct fab_strand *strand = bond->first;
    if (!strand || sizeof(struct fab_frame) + header->bytes > strand->path->inline_max)
        return send_and_copy(bond, header, pieces, piece_count);

    struct record *record = has_room(bond) ? record_for_copy(bond, header->bytes) : NULL;
    if (!record)
        return false;
    write_frame(bond, &record->frame, header, 0);
    record->frame.acknowledged = strand->received;
    fab_pieces_copy(record->room, pieces, piece_count);
    if (!strand->path->send_inline(strand->path, &record->frame)) {
        recycle(bond, record);
        return false;
    }
    note_reported(strand);
    enter(bond, strand, record);
    return true;
}

static bool has_one_wire(const struct fab_bond *bond, int tier)
{
    int wires = 0;
    for (int i = 0; i < bond->strand_count; i++)
        wires += bond->strands[i].tier == tier && !bond->strands[i].shares_wire;
    return wires == 1;
}

/* Several wires are quickest side by side. On one, fragments keep to a path until one of them asks
 * for an answer, which then does for them all. */
static struct fab_strand *strand_for_bulk(struct fab_bond *bond, size_t bytes)
{
    for (struct fab_strand *strand = first_strand(bond); strand; strand = next_in_tier(strand))
        if (strand->quiet_bytes > 0)
            return strand;
    return quickest_strand(bond, bytes);
}

bool fab_bond_send_bulk(struct fab_bond *bond, const struct fab_header *header,
                        struct fab_parcel parcel, bool last)
{
    if (!bond->carries_bulk) {
        bond->carries_bulk = true;
        fab_bond_note_change(bond);
    }
    size_t room = parcel.piece_count * sizeof *parcel.pieces;
    struct fab_strand *strand = strand_for_bulk(bond, header->bytes);
    if (!strand || !has_room(bond))
        return false;
    if (is_loaded(strand)) {
        if (!answer_is_due(strand))
            fab_strand_ask(strand);
        return false;
    }
    struct record *record = create_record(bond, room, false);
    if (!record)
        return false;
    if (parcel.target && parcel.target->epoch != strand->remote_epoch)
        parcel.target = NULL;
    record->anchor = true;
    bool urgent = last || strand->quiet_bytes + header->bytes >= QUIET_BYTES ||
                  !has_one_wire(bond, strand->tier);
    if (!launch(strand, record, header, &parcel, urgent))
        return false;

    strand->quiet_bytes = urgent ? 0 : strand->quiet_bytes + header->bytes;
    memcpy(record->room, parcel.pieces, room);
    record->piece_count = parcel.piece_count;
    record->sent_at = urgent ? fab_clock_now() : 0;
    record->bytes_ahead = strand->bytes_in_flight;
    forgive_idle_strands(bond);
    return true;
}

/* The oldest record, if the answer covers it. */
static inline struct record *next_answered(struct fab_strand *strand, uint32_t acknowledged)
{
    return (int32_t)(acknowledged - strand->acknowledged) > 0 &&
                   !fab_list_empty(&strand->unacknowledged)
               ? record_at(strand->unacknowledged.next)
               : NULL;
}

static inline void settle(struct fab_strand *strand, struct record *record)
{
    strand->acknowledged++;
    strand->bytes_in_flight -= record->frame.header.bytes;
    retire(strand->bond, record);
}

__attribute__((noinline)) static void acknowledge_any(struct fab_strand *strand,
                                                      uint32_t acknowledged)
{
    int64_t now = 0;
    for (struct record *record; (record = next_answered(strand, acknowledged));) {
        if (record->sent_at) {
            now = now ? now : fab_clock_now();
            strand->recent_nanoseconds +=
                (float)(now - record->sent_at) - strand->recent_nanoseconds / MEMORY;
            strand->recent_bytes += (float)record->bytes_ahead - strand->recent_bytes / MEMORY;
        }
        lift_anchor(strand->bond, record);
        settle(strand, record);
    }
    count_departed(strand->bond);
}

void fab_strand_acknowledge(struct fab_strand *strand, uint32_t acknowledged)
{
    for (struct record *record; (record = next_answered(strand, acknowledged));) {
        if (!record->common || record->anchor) {
            acknowledge_any(strand, acknowledged);
            return;
        }
        settle(strand, record);
    }
}

void fab_strand_orphan_records(struct fab_strand *strand)
{
    fab_list_each_safe (node, &strand->unacknowledged) {
        struct fab_frame *frame = &record_at(node)->frame;
        if (!(frame->flags & FAB_FRAME_RESENT)) {
            frame->flags |= FAB_FRAME_RESENT | FAB_FRAME_URGENT;
            frame->old_slot = (uint8_t)(strand - strand->bond->strands);
            frame->old_generation = strand->generation;
        }
        record_at(node)->sent_at = 0;
        fab_list_remove(node);
        fab_list_append(&strand->bond->orphans, node);
    }
}

/* Never into a target: if the first try arrived, the receiver may be using that memory by now. */
bool fab_bond_resend(struct fab_bond *bond)
{
    bool moved = false;
    fab_list_each_safe (node, &bond->orphans) {
        struct record *record = record_at(node);
        size_t bytes = record->frame.header.bytes;
        struct iovec copy = {record->snapshot ? record->snapshot : (void *)record->room, bytes};
        struct fab_parcel parcel = {
            .pieces = record->piece_count > 0 ? record->room : &copy,
            .piece_count = record->piece_count > 0 ? record->piece_count : bytes > 0,
        };
        struct fab_strand *strand = quickest_strand(bond, bytes);
        if (!strand || !transmit(strand, &record->frame, &parcel))
            break;
        fab_list_remove(node);
        entrust(strand, record);
        moved = true;
    }
    return moved;
}

void fab_bond_recall(struct fab_bond *bond)
{
    fab_list_each (node, &bond->records) {
        struct record *record = fab_container_of(node, struct record, by_number);
        if (record->piece_count == 0)
            continue;
        record->snapshot = malloc(record->frame.header.bytes);
        if (!record->snapshot) {
            starve(bond);
            return;
        }
        fab_pieces_copy(record->snapshot, record->room, record->piece_count);
        record->piece_count = 0;
    }
}

void fab_bond_free_records(struct fab_bond *bond)
{
    fab_list_each_safe (node, &bond->records) {
        struct record *record = fab_container_of(node, struct record, by_number);
        lift_anchor(bond, record);
        retire(bond, record);
    }
}

void fab_bonds_init(struct fab_bonds *bonds, struct fab_stock *stock)
{
    *bonds = (struct fab_bonds){.stock = stock};
    fab_list_init(&bonds->with_chores);
}

void fab_bonds_destroy(struct fab_bonds *bonds)
{
    for (struct fab_list *spare; (spare = bonds->spare_records);) {
        bonds->spare_records = spare->next;
        free(record_at(spare));
    }
}
