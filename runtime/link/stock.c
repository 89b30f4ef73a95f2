#include "runtime/link/stock.h"

#include "base/integer.h"

#include <stdlib.h>

/* A block holds a power of two and a header. Those for less than half of the shortest are left to
 * malloc(), which has caches for them. */
#define SHORTEST    (4 * FAB_KIB)
#define HEADER_ROOM 256
#define STOCK_MAX   (4 * FAB_MIB)

struct fab_stocked {
    struct fab_stocked *next;
};

static size_t block_bytes(int shelf)
{
    return (SHORTEST << shelf) + HEADER_ROOM;
}

static bool is_stocked(size_t bytes)
{
    return bytes >= SHORTEST / 2 && bytes <= block_bytes(FAB_STOCK_SHELVES - 1);
}

static int shelf_for(size_t bytes)
{
    return fab_log2_ceil(fab_divide_up(bytes - HEADER_ROOM, SHORTEST));
}

/* malloc() starts a long block 16 bytes into a page, and the kernel copies a socket's data from the
 * start of one. On AMD Zen 3, a copy to just past its source's place in a page is 20 times slower.
 */
void *fab_stock_take(struct fab_stock *stock, size_t bytes)
{
    if (!is_stocked(bytes))
        return malloc(bytes);
    int shelf = shelf_for(bytes);
    struct fab_stocked *block = stock->shelves[shelf];
    if (!block)
        return aligned_alloc(FAB_CACHE_LINE, block_bytes(shelf));
    stock->shelves[shelf] = block->next;
    stock->bytes -= block_bytes(shelf);
    return block;
}

void fab_stock_return(struct fab_stock *stock, void *block, size_t bytes)
{
    int shelf = is_stocked(bytes) ? shelf_for(bytes) : -1;
    /* Blocks of one length must not keep out all others. */
    if (shelf < 0 || (stock->bytes >= STOCK_MAX && stock->shelves[shelf])) {
        free(block);
        return;
    }
    struct fab_stocked *stocked = block;
    stocked->next = stock->shelves[shelf];
    stock->shelves[shelf] = stocked;
    stock->bytes += block_bytes(shelf);
}

void fab_stock_destroy(struct fab_stock *stock)
{
    for (int shelf = 0; shelf < FAB_STOCK_SHELVES; shelf++) {
        for (struct fab_stocked *block; (block = stock->shelves[shelf]);) {
            stock->shelves[shelf] = block->next;
            free(block);
        }
    }
    stock->bytes = 0;
}
