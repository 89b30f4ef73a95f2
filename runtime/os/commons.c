#include "runtime/os/commons.h"

#include "base/status.h"
#include "runtime/os/descriptor.h"

#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define STRETCH_BYTES    (UINT64_C(1) << 40)
#define VIEW_BYTES_LEAST (64 * FAB_MIB)

/* Zen's first cache tells lines apart by a hash of bits 12 to 27 of their addresses. If a rank
 * stores by turns to its own lot and to a neighbour's that hashes alike, it takes several times as
 * long, and mappings of round sizes often do. An odd number of MiB apart, they never do. */
#define STAGGER_BYTES FAB_MIB

/* Each lot is a mapping of its own, and a process may have only 65530. */
enum { LOTS_MAX = 4096 };

struct lot {
    char *base;
    size_t bytes, used_bytes; /* in whole pages, and as asked for */
    uint64_t offset;
    bool taken_back;
    struct fab_list node;
};

/* Lots that overlap are equal, so any place in one finds it. */
static int by_address(const void *left, const void *right)
{
    const struct lot *a = left, *b = right;
    if ((uintptr_t)a->base + a->bytes <= (uintptr_t)b->base)
        return -1;
    return (uintptr_t)b->base + b->bytes <= (uintptr_t)a->base;
}

static struct lot *lot_at(const struct fab_commons *commons, const void *address)
{
    struct lot **found = tfind(&(struct lot){.base = (char *)address, .bytes = 1},
                               &commons->lots_by_address, by_address);
    return found ? *found : NULL;
}

static off_t place_in_file(int index, uint64_t offset)
{
    return (off_t)((index + 1) * STRETCH_BYTES + offset);
}

static bool is_unlimited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

/* There shared pages are counted only when they are touched, so a want of them would be a SIGBUS.
 */
static bool overcommit_is_strict(void)
{
    char mode = '0';
    int fd = open("/proc/sys/vm/overcommit_memory", O_RDONLY | O_CLOEXEC);
    bool strict = fd >= 0 && read(fd, &mode, 1) == 1 && mode == '2';
    fab_close(&fd);
    return strict;
}

void fab_commons_open(struct fab_commons *commons, int fd, int index, int ranks)
{
    *commons = (struct fab_commons){fd, index, ranks, .views = NULL};
    fab_list_init(&commons->lots);
    /* Views would use up a limited address space, and a file past its limit raises SIGXFSZ. */
    if (fd >= 0 && ranks > 1 && is_unlimited(RLIMIT_AS) && is_unlimited(RLIMIT_FSIZE) &&
        !overcommit_is_strict())
        commons->views = calloc(ranks, sizeof *commons->views);
    if (!commons->views)
        fab_close(&commons->fd);
}

void fab_commons_close(struct fab_commons *commons)
{
    if (!commons->views)
        return;
    for (int index = 0; index < commons->ranks; index++)
        if (commons->views[index].base)
            munmap(commons->views[index].base, commons->views[index].bytes);
    fab_list_each_safe (node, &commons->lots)
        free(fab_container_of(node, struct lot, node));
    free(commons->views);
    commons->views = NULL;
    fab_close(&commons->fd);
}

/* Gives the lot the first gap that holds it, and returns the node that follows that gap. */
static struct fab_list *find_gap(struct fab_commons *commons, struct lot *lot)
{
    lot->offset = 0;
    fab_list_each (node, &commons->lots) {
        const struct lot *next = fab_container_of(node, struct lot, node);
        if (next->offset - lot->offset >= lot->bytes)
            return node;
        lot->offset = next->offset + next->bytes;
    }
    return lot->bytes <= STRETCH_BYTES - lot->offset ? &commons->lots : NULL;
}

/* The address is `place` plus `staggers` times STAGGER_BYTES, modulo twice that. Short mappings lie
 * anywhere, since each would otherwise need a page table of its own. */
static void *map_staggered(const struct fab_commons *commons, off_t place, size_t bytes,
                           int protection, int staggers)
{
    if (bytes < STAGGER_BYTES)
        return mmap(NULL, bytes, protection, MAP_SHARED, commons->fd, place);
    size_t period = 2 * STAGGER_BYTES;
    char *room = mmap(NULL, bytes + period, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return MAP_FAILED;
    size_t skipped = (place + staggers * STAGGER_BYTES - (uintptr_t)room) % period;
    char *base = room + skipped;
    if (mmap(base, bytes, protection, MAP_SHARED | MAP_FIXED, commons->fd, place) == MAP_FAILED) {
        munmap(room, bytes + period);
        return MAP_FAILED;
    }
    if (skipped > 0)
        munmap(room, skipped);
    munmap(base + bytes, period - skipped);
    return base;
}

/* Unlike ftruncate(), fallocate() never shortens a file that a neighbour has just lengthened. */
static bool map_lot(const struct fab_commons *commons, struct lot *lot)
{
    off_t start = place_in_file(commons->index, lot->offset);
    if (fallocate(commons->fd, 0, start + (off_t)lot->bytes - 1, 1) != 0)
        return false;
    lot->base = map_staggered(commons, start, lot->bytes, PROT_READ | PROT_WRITE, 0);
    return lot->base != MAP_FAILED;
}

static void *add_lot(struct fab_commons *commons, size_t bytes)
{
    struct lot *lot = malloc(sizeof *lot);
    if (!lot)
        return NULL;
    *lot = (struct lot){.bytes = fab_round_up(bytes, getpagesize()), .used_bytes = bytes};
    struct fab_list *next = find_gap(commons, lot);
    if (next && map_lot(commons, lot)) {
        if (tsearch(lot, &commons->lots_by_address, by_address)) {
            fab_list_append(next, &lot->node);
            commons->lot_count++;
            return lot->base;
        }
        munmap(lot->base, lot->bytes);
    }
    free(lot);
    return NULL;
}

/* Private pages come first, since only then does the kernel refuse what it could never provide. */
void *fab_commons_allocate(struct fab_commons *commons, size_t bytes)
{
    void *own = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (own == MAP_FAILED)
        return NULL;
    bool suits = commons->views && bytes >= FAB_LOT_BYTES_LEAST && commons->lot_count < LOTS_MAX;
    void *shared = suits ? add_lot(commons, bytes) : NULL;
    if (!shared)
        return own;
    munmap(own, bytes);
    return shared;
}

void fab_commons_free(struct fab_commons *commons, void *address, size_t bytes)
{
    struct lot *lot = lot_at(commons, address);
    if (lot) {
        /* The next lot in this place must start as zeros, whatever happens. */
        if (fallocate(commons->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                      place_in_file(commons->index, lot->offset), (off_t)lot->bytes) != 0)
            memset(lot->base, 0, lot->bytes);
        tdelete(lot, &commons->lots_by_address, by_address);
        commons->lot_count--;
    }
    if (lot && !lot->taken_back) {
        fab_list_remove(&lot->node);
        free(lot);
    }
    munmap(address, bytes);
}

static const struct lot *find(const struct fab_commons *commons, const void *address, size_t bytes,
                              uint64_t *offset)
{
    const struct lot *lot = lot_at(commons, address);
    size_t skipped = lot ? (size_t)((const char *)address - lot->base) : 0;
    if (!lot || lot->taken_back || bytes > lot->bytes - skipped)
        return NULL;
    *offset = lot->offset + skipped;
    return lot;
}

bool fab_commons_find(const struct fab_commons *commons, const void *address, size_t bytes,
                      uint64_t *offset)
{
    return find(commons, address, bytes, offset);
}

bool fab_commons_find_pages(const struct fab_commons *commons, const void *address, size_t bytes,
                            uint64_t *offset)
{
    const struct lot *lot = find(commons, address, bytes, offset);
    size_t within_page = getpagesize() - 1;
    return lot && !(*offset & within_page) &&
           (!(bytes & within_page) || *offset + bytes >= lot->offset + lot->used_bytes);
}

fab_status fab_commons_take_back(struct fab_commons *commons, void *address, size_t bytes)
{
    struct lot *lot = lot_at(commons, address);
    if (!lot)
        return FAB_OK;
    size_t page = getpagesize(), skipped = (char *)address - lot->base;
    size_t start = skipped - skipped % page, end = fab_round_up(skipped + bytes, page);
    lot->taken_back = true;
    if (mmap(lot->base + start, end - start, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED,
             commons->fd, place_in_file(commons->index, lot->offset + start)) == MAP_FAILED)
        return fab_fail_errno("cannot map %zu bytes", end - start);
    /* A private page follows the file until it is first written. */
    for (volatile char *at = lot->base + start; at < lot->base + end; at += page)
        *at = *at;
    return FAB_OK;
}

fab_status fab_commons_widen_view(struct fab_commons *commons, int index, uint64_t end,
                                  bool writable)
{
    struct fab_view *view = &commons->views[index];
    size_t bytes =
        fab_max(UINT64_C(1) << fab_log2_ceil(end), fab_max(view->bytes, VIEW_BYTES_LEAST));
    writable |= view->writable;
    void *base = map_staggered(commons, place_in_file(index, 0), bytes,
                               PROT_READ | (writable ? PROT_WRITE : 0), 1);
    if (base == MAP_FAILED)
        return fab_fail_errno("cannot map %zu bytes of a neighbour's memory", bytes);
    madvise(base, bytes, MADV_DONTDUMP);
    if (view->base)
        munmap(view->base, view->bytes);
    *view = (struct fab_view){base, bytes, writable};
    return FAB_OK;
}
