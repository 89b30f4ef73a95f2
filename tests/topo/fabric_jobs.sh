#!/bin/bash
# fabtopo predict and plan, against figures worked out by hand.
# shellcheck source=tests/topo/common.sh
. "$(dirname "$0")/common.sh"

MIB=$((1 << 20))

# A link that takes one second for each MiB, so that seconds count MiB.
UNIT=8.388608M
HALF_UNIT=4.194304M

predict() {
    succeeds fabtopo predict --json --link $UNIT --latency 0 "$@"
}

expect_seconds() {
    expect_json "if (.seconds - ($1) | fabs) < 1e-6 then true else .seconds end" true
}

two_leaves() {
    printf '%s\n' 'SwitchName=a Nodes=n[1-4]' 'SwitchName=b Nodes=n[5-8]' \
        'SwitchName=top Switches=a,b' >conf
    printf 'n%s\n' 1 5 2 6 3 7 4 8 >hostfile
}

test_a_ring_on_one_switch_takes_the_textbook_time() {
    succeeds fabtopo predict allreduce --algo ring --ranks 8 --size 512M --link 200G --latency 0 --json
    expect_json '[.bytes_per_rank, (.seconds * 1e5 | round), (.links | length)]' '[939524096,3758,16]'
    succeeds fabtopo predict allreduce --algo ring --ranks 8 --size 512M --link 25GB/s --latency 1us
    expect_match out '^predicted time +37.59 ms$'
    expect_match out '^host0 +leaf0 +200 Gbit/s +896 MiB +100%$'
}

test_the_choice_for_tcp_goes_by_the_links_rate() {
    local case
    for case in 10G:doubling 500M:halving; do
        succeeds fabtopo predict allreduce --tcp --size 16K --ranks 16 --link "${case%:*}" --json
        expect_json .algorithm "${case#*:}"
    done
}

test_each_algorithm_moves_its_textbook_bytes() {
    local case
    for case in allreduce:{ring,halving,pairwise}:14 allreduce:doubling:24 allgather:{ring,bruck}:56 \
        reduce-scatter:{ring,halving}:56 AlltoAll:pairwise:56 scatter:pairwise:56 \
        broadcast:binomial:24 broadcast:ring:8; do
        IFS=: read -r collective algorithm mebibytes <<<"$case"
        predict "$collective" --algo "$algorithm" --ranks 8 --size 8M
        expect_json '[.algorithm, .bytes_per_rank, (.bandwidth_limit_seconds | round)]' \
            "[\"$algorithm\",$((mebibytes * MIB)),$mebibytes]"
    done
}

test_halving_takes_the_fewest_bytes_and_rounds_on_any_number_of_ranks() {
    local case ranks rounds
    for case in 3:2 5:3 6:3 7:3 12:4 13:4; do
        IFS=: read -r ranks rounds <<<"$case"
        predict allreduce --algo halving --ranks "$ranks" --size "$ranks"M
        expect_json '.bandwidth_limit_seconds | round' $((2 * (ranks - 1)))
        predict reduce-scatter --algo halving --ranks "$ranks" --size 1M
        expect_json '.bandwidth_limit_seconds | round' $((ranks - 1))
        predict allreduce --algo halving --ranks "$ranks" --size 0 --latency 1s
        expect_seconds $((2 * rounds))
    done
}

test_a_short_last_slice_is_counted_exactly() {
    local algorithm
    for algorithm in ring halving pairwise tree; do
        predict allreduce --algo $algorithm --ranks 4 --size 1234564
        expect_json .network_bytes $((2 * 3 * 1234564))
    done
}

test_latency_counts_along_the_longest_chain() {
    predict allreduce --algo ring --ranks 8 --size 0 --latency 1ms
    expect_seconds 0.014
    predict allreduce --algo doubling --ranks 8 --size 0 --latency 1ms
    expect_seconds 0.003
    # Through the board at each end, and with no cost within a host.
    predict barrier --algo hierarchical --ranks 8 --ranks-per-host 4 --latency 1ms
    expect_seconds 0.001
    # 32 slices, 8 at a time, on links too fast to matter.
    predict allreduce --algo ring --ranks 2 --size 32M --latency 1s --link 1000T
    expect_seconds 8
}

test_topology_order_crosses_the_spine_once_each_way() {
    two_leaves
    local job=(allreduce conf --algo ring --hostfile hostfile --size 8M --spine-link "$HALF_UNIT")
    predict "${job[@]}"
    expect_json '[.spine_bytes, .bandwidth_limit_seconds, .most_hops]' "[$((28 * MIB)),28,4]"
    predict "${job[@]}" --ignore-topology
    expect_json '[.spine_bytes, .bandwidth_limit_seconds]' "[$((112 * MIB)),112]"
}

test_oversubscription_slows_an_alltoall() {
    two_leaves
    predict alltoall conf --algo pairwise --size 1M
    expect_json .bandwidth_limit_seconds 7
    predict alltoall conf --algo pairwise --size 1M --oversubscription 4:1
    expect_json .bandwidth_limit_seconds 16
}

# The allreduce has 32 slices of 8 messages, and takes 3 of them at a time.
test_only_ranks_that_run_freely_drift() {
    predict allreduce --algo pairwise --ranks 5 --size 20M
    expect_seconds '32 * (1 + (3 / 4) / 2 / 3)'
    predict alltoall --algo pairwise --ranks 5 --size 4M
    expect_seconds 16
    predict scatter --algo pairwise --ranks 5 --size 4M
    expect_seconds 16
}

# In the hostfile's order, the 4 odd turns send all of a leaf's blocks up, and the 3 even ones none.
test_each_turn_waits_for_its_own_busiest_link() {
    two_leaves
    predict alltoall conf --algo pairwise --size 1M --oversubscription 4:1 --hostfile hostfile \
        --ranks-per-host 1 --ignore-topology
    expect_json .bandwidth_limit_seconds 16
    expect_seconds '4 * 4 + 3 * 1'
}

test_spraying_shares_links_that_hashing_crowds() {
    local job=(allreduce --algo ring --size 8M --ranks 16 --hosts-per-leaf 8 --spines 4
        --shuffle 1 --ignore-topology)
    local spread='[.links[] | select(.from == "leaf0" and .kind == "switch").bytes]'
    predict "${job[@]}" --routing spray
    expect_json "$spread | [length, (unique | length)]" '[4,1]'
    total=$(jq "$spread | add" out)
    predict "${job[@]}" --routing ecmp
    expect_json "$spread | [add, all(. % $((15 * MIB)) == 0)]" "[$total,true]"
    mv out first
    predict "${job[@]}" --seed 1
    ! cmp -s out first || fail "the seed changes no path"
}

test_traffic_goes_round_a_failed_link() {
    local job=(alltoall --algo pairwise --size 1M --ranks 8 --hosts-per-leaf 4 --spines 2
        --routing spray --oversubscription 2)
    predict "${job[@]}"
    expect_json .bandwidth_limit_seconds 8
    predict "${job[@]}" --fail-link spine0/leaf1
    expect_json .bandwidth_limit_seconds 16
    refuses 1 'no path leads from host. on leaf. to host' \
        fabtopo predict "${job[@]}" --fail-link spine0/leaf1,leaf1/spine1
    refuses 1 'host3 has no link left' fabtopo predict "${job[@]}" --fail-link host3/leaf0
}

test_a_host_without_a_rail_uses_another() {
    local job=(allreduce --algo hierarchical --size 64M --ranks 12 --rails 2)
    predict "${job[@]}"
    expect_json .cross_rail_bytes 0
    sound=$(jq .bandwidth_limit_seconds out)
    predict "${job[@]}" --fail-link host1/leaf1
    expect_json "[.cross_rail_bytes > 0, (.bandwidth_limit_seconds / $sound * 100 | round)]" '[true,200]'
}

test_a_slow_rank_holds_up_the_ring() {
    predict allreduce --algo ring --ranks 8 --size 8M --slow-rank 3:$HALF_UNIT
    expect_seconds 28
}

test_every_algorithm_is_predicted_for_1024_ranks() {
    local algorithm
    for algorithm in ring tree halving pairwise hierarchical; do
        predict allreduce --algo $algorithm --ranks 1024 --rails 4 --hosts-per-leaf 32 --spines 4
        expect_json '[.algorithm, .seconds >= .bandwidth_limit_seconds, .spine_bytes > 0]' \
            "[\"$algorithm\",true,true]"
    done
}

test_each_rail_has_a_ring_that_enters_each_leaf_once() {
    local job=(plan --ranks 48 --rails 4 --hosts-per-leaf 4 --size 1G --shuffle 7 --json)
    succeeds fabtopo "${job[@]}"
    expect_json '[.rings[] | [.rail, .spine_edges, .hops, .cross_rail_bytes, (.members | length)]]' \
        '[[0,3,30,0,12],[1,3,30,0,12],[2,3,30,0,12],[3,3,30,0,12]]'
    expect_json '[.rings[].members[].bytes] | add' "$(jq .network_bytes out)"
    expect_json '[.trees[] | [.spine_edges, (.members | length)]]' '[[2,48],[2,48]]'
    succeeds fabtopo "${job[@]}" --ignore-topology
    expect_json '.rings[0].spine_edges > 3' true
}

test_plans_of_other_shapes_are_not_called_rings_or_trees() {
    local case
    for case in halving:{3,4,6} doubling:3; do
        succeeds fabtopo plan --algo "${case%:*}" --ranks "${case#*:}" --json
        expect_json '.rings + .trees' '[]'
    done
    succeeds fabtopo plan broadcast --algo binomial --ranks 8 --root 5 --json
    expect_json '[.trees[].members | length, .[0].rank, .[0].parent]' '[8,5,null]'
}

test_rails_need_not_be_joined() {
    printf '%s\n' 'SwitchName=r0 Nodes=n[1-8]' 'SwitchName=r1 Nodes=n[1-8]' >conf
    succeeds fabtopo plan conf --size 1M --json
    expect_json '[.algorithm, .cross_rail_bytes]' '["hierarchical",0]'
    refuses 1 'no path leads from n. on r1 to n. on r0' fabtopo plan conf --algo ring
}

test_the_table_marks_each_change_of_leaf() {
    two_leaves
    succeeds fabtopo plan --topology conf --algo ring --hostfile hostfile
    expect_match out '^ +n1 n2 n3 n4 \| n5 n6 n7 n8 \|$'
}

test_names_stay_text_in_the_picture() {
    need xmllint
    printf 'SwitchName=<i>&amp Nodes=<b>&1,\xff\x01,\xc3\xa9\xef\xbf\xbf\n' >conf
    succeeds fabtopo plan conf --algo ring --svg plan.svg --json
    expect_json '.rings[0].members[0].leaf' '<i>&amp'
    xmllint --xpath 'string(/*)' plan.svg >text
    expect_match text '^<b>&1$'
    expect_match text '^<i>&amp$'
    expect_equal "$(xmllint --xpath 'count(//*[local-name() = "circle"])' plan.svg)" 3
    refuses 1 'cannot write /dev/full' fabtopo plan --svg /dev/full
}

test_bad_options_are_refused() {
    two_leaves
    refuses 2 'not a file, nor one of the collectives barrier, ' fabtopo predict allreduse
    refuses 2 'must be one of auto' fabtopo predict allreduce --algo rong
    refuses 2 'from 1 to 8192' fabtopo predict allreduce --ranks 8193
    refuses 1 'limit of [0-9]+ messages' fabtopo predict allreduce --ranks 8192 --algo ring
    refuses 2 'up to 1T' fabtopo predict allreduce --size 2T
    refuses 2 'with a prefix' fabtopo predict allreduce --link 200
    refuses 2 'with a unit' fabtopo predict allreduce --latency 2
    refuses 2 'ecmp or spray' fabtopo predict allreduce --routing best
    refuses 2 'from 0 to 7' fabtopo predict allreduce --slow-rank 8:1G
    refuses 2 'no links between switches' fabtopo predict allreduce --oversubscription 2
    refuses 2 'two ends of a link' fabtopo predict allreduce conf --fail-link a/b
    refuses 2 'lacks 2 of the hosts; the first is n9' fabtopo plan conf --hosts 'n[8-10]'
    refuses 2 'room for 8' fabtopo plan conf --ranks 9 --ranks-per-host 1
    refuses 2 'do not go with a file' fabtopo plan conf --rails 2
}

test_topology_order_gains_a_fifth_on_a_real_fabric() {
    need_samples
    local job=(predict allreduce "$SAMPLES/ibnetdiscover/dgx-ndr-4rail.txt" --ranks 1024 --size 1G
        --shuffle 1 --json)
    succeeds fabtopo "${job[@]}" --ignore-topology
    shuffled=$(jq .seconds out)
    succeeds fabtopo "${job[@]}"
    expect_json ".seconds < 0.8 * $shuffled" true
}

run_tests "$@"
