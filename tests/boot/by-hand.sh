#!/bin/bash
# RANK, WORLD_SIZE, MASTER_ADDR and MASTER_PORT set by hand, with no store on the port.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/labs/lab.sh
. "$SOURCE/tests/labs/lab.sh"
# shellcheck source=tests/boot/common.sh
. "$SOURCE/tests/boot/common.sh"

# all_meet [ARGUMENT...]: starts rank 0 last.
all_meet() {
    local rank
    : >out
    for rank in $(seq $((WORLD_SIZE - 1)) -1 0); do start "$rank" "$probe" "$@"; done
    finish 0 "${!pids[@]}"
    expect_ranks "$WORLD_SIZE" "by MASTER_ADDR"
}

start_rank_0() {
    start 0 "$probe"
    await is_listening "$MASTER_PORT"
}

test_worlds_in_turn_and_at_once() {
    by_hand 4
    all_meet in-turn 10
    all_meet at-once 3
}

test_rank_0_comes_late() {
    by_hand 2
    start 1 "$probe"
    sleep 0.7
    start 0 "$probe"
    finish 0 0 1
    expect_ranks 2 "by MASTER_ADDR"
}

test_values_as_people_type_them() {
    by_hand 2
    MASTER_ADDR=$' localhost\r' MASTER_PORT="$MASTER_PORT " all_meet
}

test_ipv6() {
    grep -qs ' lo$' /proc/net/if_inet6 || skip "this machine has no IPv6"
    by_hand 3
    MASTER_ADDR=::1 all_meet
    MASTER_ADDR='[::1]' all_meet
}

test_more_ranks_than_the_soft_descriptor_limit() {
    by_hand 40
    ulimit -Sn 24
    for rank in {0..39}; do start "$rank" "$sum"; done
    finish 0 {0..39}
    expect_ranks 40 "over shm"
}

test_more_ranks_than_the_hard_descriptor_limit() {
    by_hand 24
    for rank in {1..23}; do start "$rank" "$probe"; done
    start 0 prlimit --nofile=16 "$probe"
    finish 1 0
    expect_match err.0 'connection to each of 24 ranks.*the limit is 16'
}

test_missing_ranks_are_named_to_all() {
    by_hand 4
    start 2 "$probe"
    FABCOLL_TIMEOUT=1.5 start 0 "$probe"
    finish 1 0 2
    expect_match err.0 'FAB_ERR_TIMEOUT.*within 1.5 s.*ranks 1, 3 have not come'
    expect_match err.2 'FAB_ERR_TIMEOUT.*ranks 1, 3 have not come'
}

test_rank_0_never_comes() {
    by_hand 2
    RANK=1 FABCOLL_TIMEOUT=0.3 run "$probe"
    expect_status 1
    expect_match err "FAB_ERR_TIMEOUT.*MASTER_PORT=$MASTER_PORT.*Connection refused"
}

test_a_rank_that_leaves_is_named() {
    by_hand 3
    start_rank_0
    FABCOLL_TIMEOUT=1 start 1 "$probe"
    finish 1 0 1
    expect_match err.0 'rank 2 has not come, and rank 1 has left'
    expect_match err.1 'FAB_ERR_TIMEOUT.*rank 2 has not come, and rank 1 has left'
}

test_a_late_rank_is_warned_of() {
    by_hand 2
    FABCOLL_WARN_AFTER=0.2 start 0 "$probe"
    await grep -qs 'warning: fab_init has been waiting 0.2 s: rank 1 has not come$' err.0
    start 1 "$probe"
    finish 0 0 1
    FABCOLL_WARN_AFTER=0.2 start 1 "$probe"
    await grep -qs 'warning: fab_init has been waiting 0.2 s: rank 0 cannot be reached' err.1
    start 0 "$probe"
    finish 0 0 1
    expect_equal "$(cat err.* | wc -l)" 1
}

test_a_stopped_rank_0_times_out() {
    by_hand 2
    start_rank_0
    kill -STOP "${pids[0]}"
    FABCOLL_TIMEOUT=0.3 start 1 "$probe"
    finish 1 1
    expect_match err.1 'FAB_ERR_TIMEOUT.*does not answer'
}

test_misfits_are_turned_away_and_the_job_goes_on() {
    by_hand 2
    export FABCOLL_SECRET='open sesame'
    start_rank_0
    refused 'another FABCOLL_SECRET' RANK=1 FABCOLL_SECRET='open sesamo'
    refused 'another FABCOLL_SECRET' RANK=1 FABCOLL_SECRET=
    refused 'WORLD_SIZE is 3 on rank 2 but 2 on rank 0' RANK=2 WORLD_SIZE=3
    refused 'another process with RANK=0' RANK=0
    start 1 "$probe"
    finish 0 0 1
    expect_ranks 2 "by MASTER_ADDR"
    expect_equal "$(grep -c 'warning: a process was turned away' err.0)" 1
}

test_two_processes_with_one_rank() {
    by_hand 3
    start_rank_0
    for twin in 1 2; do RANK=1 "$probe" >>out 2>"twin.$twin" & done
    await grep -qs 'two processes have RANK=1' twin.1 twin.2
    start 2 "$probe"
    finish 0 0 2
    wait
    expect_ranks 3 "by MASTER_ADDR"
}

test_a_stranger_neither_stalls_nor_joins() {
    by_hand 2
    export FABCOLL_SECRET='open sesame'
    start_rank_0
    # A true greeting takes the garbage further in.
    printf '\0\316\367\205\74\4\15\0\0\0\0\0\0\0fabcoll/count\0\0\0\0\0\0\0\0' >greeting
    pester "${pids[0]}" <greeting
    expect_match pestered ' tcp'
    start 1 "$probe"
    finish 0 0 1
    expect_ranks 2 "by MASTER_ADDR"
    expect_match err.0 'turned away'
}

another_server() {
    by_hand 2
    echo 'HTTP/1.1 400 Bad Request' >answer
    socat "TCP-LISTEN:$MASTER_PORT,fork,reuseaddr" 'SYSTEM:cat answer; sleep 1' 2>/dev/null &
    await is_listening "$MASTER_PORT"
    refused 'another kind of program uses the port' RANK=0
    refused 'another kind of program uses the port' RANK=1
}

test_the_port_has_another_server() {
    need_netlab
    need socat
    in_netlab 1 0 none another_server
}

late_name() {
    by_hand 2
    export MASTER_ADDR=pod0
    start 0 "$probe"
    start 1 "$LAB/on" h2 "${probe@Q}"
    await grep -qs 'warning: still trying MASTER_ADDR=pod0' err.1
    echo 10.99.0.1 pod0 >>"$LAB/hosts"
    finish 0 0 1
    expect_ranks 2 "by MASTER_ADDR"
}

test_a_name_that_resolves_late() { in_netlab 2 0 none late_name; }

run_tests "$@"
