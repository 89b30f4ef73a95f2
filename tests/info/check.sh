#!/bin/bash
# fabinfo check, on rails that are slow enough for a loaded machine to fill.
# shellcheck source=tests/info/common.sh
. "$(dirname "$0")/common.sh"

BLAMED='[.problems[] | "\(.kind) \(.transport) \(.device) \(.hosts | join(","))"]'

# check HOSTS FLAG...
check() {
    run env -C / fabrun --rsh "$LAB/on" --host "$1" fabinfo check "${@:2}"
}

# Only what h2 receives is throttled.
a_slow_link_is_named() {
    "$LAB/on" sw tc qdisc replace dev h2-1 root tbf rate 5mbit burst 16kb latency 20ms
    check h1:2,h2,h3 --json --min-rate 10mbit
    expect_status 1
    expect_json "$BLAMED" '["slow_link tcp eth1 h2"]'
    expect_json '[.rails[] | .device, [.pairs[].result]]' '["eth0",["ok","ok","ok"],"eth1",["slow","ok","slow"]]'
}
test_a_slow_link_is_named() { in_netlab 3 2 40mbit a_slow_link_is_named; }

# The port of h3 drops everything, though the link stays up. That of h1 is down.
broken_links_are_named() {
    "$LAB/on" sw ip link set h3-0 nomaster
    "$LAB/on" sw ip link set h1-0 down
    check h1,h2,h3,h4 --timeout 2 --min-rate 1mbit
    expect_status 1
    expect_match out '^fault: eth0 on h1 is broken over tcp: it is down'
    expect_match out '^fault: eth0 on h3 is broken over tcp'
    expect_match out '^tcp +eth0 +h2 - h4 .* ok$'
    expect_equal "$(grep -c ^fault out) $(grep -c '^  fix: .* h[13]' out)" "2 2"
}
test_broken_links_are_named() { in_netlab 4 1 40mbit broken_links_are_named; }

# With no rate given, a rail is held against the others.
two_hosts_name_the_link_between_them() {
    "$LAB/on" h2 'ip link set eth0 down && ip link set eth0 name ens5 up'
    check h1,h2 --min-rate 1mbit
    expect_status 0
    expect_match out '^tcp +eth0 +h1 - h2 .* ok$'
    expect_match out '^No problems found'
    "$LAB/on" h2 tc qdisc replace dev eth1 root tbf rate 5mbit burst 16kb latency 20ms
    check h1,h2 --json
    expect_json "$BLAMED" '["slow_link tcp eth1 h1,h2"]'
}
test_two_hosts_name_the_link_between_them() { in_netlab 2 2 40mbit two_hosts_name_the_link_between_them; }

roce_1_ports_are_described() {
    succeeds fabinfo --json
    expect_json '.ports[1] | [.name, .link_layer, .state, .mtu, .interface, .gids[1].gid]' \
        '["rxe1:1","Ethernet","ACTIVE",4096,"eth1","::ffff:10.1.0.1"]'
    expect_json '[.verbs_refusal, .ports[0].counters.retransmits.completer_retry_err]' '[null,0]'
}

roce_2_a_broken_rail_is_named() {
    "$LAB/on" h2 tc qdisc add dev eth1 root netem loss 100%
    FABCOLL_TRANSPORT=verbs check h1,h2 --json --timeout 3
    expect_json "$BLAMED" '["broken_link verbs rxe1:1 h1,h2"]'
    expect_json '[.rails[].pairs[].result]' '["ok","broken"]'
}

roce_3_a_port_that_is_down_is_a_fault() {
    ip link set eth1 down
    run fabinfo
    expect_status 1
    expect_match out '^fault: rxe1:1 is down'
    expect_match out '^  fix: .*ip link set eth1 up'
}

rocelab_tests 2 2 roce_ "$@"
run_tests "$@"
