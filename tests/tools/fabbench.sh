#!/bin/bash
# fabbench's measurements, output and refusals.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/labs/lab.sh
. "$SOURCE/tests/labs/lab.sh"

# expect_document FILTER: the output is one JSON document, of which the filter is true.
expect_document() {
    need jq
    expect_equal "$(jq --slurp length out)" 1
    jq -e "def near(a; b): (a / b - 1 | fabs) < 0.01; $1" out >/dev/null ||
        fail "not true: $1"$'\n'"$(head -n 40 out)"
}

# checks_out RANKS RESULTS ARGUMENT...
checks_out() {
    succeeds fabrun -np "$1" fabbench "${@:3}" --iterations 1 --check --json
    expect_document ".results | length == $2 and all(.wrong == 0 or .collective == \"barrier\")"
}

test_the_table_has_a_row_for_each_size() {
    succeeds fabrun -np 2 fabbench allreduce -m 8:1K --time 10ms --check
    expect_match out '^# allreduce f32 sum, 2 ranks on 1 host, blocking$'
    expect_match out '^# +bytes +calls +mean_us +p50_us +p95_us +p99_us +algbw_GB/s +busbw_GB/s'
    expect_equal "$(awk '!/^#/ { printf "%s ", $1 }' out)" "8 16 32 64 128 256 512 1024 "
    expect_equal "$(grep -Ec '^( +[0-9.]+){8} +ok  [a-z_-]+ +shm$' out)" 8
    expect_equal "$(<err)" ""
}

test_json_keeps_its_keys() {
    succeeds fabrun -np 2 fabbench allgather -m 64 --time 10ms --json
    expect_document 'del(.version, .results) == {format: 1, ranks: 2, hosts: 1, root: 0,
        mode: "blocking", in_place: false, reproducible: false}'
    expect_document '.results[0] | keys == (["collective", "type", "op", "bytes", "count", "calls",
        "mean_us", "p50_us", "p95_us", "p99_us", "algbw_gb_per_s", "busbw_gb_per_s", "algorithm",
        "transports", "overlap", "wrong"] | sort)'
    expect_document '.results[0] | .bytes == 64 and .count == 16 and .op == null and .wrong == null and
        0 < .p50_us and .p50_us <= .p95_us and .p95_us <= .p99_us'
}

test_bandwidths_follow_nccl_tests() {
    succeeds fabrun -np 4 fabbench all -m 64K -i 2 --json
    # shellcheck disable=SC2016 # jq's variables
    expect_document '{allreduce: [1, 1.5], broadcast: [1, 1], reduce: [1, 1], scan: [1, 1],
        exscan: [1, 1], sendrecv: [1, 1]} as $rule
        | .results | map(select(.collective != "barrier")) | length == 16 and
        all(($rule[.collective] // [4, 0.75]) as [$blocks, $factor]
            | near(.algbw_gb_per_s; $blocks * 65536 / .mean_us / 1000) and
              near(.busbw_gb_per_s; .algbw_gb_per_s * $factor))'
}

test_every_collective_checks_out_in_every_mode() {
    local sizes=(-m 12:120000 --factor 100 --root 1)
    checks_out 3 49 all "${sizes[@]}"
    checks_out 3 46 all "${sizes[@]}" --in-place
    checks_out 2 49 all "${sizes[@]}" --nonblocking --reproducible
    checks_out 3 49 all "${sizes[@]}" --persistent
    checks_out 1 17 all -m 100
    checks_out 2 17 all -m 0
}

test_every_type_and_operation_checks_out() {
    # 8 integer types take 11 operations and 6 float types take 5. A scan takes no avg.
    checks_out 5 $((2 * 118 - 14)) allreduce,scan --type all --op all -m 2K
}

test_sizes_round_to_whole_elements() {
    succeeds fabbench Reduce-Scatter -m ' 0 : 20 B' -d F64 -i 1 --json
    expect_document '[.results[].bytes] == [0, 8, 16]'
}

test_it_names_the_algorithm_and_transport_that_ran() {
    local algorithm
    for algorithm in ring tree; do
        FABCOLL_TRANSPORT=tcp succeeds fabrun -np 3 fabbench allreduce -m 4K -i 1 -a $algorithm --json
        expect_document ".results[0] | .algorithm == \"$algorithm\" and .transports == [\"tcp\"]"
    done
    succeeds fabrun -np 3 fabbench alltoall -m 4K -i 1 -a tree --json
    expect_document '.results[0] | .algorithm != "tree" and .transports == ["shm"]'
}

transports_of_all_ranks() {
    # Rank 0 is alone on its host, so it is other ranks that use shared memory.
    succeeds fabrun -np 3 --host h1:1,h2:2 --rsh "$LAB/on" fabbench alltoall -m 4K -i 1 --json
    expect_document '.hosts == 2 and .results[0].transports == ["shm", "tcp"]'
}

test_it_names_the_transports_of_all_ranks() {
    in_netlab 2 1 none transports_of_all_ranks
}

test_overlap_is_a_share() {
    FABCOLL_PROGRESS_THREAD=1 succeeds fabrun -np 2 fabbench allreduce -m 64K -i 3 --overlap -c --json
    expect_document '.mode == "nonblocking" and (.results[0] | .overlap >= 0 and .overlap <= 1)'
}

# notices FAULT COMPLAINT ARGUMENT...
notices() {
    FAULT=$1 run fabrun -np 3 "$BUILD/tests/tools/fabbench-faulty" "${@:3}" -m 40000 -i 1 --check
    expect_status 1
    expect_match err "wrong result from .*: $2"
}

test_the_check_notices_wrong_results() {
    succeeds fabrun -np 3 "$BUILD/tests/tools/fabbench-faulty" allreduce,alltoall -m 40000 -i 1 -c
    notices bit 'element 9999 of block 0 is' allreduce
    expect_match out WRONG
    expect_match err 'allreduce of 10000 f32 on rank 2'
    notices late 'element 9999' allreduce
    notices unwritten 'element 0 ' allreduce
    notices overrun 'the call wrote past' allreduce
    notices misplaced 'element 0 of block 0' alltoall
}

test_the_check_notices_a_missing_rank_in_every_reduction() {
    notices absent element allreduce --json --op all --type i8,u16,i32,f8e4m3,f8e5m2,f16,bf16,f32
    expect_document '.results | length == 58 and all(.wrong > 0)'
}

# refuses COMPLAINT ARGUMENT...
refuses() {
    run fabbench "${@:2}"
    expect_status 2
    expect_match err "^fabbench: .*$1"
    expect_equal "$(wc -l <err)/$(<out)" 1/
}

test_mistakes_are_named() {
    refuses 'name a collective'
    refuses 'no collective named "allreduse".*allreduce, allgather' allreduse
    refuses 'no type named "f128"' allreduce -d f32,f128
    refuses 'no operation named ""' allreduce --op ''
    refuses 'no algorithm named "rung".*ring' allreduce --algo rung
    refuses '"--fast" is not an option' allreduce --fast
    refuses '"-z" is not an option' allreduce -z
    refuses '-m needs a value' allreduce -m
    refuses '"8x" is not a size' allreduce -m 8x:1K
    refuses '"" is not a size' allreduce -m 8:
    refuses '"-8" is not a size' allreduce -m -8
    refuses 'is not a size' allreduce -m 99999999999999T
    refuses '1M, is above the largest, 8' allreduce -m 1M:8
    refuses 'GiB of memory on this host' allreduce -m 8:1000000T
    refuses '--factor is "1"' allreduce -f 1
    refuses '--iterations is "0"' allreduce -i 0
    refuses '--time is "soon"' allreduce -t soon
    refuses '--root is 1, but the last rank is 0' broadcast -r 1
    refuses 'need an integer type' allreduce --op bxor
    refuses 'do not take avg' scan --op avg
    refuses 'cannot work in place' sendrecv --in-place
    refuses 'cannot go together' allreduce --nonblocking --persistent
    refuses 'use --op' allreduce -o max
    refuses 'tune does not take --algo' tune --algo ring
    refuses 'one type' tune -d all
    refuses 'cannot be tuned' tune alltoallv
}

test_errors_are_printed_once() {
    run fabrun -np 4 fabbench allreduce --fast
    expect_status 2
    expect_equal "$(grep -c 'is not an option' err)" 1
    run fabrun -np 4 sh -c 'FABCOLL_TIMEOUT=soon exec fabbench allreduce'
    expect_status 1
    expect_equal "$(grep -c '^fabbench: .*FABCOLL_TIMEOUT is "soon"' err)" 1
}

test_a_full_disk_is_an_error() {
    run sh -c 'exec fabbench allreduce -m 8 -i 1 --json >/dev/full'
    expect_status 1
    expect_match err 'could not be written'
}

test_help_and_the_manual_agree() {
    local word words
    succeeds fabrun -np 2 fabbench --version
    expect_equal "$(<out)" "fabbench $(sed -n 's/^Version: //p' "$BUILD/fabcoll.pc")"
    succeeds fabbench --help
    words=$(grep -oE -- '--[a-z-]+' out && sed -En 's/^  (collective|type|operation)s: //p' out)
    sed 's/\\-/-/g' "$SOURCE/tools/fabbench.1" >manual
    for word in ${words//,/}; do expect_match manual "$word\\b"; done
    expect_match out '^  collectives: allreduce, .*, sendrecv$'
}

run_tests "$@"
