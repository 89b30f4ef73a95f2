/* Seats: the order of hosts, on fabrics where the best order is known. */
#include "tests/unit/unit.h"

#include "base/integer.h"
#include "topo/fabric/fabric.h"

enum { HOSTS_MAX = 96, RAILS_MAX = 4, SEEDS = 150 };

static struct fab_fabric *fabric_of(const char *text)
{
    struct temporary_file file = write_temporary(text, strlen(text));
    struct fab_fabric *fabric;
    fab_status status = fab_fabric_read(file.path, &fabric);
    unlink(file.path);
    assert_int_equal(status, FAB_OK);
    return fabric;
}

TEST(names_match_loosely_and_strangers_sit_last)
{
    struct fab_fabric *fabric = fabric_of("SwitchName=a Nodes=n1.ib,N2,10.0.0.1,twin.east\n"
                                          "SwitchName=b Nodes=n3,10.0.0.2,twin.west\n"
                                          "SwitchName=top Switches=a,b\n");
    const char *names[] = {"N1",
                           "n2.example.org",
                           "10.0.0.1",
                           "twin.east",
                           "n1.example.org",
                           "n3",
                           "10.0.0.2",
                           "TWIN.west",
                           "twin",
                           "n33",
                           "10",
                           "n33"};
    struct fab_seat seats[FAB_LENGTH(names)];
    int unknown;
    assert_int_equal(fab_fabric_seat_hosts(fabric, names, FAB_LENGTH(names), seats, &unknown), 0);
    assert_int_equal(unknown, 4);
    for (size_t i = 0; i < FAB_LENGTH(names); i++) {
        assert_int_equal(seats[i].leaf, i < 5 ? 0 : i < 8 ? 1 : 2);
        assert_int_equal(seats[i].pod, i >= 8);
    }
    fab_fabric_free(fabric);
}

TEST(pods_stay_together_in_a_tree_of_uneven_depth)
{
    struct fab_fabric *fabric = fabric_of("SwitchName=a1 Nodes=a1\nSwitchName=b1 Nodes=b1\n"
                                          "SwitchName=c Nodes=c\nSwitchName=a2 Nodes=a2\n"
                                          "SwitchName=b2 Nodes=b2\nSwitchName=top Switches=A,B,c\n"
                                          "SwitchName=A Switches=a[1-2]\n"
                                          "SwitchName=B Switches=b[1-2]\n");
    const char *names[] = {"a1", "a2", "b1", "b2", "c"};
    struct fab_seat seats[FAB_LENGTH(names)];
    int unknown;
    assert_int_equal(fab_fabric_seat_hosts(fabric, names, FAB_LENGTH(names), seats, &unknown), 0);
    assert_int_equal(seats[0].pod, seats[1].pod);
    assert_int_equal(seats[2].pod, seats[3].pod);
    assert_int_equal(1 << seats[0].pod | 1 << seats[2].pod | 1 << seats[4].pod, 7);
    assert_int_equal(abs((int)seats[0].leaf - (int)seats[1].leaf), 1);
    assert_int_equal(abs((int)seats[2].leaf - (int)seats[3].leaf), 1);
    fab_fabric_free(fabric);
}

/* Hosts round a circle, which each rail cuts into leaves. The fabric sees them under other numbers.
 */
struct circle {
    uint64_t random;
    int hosts, rails;
    int leaf[HOSTS_MAX][RAILS_MAX]; /* -1 where the host lacks the rail */
    char names[HOSTS_MAX][16];
};

static int draw(struct circle *circle, int below)
{
    circle->random = fab_hash(circle->random, 1);
    return (int)(circle->random % below);
}

static void draw_order(struct circle *circle, int *order, int count)
{
    for (int i = 0; i < count; i++) {
        int other = draw(circle, i + 1);
        order[i] = other < i ? order[other] : i;
        order[other] = i;
    }
}

/* Only a host at the end of a leaf loses a rail, so that the circle remains a perfect order. */
static void cut_into_leaves(struct circle *circle, int rail, bool staggered)
{
    int numbers[HOSTS_MAX], width = staggered ? 5 + draw(circle, 8) : 4 << draw(circle, 2);
    int offset = staggered ? draw(circle, circle->hosts) : 0;
    draw_order(circle, numbers, HOSTS_MAX);
    for (int i = 0; i < circle->hosts; i++) {
        bool lost = i % width == 0 && rail > 0 && draw(circle, 5) == 0;
        circle->leaf[(i + offset) % circle->hosts][rail] =
            lost ? -1 : numbers[i / width] * circle->rails + rail;
    }
}

static struct fab_fabric *wire(struct circle *circle)
{
    struct fab_fabric *fabric = calloc(1, sizeof *fabric);
    int numbers[HOSTS_MAX], spine = HOSTS_MAX * circle->rails;
    draw_order(circle, numbers, circle->hosts);
    for (int i = 0; i <= spine; i++)
        assert_int_equal(fab_fabric_add_switch(fabric, "switch", NULL), FAB_OK);
    for (int i = 0; i < spine; i++)
        assert_int_equal(
            fab_fabric_add_cable(fabric, (struct fab_fabric_cable){.ends = {spine, i}}), FAB_OK);
    for (int host = 0; host < circle->hosts; host++) {
        snprintf(circle->names[host], sizeof circle->names[host], "n%d", numbers[host]);
        for (int rail = 0; rail < circle->rails; rail++) {
            struct fab_fabric_port port = {.named = true, .leaf = circle->leaf[host][rail]};
            snprintf(port.device, sizeof port.device, "mlx5_%d", rail);
            if (port.leaf >= 0)
                assert_int_equal(fab_fabric_add_port(fabric, circle->names[host], port), FAB_OK);
        }
    }
    assert_int_equal(fab_fabric_finish(fabric), FAB_OK);
    return fabric;
}

static bool enters_each_leaf_once(const struct circle *circle, const int *order)
{
    int entries[HOSTS_MAX * RAILS_MAX] = {0};
    for (int rail = 0; rail < circle->rails; rail++) {
        for (int i = 0; i < circle->hosts; i++) {
            int leaf = circle->leaf[order[i]][rail];
            int before = circle->leaf[order[fab_wrap(i - 1, circle->hosts)]][rail];
            if (leaf >= 0 && leaf != before && ++entries[leaf] > 1)
                return false;
        }
    }
    return true;
}

static void check_circles(bool staggered)
{
    int failures = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        struct circle circle = {.random = seed};
        circle.hosts = 16 + draw(&circle, HOSTS_MAX - 15);
        circle.rails = 1 + draw(&circle, RAILS_MAX);
        for (int rail = 0; rail < circle.rails; rail++)
            cut_into_leaves(&circle, rail, staggered);
        struct fab_fabric *fabric = wire(&circle);

        const char *names[HOSTS_MAX];
        uint64_t keys[HOSTS_MAX];
        struct fab_seat seats[HOSTS_MAX];
        int listed[HOSTS_MAX], order[HOSTS_MAX], unknown;
        draw_order(&circle, listed, circle.hosts);
        for (int rank = 0; rank < circle.hosts; rank++) {
            keys[rank] = listed[rank];
            names[rank] = circle.names[listed[rank]];
        }
        struct fab_layout layout;
        assert_int_equal(fab_fabric_seat_hosts(fabric, names, circle.hosts, seats, &unknown), 0);
        assert_int_equal(fab_layout_init(&layout, circle.hosts, keys, seats), FAB_OK);
        for (int i = 0; i < circle.hosts; i++)
            order[i] = listed[layout.order[i]];
        if (!enters_each_leaf_once(&circle, order)) {
            print_error("with seed %d, a ring enters a leaf twice\n", seed);
            failures++;
        }
        fab_layout_destroy(&layout);
        fab_fabric_free(fabric);
    }
    assert_int_equal(failures, 0);
}

TEST(rings_enter_each_leaf_once_where_leaves_nest)
{
    check_circles(false);
}

TEST(rings_enter_each_leaf_once_where_leaves_are_staggered)
{
    check_circles(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_match_loosely_and_strangers_sit_last),
        cmocka_unit_test(pods_stay_together_in_a_tree_of_uneven_depth),
        cmocka_unit_test(rings_enter_each_leaf_once_where_leaves_nest),
        cmocka_unit_test(rings_enter_each_leaf_once_where_leaves_are_staggered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
