#!/bin/bash
# Where real jobs send their bytes: over which rails, and how many over the spine.
# shellcheck source=tests/links/common.sh
. "$(dirname "$0")/../links/common.sh"

# Two hosts on each of four leaves, listed so that no neighbours share one.
shuffled=h5,h2,h8,h3,h1,h6,h4,h7

# Prints the bytes that hosts have sent, then those that each leaf has sent up.
counters() {
    echo "$(sent eth0) $("$LAB/spine" | cut -d ' ' -f 3 | xargs)"
}

# checked COLLECTIVE ALGORITHM FABRUN-FLAG...: a few calls, with the right answers.
checked() {
    launch -x FABCOLL_TRANSPORT=shm,tcp -x FABCOLL_ALGO="$2" "${@:3}" fabbench "$1" -m 1M -i 1 --check
    expect_quiet_success
    expect_match out " ok +$2 .*tcp$"
}

# spine_shares ALGORITHM FABRUN-FLAG...: sets `shares` to the thousandths of an AllReduce's bytes that
# each leaf sends up, and `share` to their sum.
spine_shares() {
    local before after leaf
    read -ra before < <(counters)
    checked allreduce "$1" --host "$shuffled" -N 1 "${@:2}"
    read -ra after < <(counters)
    shares=() share=0
    for leaf in 1 2 3 4; do
        shares+=($((1000 * (after[leaf] - before[leaf]) / (after[0] - before[0]))))
        share=$((share + shares[-1]))
    done
}

# expect_near WHAT ACTUAL EXPECTED: within 4%, for headers, acknowledgements and barriers.
expect_near() {
    ((100 * $2 >= 96 * $3 && 100 * $2 <= 104 * $3)) || fail "$1 is $2, expected about $3"
}

ring_leaves_each_leaf_once() {
    local leaf
    spine_shares ring --topology "$LAB/topology.conf"
    for leaf in "${shares[@]}"; do expect_near "a leaf's share with the file" "$leaf" $((1000 / 8)); done
    spine_shares ring
    expect_near "the spine's share without the file" "$share" 1000
}

test_a_ring_leaves_each_leaf_once() {
    NETLAB_LEAVES=4 in_netlab 8 1 none ring_leaves_each_leaf_once
}

# Each of the two trees has 7 edges, of which 3 must join leaves.
trees_follow_the_leaves() {
    spine_shares tree --topology "$LAB/topology.conf"
    expect_near "the spine's share with the file" "$share" $((3000 / 7))
    spine_shares tree
    ((share > 4000 / 7)) || fail "the spine's share without the file is only $share"
}

test_trees_follow_the_leaves() {
    NETLAB_LEAVES=4 in_netlab 8 1 none trees_follow_the_leaves
}

both_rails_carry_half() {
    local collective first second
    for collective in allreduce alltoall; do
        first=$(sent eth0) second=$(sent eth1)
        checked "$collective" hierarchical --host h3,h1,h4,h2 -N 2 --topology "$LAB/topology.conf"
        first=$(($(sent eth0) - first)) second=$(($(sent eth1) - second))
        ((first > 1 << 20)) || fail "$collective sent only $first bytes on rail 0"
        expect_near "what $collective sent on rail 1" "$second" "$first"
    done
}

test_both_rails_carry_half() {
    NETLAB_LEAVES=2 in_netlab 4 2 none both_rails_carry_half
}

# With a rank for each rail, none stripes. Both of a host's ranks are given its one GPU.
a_host_file_picks_the_rail() {
    echo '<system><cpu><nic><net name="eth0"/></nic></cpu>
        <cpu><gpu dev="0"/><nic><net name="eth1"/></nic></cpu></system>' >host.xml
    unset CUDA_VISIBLE_DEVICES
    checked allreduce ring --host h1,h2 -N 2 --topology "$PWD/host.xml"
    (($(sent eth1) > 1 << 20 && $(sent eth0) < 1 << 16)) ||
        fail "the GPU's rail carried $(sent eth1) bytes, and the other $(sent eth0)"
}

test_a_host_file_picks_the_rail() {
    in_netlab 2 2 none a_host_file_picks_the_rail
}

a_host_may_lack_a_rail() {
    "$LAB/on" h2 ip link delete eth0
    checked allreduce hierarchical --host h1,h2,h3 -N 2 --topology "$LAB/topology.conf"
    checked alltoall hierarchical --host h1,h2,h3 -N 2 --topology "$LAB/topology.conf"
    (($(sent eth0) > 1 << 20)) || fail "the other hosts gave up rail 0"
    (($(sent ctl) < 1 << 20)) || fail "data went over the control network"
}

test_a_host_may_lack_a_rail() {
    NETLAB_LEAVES=2 in_netlab 3 2 none a_host_may_lack_a_rail
}

run_tests "$@"
