/* Memory for long fragments, kept for reuse. free() would hand it back to the kernel, and the next
 * message would then spend longer on page faults than on its copy. */
#ifndef FAB_RUNTIME_LINK_STOCK_H
#define FAB_RUNTIME_LINK_STOCK_H

#include <stddef.h>

enum { FAB_STOCK_SHELVES = 8 };

/* It starts as zeros. */
struct fab_stock {
    struct fab_stocked *shelves[FAB_STOCK_SHELVES]; /* each has blocks twice as long as the last */
    size_t bytes;
};

/* As malloc(), but a block of the stock's own lengths starts a cache line. It may go to free(). */
void *fab_stock_take(struct fab_stock *stock, size_t bytes);

/* `bytes` is what the block was taken for. */
void fab_stock_return(struct fab_stock *stock, void *block, size_t bytes);

void fab_stock_destroy(struct fab_stock *stock);

#endif
