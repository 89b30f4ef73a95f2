/* The choice of addresses and paths, InfiniBand's included, which no lab can run. */
#include "runtime/link/verbs/port.h"
#include "runtime/os/interfaces.h"
#include "tests/unit/unit.h"

#include <arpa/inet.h>

static struct fab_address address(const char *text, int prefix)
{
    struct fab_address parsed = {.prefix = prefix};
    assert_int_equal(inet_pton(AF_INET6, text, &parsed.ip), 1);
    return parsed;
}

static struct fab_port_address roce(const char *gid)
{
    return (struct fab_port_address){address(gid, 120), .lid = 1, .ethernet = true,
                                     .needs_grh = true};
}

static struct fab_port_address infiniband(const char *gid, int lid)
{
    return (struct fab_port_address){address(gid, 64), .lid = lid};
}

TEST(near_addresses_come_first_and_shared_ones_never)
{
    struct fab_addresses mine = {
        2, {address("::ffff:172.17.0.1", 112), address("::ffff:10.0.4.1", 118)}};
    struct fab_addresses theirs = {3,
                                   {address("::ffff:172.17.0.1", 112),
                                    address("::ffff:10.0.8.2", 118),
                                    address("::ffff:10.0.7.2", 118)}};
    assert_int_equal(fab_addresses_pair_merit(&mine, 0, &theirs, 0), 0);
    assert_int_equal(fab_addresses_pair_merit(&mine, 1, &theirs, 0), 0);
    assert_true(fab_addresses_pair_merit(&mine, 1, &theirs, 1) > 0);
    assert_true(fab_addresses_pair_merit(&mine, 1, &theirs, 2) >
                fab_addresses_pair_merit(&mine, 1, &theirs, 1));
}

TEST(device_lists_allow_and_avoid)
{
    assert_true(fab_devices_allow("", "eth0", 0));
    assert_true(fab_devices_allow("mlx5_0:2, eth0", "mlx5_0", 2));
    assert_false(fab_devices_allow("mlx5_0:2, eth0", "mlx5_0", 1));
    assert_false(fab_devices_allow("mlx5_1", "mlx5_10", 1));
    assert_false(fab_devices_allow("^docker0,virbr0", "virbr0", 0));
    assert_true(fab_devices_allow("^docker0", "eth0", 0));
}

static int merit(struct fab_port_address a, struct fab_port_address b)
{
    assert_int_equal(fab_verbs_pair_merit(&a, &b), fab_verbs_pair_merit(&b, &a));
    return fab_verbs_pair_merit(&a, &b);
}

static const struct fab_settings *defaults(void)
{
    static struct fab_settings settings;
    assert_int_equal(fab_settings_load(&settings), FAB_OK);
    return &settings;
}

TEST(ports_pair_by_subnet_and_never_across_link_layers)
{
    struct fab_port_address mine = roce("::ffff:10.0.0.1"), near = roce("::ffff:10.0.0.2"),
                            routed = roce("::ffff:10.9.0.2");
    near.name_hash = 1;
    assert_true(merit(mine, near) > merit(mine, routed));
    assert_true(merit(mine, routed) > 0);
    assert_int_equal(merit(mine, infiniband("fe80::2", 2)), 0);
    assert_int_equal(merit(mine, roce("fe80::2")), 0);

    routed.gid.prefix = 104;
    assert_true(merit(mine, near) > merit(mine, routed));
}

TEST(ports_on_one_subnet_pair_by_name_within_their_partition)
{
    struct fab_port_address mine = infiniband("fe80::1", 1), alike = infiniband("fe80::2", 2),
                            other = alike;
    other.name_hash = 1;
    assert_true(merit(mine, alike) > merit(mine, other));

    other.partition = 5;
    assert_int_equal(merit(mine, other), 0);
    alike.limited_member = true;
    assert_true(merit(mine, alike) > 0);
    assert_int_equal(merit(alike, alike), 0);
}

TEST(copies_of_a_path_have_distinct_udp_ports_whatever_they_draw)
{
    for (uint32_t draw = 0; draw < 1 << 12; draw++) {
        for (int copy = 0; copy < FAB_QUEUE_PAIRS_MAX; copy++) {
            uint32_t label = fab_flow_label(draw * 4099, copy);
            assert_in_range(label, 1, IB_GRH_FLOWLABEL_MASK);
            assert_int_equal(ibv_flow_label_to_udp_sport(label) % FAB_QUEUE_PAIRS_MAX, copy);
        }
    }
}

TEST(roce_paths_go_by_gid_even_where_a_port_reports_a_lid)
{
    struct fab_port port = {
        .settings = defaults(), .number = 1, .gid_index = 3, .address = roce("::ffff:10.0.0.1")};
    struct fab_port_address remote = roce("::ffff:10.0.0.2");
    struct ibv_ah_attr path = fab_port_route(&port, &remote, 0xbcdef);
    assert_true(path.is_global);
    assert_int_equal(path.dlid, 0);
    assert_int_equal(path.grh.sgid_index, 3);
    assert_int_equal(path.grh.hop_limit, 255);
    assert_int_equal(path.grh.traffic_class, 106);
    assert_int_equal(path.grh.flow_label, 0xbcdef);
    assert_memory_equal(&path.grh.dgid, &remote.gid.ip, 16);
}

TEST(infiniband_paths_go_by_lid_and_add_a_route_header_when_needed)
{
    struct fab_port port = {
        .settings = defaults(), .number = 2, .address = infiniband("fe80::1", 4)};
    struct fab_port_address remote = infiniband("fe80::2", 9);
    struct ibv_ah_attr path = fab_port_route(&port, &remote, 1);
    assert_false(path.is_global);
    assert_int_equal(path.dlid, 9);
    assert_int_equal(path.port_num, 2);

    remote.needs_grh = true;
    assert_true(fab_port_route(&port, &remote, 1).is_global);
    remote = infiniband("fec0:0:0:7::2", 9);
    assert_true(fab_port_route(&port, &remote, 1).is_global);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(near_addresses_come_first_and_shared_ones_never),
        cmocka_unit_test(device_lists_allow_and_avoid),
        cmocka_unit_test(ports_pair_by_subnet_and_never_across_link_layers),
        cmocka_unit_test(ports_on_one_subnet_pair_by_name_within_their_partition),
        cmocka_unit_test(copies_of_a_path_have_distinct_udp_ports_whatever_they_draw),
        cmocka_unit_test(roce_paths_go_by_gid_even_where_a_port_reports_a_lid),
        cmocka_unit_test(infiniband_paths_go_by_lid_and_add_a_route_header_when_needed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
