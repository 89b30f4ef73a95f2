#include "tests/unit/unit.h"

#include "base/integer.h"
#include "runtime/link/stock.h"

#include <stdint.h>

/* Several of each length, since malloc() may put any one of them on a line by chance. */
TEST(long_blocks_start_a_cache_line)
{
    struct fab_stock stock = {0};
    for (size_t bytes = 4 * FAB_KIB; bytes <= 512 * FAB_KIB; bytes *= 2) {
        void *blocks[4];
        for (size_t i = 0; i < FAB_LENGTH(blocks); i++) {
            blocks[i] = fab_stock_take(&stock, bytes);
            assert_non_null(blocks[i]);
            assert_int_equal((uintptr_t)blocks[i] % FAB_CACHE_LINE, 0);
        }
        for (size_t i = 0; i < FAB_LENGTH(blocks); i++)
            fab_stock_return(&stock, blocks[i], bytes);
    }
    fab_stock_destroy(&stock);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(long_blocks_start_a_cache_line)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
