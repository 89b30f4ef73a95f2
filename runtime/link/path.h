/* A path is one way to another host: a TCP connection or a queue pair. It carries frames in order
 * until it fails, and may then have lost any number of the last. A bond makes a link of paths. */
#ifndef FAB_RUNTIME_LINK_PATH_H
#define FAB_RUNTIME_LINK_PATH_H

#include "runtime/link/link.h"

/* A fragment's header as it crosses the network. Its `bytes` of payload follow, unless the frame
 * is marked as written. */
struct fab_frame {
    uint32_t path_word;    /* each path's own */
    uint32_t number;       /* among the bond's fragments */
    uint32_t acknowledged; /* how many fragments its sender has had on this path */
    uint8_t flags;
    /* The path that first took a fragment that is sent again, or whose answer is relayed. */
    uint8_t old_slot;
    uint16_t old_generation;
    struct fab_header header;
};

_Static_assert(sizeof(struct fab_frame) == 64, "wire formats have no padding");

enum fab_frame_flags {
    FAB_FRAME_WRITTEN = 1 << 0,  /* set by the path: the payload went straight to the target */
    FAB_FRAME_NUMBERED = 1 << 1, /* it holds a fragment, and is not only the bond's own talk */
    FAB_FRAME_URGENT = 1 << 2,   /* it wants an answer at once */
    FAB_FRAME_RESENT = 1 << 3,
    FAB_FRAME_FAREWELL = 1 << 4,
    FAB_FRAME_RELAYS = 1 << 5, /* `header.offset` is the `acknowledged` of the old path */
};

struct fab_parcel {
    const struct fab_frame *frame;
    const struct iovec *pieces;
    int piece_count;
    /* If not NULL, there is one piece and it lies in this region. It stays as it is until the peer
     * has the frame or the path is closed, so a device may read it in place. */
    struct fab_region *region;
    /* If not NULL, the payload may be written `header.offset` bytes into this. */
    const struct fab_target *target;
};

/* A path's owner. Its functions may send on any path, but close none. */
struct fab_path_sink {
    /* `payload` is aligned as a fragment's, or NULL for a written frame. */
    void (*arrive)(struct fab_path_sink *sink, const struct fab_frame *frame, const void *payload);
    /* Called once; nothing arrives afterwards. The thread's last error says why. */
    void (*fail)(struct fab_path_sink *sink);
};

struct fab_path {
    /* Takes the whole frame, or if it is full or has failed takes none. Once it is no longer full,
     * its hub has something to poll. */
    bool (*send)(struct fab_path *path, const struct fab_parcel *parcel);
    /* Never blocks. Afterwards the path reads and writes no region and calls its sink no more. */
    void (*close)(struct fab_path *path);

    struct fab_path_sink *sink;
    unsigned transport; /* FAB_TRANSPORT_* */
    bool proven;        /* a packet of full size has got through */
    bool holds_back;    /* the last frame is not all out, and needs its hub polled */

    /* As `send`, with no copy, for a frame that has its payload behind it and with that is at most
     * `inline_max` bytes. It may change the frame's `path_word`. */
    bool (*send_inline)(struct fab_path *path, struct fab_frame *frame);
    uint32_t inline_max; /* 0 if it has no such way */

    /* If not NULL, takes in what has arrived on this path alone. Returns whether anything had. */
    bool (*listen)(struct fab_path *path);
};

#endif
