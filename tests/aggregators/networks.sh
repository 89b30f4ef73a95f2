#!/bin/bash
# Aggregators in netlab. TRIALS sets how often one is killed at a random moment, and SEED where.
# shellcheck source=tests/aggregators/common.sh
. "$(dirname "$0")/common.sh"

trials=${TRIALS:-10}

# sent_by HOST RAIL
sent_by() {
    "$LAB/on" "$1" cat "/sys/class/net/eth$2/statistics/tx_bytes"
}

# bytes_for COMMAND FABBENCH-FLAG...: sets $bytes to what two more calls of 4 MiB add to the
# command's figure, in percent of 4 MiB a call. $placement has fabrun's flags.
bytes_for() {
    local figures=() calls
    for calls in 0 1 2; do
        # Each timed call runs twice, for the mean and for the percentiles.
        ((calls == 0)) || launch "${placement[@]}" fabbench allreduce -m 4M:4M -i "$calls" "${@:2}"
        ((calls == 0)) || expect_quiet_success
        figures+=("$($1)")
    done
    bytes=$(((figures[2] - 2 * figures[1] + figures[0]) * 100 / (2 << 22)))
}

expect_bytes_between() {
    ((bytes >= $1 && bytes <= $2)) || fail "$bytes% of the vector, expected $1 to $2"
}

each_host_sends_once() {
    placement=(--host 'h[1-4]:2' --aggregators sw)
    bytes_for "sent_by h2 0"
    expect_match out ' innetwork +shm.tcp$'
    expect_bytes_between 98 110
    bytes_for "sent_by h2 0" --algo hierarchical
    expect_bytes_between 148 165

    # A host like any other would be the bottleneck.
    launch --host 'h[1-4]' --aggregators h5 fabbench allreduce -m 4M:4M -i 1
    expect_quiet_success
    expect_no_match out innetwork

    exact all 84 600K --host 'h[1-3]:2' --aggregators sw
    # Three ranks are no subtree of the rank tree.
    exact none 70 300K --host h1:3,h2:1,h3:2 --map-by node --aggregators h1
}

test_each_host_sends_once() {
    in_netlab 5 1 none each_host_sends_once
}

each_rail_has_a_tree() {
    local rail
    placement=(--host 'h[1-3]' --aggregators sw)
    for rail in 0 1; do
        bytes_for "sent_by h2 $rail" --algo innetwork
        expect_bytes_between 48 56
    done
    placement=(--host 'h[1-3]')
    start_fabagg sw --devices br0
    start_fabagg sw --devices br1
    bytes_for "sent_by h2 1" --algo innetwork
    expect_bytes_between 48 56
}

test_each_rail_has_a_tree() {
    in_netlab 3 2 none each_rail_has_a_tree
}

from_first_leaf() {
    "$LAB/spine" | awk 'NR == 1 { print $3 }'
}

# Each leaf has four hosts for ranks, and one for its aggregator.
leaves_and_a_spine() {
    local hosts=(--host 'h[1-4],h[6-9]' --topology "$LAB/topology.conf")
    placement=("${hosts[@]}" --aggregators 'h5,h10,sw')
    bytes_for from_first_leaf --algo innetwork
    expect_bytes_between 98 110
    placement=("${hosts[@]}" --aggregators sw)
    bytes_for from_first_leaf --algo innetwork
    expect_bytes_between 395 440

    exact all 84 600K "${hosts[@]}" --aggregators h5,h10,sw
    # With no spine each leaf's is a root, with its own hosts and the other leaf as children.
    exact none 70 600K --host 'h[1-3],h[6-7]' --topology "$LAB/topology.conf" --aggregators h5,h10

    # Standing ones are then each other's guests, and must still let the job go.
    start_fabagg h5
    start_fabagg h10
    placement=(--host 'h[1-3],h[6-7]' --topology "$LAB/topology.conf")
    bytes_for from_first_leaf --algo innetwork
    await status_is '.jobs == []'
}

test_leaves_and_a_spine() {
    NETLAB_LEAVES=2 in_netlab 10 1 none leaves_and_a_spine
}

finished_ranks_help_the_last() {
    start_fabagg sw
    fabrun --host 'h[1-4]' --rsh "$LAB/on" -x FABCOLL_ALGO=innetwork -x FABCOLL_TIMEOUT=20 \
        "$programs/stranded" >out 2>err &
    await test -e ready.0 -a -e ready.1 -a -e ready.2 -a -e ready.3
    "$LAB/on" sw 'ip route add blackhole 10.0.0.4 && ip route add blackhole 10.99.0.4'
    touch go
    await test -e finished.0 -a -e finished.1 -a -e finished.2
    [ ! -e finished.3 ] || fail "the last rank was not cut off"
    kill -KILL "$fabagg"
    "$LAB/on" sw 'ip route del blackhole 10.0.0.4 && ip route del blackhole 10.99.0.4'
    await test -e finished.3
    touch leave
    wait $! || fail "$(<err)"
}

test_finished_ranks_help_the_last() {
    in_netlab 4 1 none finished_ranks_help_the_last
}

# One aggregator, two that share the load, and a tree that loses its spine or a leaf.
kill_aggregators() {
    local trial host pids pid flags
    local -a layouts=(sw sw 'sw sw' 'h3 h6 sw' 'sw h6 h3')
    for ((trial = 0; trial < trials; trial++)); do
        unset FABCOLL_AGGREGATORS
        pids=()
        for host in ${layouts[trial % 5]}; do
            start_fabagg "$host"
            pids+=("$fabagg")
        done
        flags=(--host 'h[1-2],h[4-5]' --topology "$LAB/topology.conf")
        ((trial % 2 == 0)) || flags[1]=h1:2,h2:2,h4:3,h5:2
        echo "trial $trial"
        start_storm trial "$seed$trial" 3000000 "${flags[@]}"
        kill_at_random "$seed$trial" "$fabagg" "$job"
        unset 'pids[-1]'
        for pid in "${pids[@]}"; do fabagg=$pid stop_fabagg; done
    done
}

test_killing_aggregators_at_random() {
    NETLAB_SECONDS=$((60 + 30 * trials)) NETLAB_LEAVES=2 in_netlab 6 1 1gbit kill_aggregators
}

run_tests "$@"
