#include "tests/unit/unit.h"

#include "runtime/net/flow.h"
#include "runtime/net/net.h"

static bool out_of_memory;
static char landed[8];

__typeof__(fab_stock_take) __wrap_fab_stock_take, __real_fab_stock_take;

void *__wrap_fab_stock_take(struct fab_stock *stock, size_t bytes)
{
    return out_of_memory ? NULL : __real_fab_stock_take(stock, bytes);
}

static void land(struct fab_inflow *in, size_t offset, const char *data, size_t bytes)
{
    (void)in;
    memcpy(landed + offset, data, bytes);
}

static void deliver(struct fab_peer *peer, const char *letter)
{
    fab_flow_deliver(peer, &(struct fab_header){.bytes = 1, .type = FAB_FRAGMENT_DATA}, letter);
}

/* Four fragments of one stream, of which three come before their receive. */
static const char *receive(bool second_is_dropped)
{
    struct fab_net net = {.eager_max = FAB_KIB};
    struct fab_peer peer = {.net = &net};
    struct fab_inflow in = {.flow = {.peer = &peer, .bytes_left = 4}, .land = land};
    fab_list_init(&peer.early);
    fab_list_init(&peer.inflows);
    memset(landed, 0, sizeof landed);

    deliver(&peer, "a");
    out_of_memory = second_is_dropped;
    deliver(&peer, "b");
    out_of_memory = false;
    deliver(&peer, "c");
    fab_inflow_post(&in, NULL);
    deliver(&peer, "d");
    return landed;
}

TEST(early_fragments_land_in_order)
{
    assert_string_equal(receive(false), "abcd");
}

TEST(nothing_takes_the_place_of_a_dropped_fragment)
{
    assert_string_equal(receive(true), "a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(early_fragments_land_in_order),
        cmocka_unit_test(nothing_takes_the_place_of_a_dropped_fragment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
