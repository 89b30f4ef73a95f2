#!/bin/bash
# Links between hosts whose networks are set up oddly.
# shellcheck disable=SC2016 # for the hosts' shells to expand
# shellcheck source=tests/links/common.sh
. "$(dirname "$0")/common.sh"

export FABCOLL_TRANSPORT=shm,tcp

# The ranks meet in both ways, as each way finds the first address differently.
# two_hosts_sum MASTER_ADDR
two_hosts_sum() {
    launch --host h1:2,h2:2 "$sum"
    expect_quiet_success
    expect_ranks 4 "over shm tcp"

    : >out
    by_hand 2
    start 0 "$sum"
    MASTER_ADDR=$1 start 1 "$LAB/on" h2 "${sum@Q}"
    finish 0 0 1
    expect_ranks 2 "over tcp"
}

every_collective() { sweeps tcp 3M --host h1,h2,h3; }
test_every_collective_on_tcp() { in_netlab 3 1 none every_collective; }

no_device() {
    unset FABCOLL_TRANSPORT
    launch --host h1:2,h2:2 -x FABCOLL_DEVICES=eth0 fabbench allreduce -m 1M -i 1 --check
    expect_status 0
    expect_equal "$(wc -l <err)" 1
    expect_match err 'warning: 4 of 4 ranks fall back to TCP: h1 cannot use verbs because '
    FABCOLL_TRANSPORT=shm launch --host h1,h2 "$sum"
    expect_status 1
    expect_match err 'FABCOLL_TRANSPORT allows neither verbs nor tcp'
}
test_hosts_without_a_device_warn_once() { in_netlab 2 1 none no_device; }

small_dev_shm() {
    mount -o remount,size=64k /dev/shm
    sweeps shm 3M -np 8
    expect_equal "$(ls -A /dev/shm)" ""
}
test_a_small_dev_shm() { in_netlab 1 0 none small_dev_shm; }

bad_names() {
    printf '127.0.1.1 h1\n10.77.0.9 h2\n' >"$LAB/hosts"
    two_hosts_sum 10.0.0.1
    on_each h1 h2 -- 'echo localhost >/proc/sys/kernel/hostname'
    two_hosts_sum 10.0.0.1
}
test_names_that_resolve_badly_or_are_the_same() { in_netlab 2 1 none bad_names; }

# add_bridge NAME ADDRESS: on both hosts, with a container on it so that it is running.
add_bridge() {
    on_each h1 h2 -- "ip link add $1 up type bridge
        ip link add $1-in up master $1 type veth peer name $1-out
        ip link set $1-out up
        ip address add $2 dev $1"
}

# Leaves the hosts in different subnets, so that only the bridges look near.
route_between_hosts() {
    on_each h1 h2 -- 'ip address flush dev ctl; ip address flush dev eth0
        ip address add 10.0.$h.1/24 dev eth0
        ip route add 10.0.$((3 - h)).0/24 dev eth0'
}

same_bridge_address() {
    route_between_hosts
    add_bridge docker0 172.17.0.1/16
    add_bridge own0 192.168.122.1/24
    two_hosts_sum 10.0.1.1
}
test_bridges_with_the_same_address_on_every_host() { in_netlab 2 1 none same_bridge_address; }

same_bridge_subnet() {
    route_between_hosts
    add_bridge own0 '172.18.0.$h/16'
    launch --host h1,h2 "$sum"
    expect_quiet_success
}
test_bridges_that_only_look_connected() { in_netlab 2 1 none same_bridge_subnet; }

ipv6_only() {
    on_each h1 h2 -- 'ip -4 address flush dev eth0; ip -4 address flush dev ctl
        ip address add fd00::$h/64 dev eth0 nodad'
    two_hosts_sum fd00::1
}

test_ipv6_only() {
    [ -e /proc/net/if_inet6 ] || skip "this machine has no IPv6"
    in_netlab 2 1 none ipv6_only
}

no_route() {
    route_between_hosts
    on_each h1 h2 -- 'ip route delete 10.0.$((3 - h)).0/24'
    launch --host h1,h2 "$sum"
    expect_status 1
    expect_match err 'rank . on h.*cannot be reached at 10\.0\.[12]\.1 .*Network is unreachable'
}
test_a_host_out_of_reach_is_named() { in_netlab 2 1 none no_route; }

run_tests "$@"
