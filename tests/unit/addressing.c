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
    struct fab_addresses order = fab_addresses_to_try(&mine, 0, &theirs);
    char text[INET6_ADDRSTRLEN];
    assert_int_equal(order.count, 2);
    assert_string_equal(fab_address_format(&order.list[0].ip, text), "10.0.7.2");
    assert_string_equal(fab_address_format(&order.list[1].ip, text), "10.0.8.2");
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

TEST(ports_pair_by_subnet_and_never_across_link_layers)
{
    struct fab_port_addresses mine = {2, 2, {roce("::ffff:10.0.0.1"), roce("::ffff:10.1.0.1")}};
    struct fab_port_addresses theirs = {2, 1, {infiniband("fe80::2", 2), roce("::ffff:10.0.0.2")}};
    int my_port, their_port;
    assert_true(fab_verbs_pair_ports(&mine, &theirs, 1, &my_port, &their_port));
    assert_int_equal(my_port, 0);
    assert_int_equal(their_port, 1);

    theirs.list[1] = roce("::ffff:10.9.0.2");
    assert_true(fab_verbs_pair_ports(&mine, &theirs, 1, &my_port, &their_port));
    assert_int_equal(my_port, 1);
    assert_int_equal(their_port, 1);

    theirs.count = 1;
    assert_false(fab_verbs_pair_ports(&mine, &theirs, 0, &my_port, &their_port));
}

TEST(ports_on_one_subnet_pair_by_name_where_a_rail_is_missing)
{
    struct fab_port_addresses mine = {.count = 3}, theirs = {.count = 2};
    for (int rail = 0; rail < 3; rail++) {
        mine.list[rail] = infiniband("fe80::1", rail + 1);
        mine.list[rail].name_hash = rail;
    }
    theirs.list[0] = mine.list[0];
    theirs.list[1] = mine.list[2];

    int my_port, their_port;
    assert_true(fab_verbs_pair_ports(&mine, &theirs, 2, &my_port, &their_port));
    assert_true(my_port == 2 && their_port == 1);
    assert_true(fab_verbs_pair_ports(&mine, &theirs, 1, &my_port, &their_port));
    assert_true(my_port == 2 && their_port == 1);
}

TEST(roce_paths_go_by_gid_even_where_a_port_reports_a_lid)
{
    struct fab_port port = {.number = 1, .gid_index = 3, .address = roce("::ffff:10.0.0.1")};
    struct fab_port_address remote = roce("::ffff:10.0.0.2");
    struct ibv_ah_attr path = fab_port_path(&port, &remote, 0xabcdef);
    assert_true(path.is_global);
    assert_int_equal(path.dlid, 0);
    assert_int_equal(path.grh.sgid_index, 3);
    assert_int_equal(path.grh.hop_limit, 255);
    assert_int_equal(path.grh.flow_label, 0xbcdef);
    assert_memory_equal(&path.grh.dgid, &remote.gid.ip, 16);
}

TEST(infiniband_paths_go_by_lid_and_add_a_route_header_when_needed)
{
    struct fab_port port = {.number = 2, .address = infiniband("fe80::1", 4)};
    struct fab_port_address remote = infiniband("fe80::2", 9);
    struct ibv_ah_attr path = fab_port_path(&port, &remote, 1);
    assert_false(path.is_global);
    assert_int_equal(path.dlid, 9);
    assert_int_equal(path.port_num, 2);

    remote.needs_grh = true;
    assert_true(fab_port_path(&port, &remote, 1).is_global);
    remote = infiniband("fec0:0:0:7::2", 9);
    assert_true(fab_port_path(&port, &remote, 1).is_global);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(near_addresses_come_first_and_shared_ones_never),
        cmocka_unit_test(device_lists_allow_and_avoid),
        cmocka_unit_test(ports_pair_by_subnet_and_never_across_link_layers),
        cmocka_unit_test(ports_on_one_subnet_pair_by_name_where_a_rail_is_missing),
        cmocka_unit_test(roce_paths_go_by_gid_even_where_a_port_reports_a_lid),
        cmocka_unit_test(infiniband_paths_go_by_lid_and_add_a_route_header_when_needed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
