#!/bin/bash
# fabrun with programs that use the library: large jobs, and ends in the middle of a call.
# shellcheck source=tests/launcher/common.sh
. "$(dirname "$0")/common.sh"

sum=$BUILD/tests/launcher/sum

test_1024_ranks_on_one_host() {
    [ -z "${SANITIZED:-}" ] || omit "1024 sanitized ranks need too much memory"
    launch_ok -np 1024 "$sum"
    expect_equal "$(cat out err)" "ok 1024"
}

many_hosts() {
    launch_ok --rsh "$LAB/on" --host 'h[1-128]:8' "$sum"
    expect_lines "ok 1024"
}

test_1024_ranks_on_128_hosts() {
    in_netlab 128 1 none many_hosts
}

test_64_ranks_with_few_descriptors() {
    [ -z "${SANITIZED:-}" ] || omit "64 sanitized ranks take too long"
    ulimit -Sn 128
    launch_ok -np 64 "$sum"
    expect_lines "ok 64"
}

small_shared_memory() {
    mount -o remount,size=64k /dev/shm
    launch_ok -np 8 "$sum"
    expect_lines "ok 8"
}

test_a_small_dev_shm() {
    in_netlab 1 0 none small_shared_memory
}

test_exit_3_after_init_is_always_3() {
    local round
    for round in {1..30}; do
        launch -np 4 "$sum" $((round % 4))
        expect_status 3
    done
}

# In a lab, whose /dev/shm nothing else writes to.
ends_in_mid_call() {
    local signal
    for signal in INT KILL; do
        start -np 3 sh -c "$sum forever; :"
        eventually has_lines 3 up
        kill -$signal "$job"
        finish
        expect_status $((128 + $(kill -l $signal)))
        expect_nothing_left_soon
        expect_equal "$(ls -A /dev/shm)" ""
        rm out
    done
}

test_ctrl_c_or_sigkill_in_mid_call_leaves_nothing() {
    in_netlab 1 0 none ends_in_mid_call
}

run_tests "$@"
