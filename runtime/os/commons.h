/* The commons: memory that a rank allocates where the other ranks of its host can reach it.
 *
 * It is one sparse file, with a stretch for each rank. A rank cuts lots from its own stretch
 * without asking anyone, and names a place by its offset there. Neighbours map a stretch as far as
 * they have been pointed into it. An offset never goes stale, so there is no cache to invalidate.
 */
#ifndef FAB_RUNTIME_OS_COMMONS_H
#define FAB_RUNTIME_OS_COMMONS_H

#include "base/integer.h"
#include "base/list.h"
#include "fabcoll.h"

/* Less would not be lent. */
#define FAB_LOT_BYTES_LEAST (4 * FAB_KIB)

struct fab_view {
    char *base;
    size_t bytes;
    bool writable;
};

struct fab_commons {
    int fd;
    int index, ranks;       /* on the host */
    struct fab_view *views; /* by index; NULL while there are no commons */
    struct fab_list lots;   /* in order of offset */
    void *lots_by_address;  /* a tree of <search.h> */
    int lot_count;
};

/* Takes over `fd`, a memfd that all these ranks have, and leaves its first bytes alone. Without it,
 * or if a limit is in the way, there are no commons and all memory stays private. */
void fab_commons_open(struct fab_commons *commons, int fd, int index, int ranks);
void fab_commons_close(struct fab_commons *commons);

/* Zeroed pages, which are private if they cannot be in the commons. NULL if there are none. */
void *fab_commons_allocate(struct fab_commons *commons, size_t bytes);
void fab_commons_free(struct fab_commons *commons, void *address, size_t bytes);

/* Whether all of these bytes lie in one lot, and then at what offset. */
bool fab_commons_find(const struct fab_commons *commons, const void *address, size_t bytes,
                      uint64_t *offset);

/* The same, if no page of theirs holds any other bytes of the lot. Only such can be taken back. */
bool fab_commons_find_pages(const struct fab_commons *commons, const void *address, size_t bytes,
                            uint64_t *offset);

/* Puts private pages with the same contents in the place of those that hold these bytes, so that a
 * neighbour's writes no longer show. The lot is then found no more, and its offsets are never used
 * again. A device that has pinned the old pages keeps them. */
fab_status fab_commons_take_back(struct fab_commons *commons, void *address, size_t bytes);

fab_status fab_commons_widen_view(struct fab_commons *commons, int index, uint64_t end,
                                  bool writable);

/* Maps a neighbour's stretch up to offset `end`, which may move its view. */
static inline fab_status fab_commons_view(struct fab_commons *commons, int index, uint64_t end,
                                          bool writable)
{
    const struct fab_view *view = &commons->views[index];
    return end <= view->bytes && (view->writable || !writable)
               ? FAB_OK
               : fab_commons_widen_view(commons, index, end, writable);
}

#endif
