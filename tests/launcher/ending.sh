#!/bin/bash
# How a job on one host ends: failures, signals, time-outs, and what is left afterwards.
# shellcheck disable=SC2016 # for the ranks' shells to expand
# shellcheck source=tests/launcher/common.sh
. "$(dirname "$0")/common.sh"

test_the_first_failure_ends_the_job() {
    launch -np 4 sh -c '[ $RANK != 2 ] || exit 7; sleep 300'
    expect_status 7
    expect_equal "$(cat err)" "fabrun: rank 2 on $HOSTNAME exited with status 7"
    launch -np 3 "$client" 1 fence kill
    expect_status 137
    expect_match err "^fabrun: rank 1 on $HOSTNAME was killed by signal 9 \(SIGKILL\)$"
    launch -np 3 "$client" 2 init abort
    expect_status 7
    expect_match err "^fabrun: rank 2 on $HOSTNAME aborted the job with status 7: on purpose$"
}

test_ranks_that_are_told_to_stop_are_not_blamed() {
    launch -np 2 sh -c 'trap "exit 9" TERM
        if [ $RANK = 0 ]; then touch ready; sleep 300 & wait; fi
        until [ -e ready ]; do sleep 0.01; done; exit 1'
    expect_status 1
    expect_match err "rank 1 .* exited with status 1"
}

test_exit_3_after_init_is_always_3() {
    local round
    for round in {1..30}; do
        launch -np 4 "$client" $((round % 4)) init 3
        expect_status 3
    done
}

test_a_rank_that_leaves_with_0_hangs_no_fence() {
    local point
    for point in start init fence; do
        launch -np 3 --timeout 60 "$client" 1 $point 0
        [[ $status = 2 || $status = 125 ]] || fail "exit status $status after leaving at $point"
        expect_match err "rank 1 (had exited with status 0|.* while other ranks waited)"
    done
}

# Here the others may fail before it has exited, and then fabrun has nothing to say about it.
test_a_rank_that_finalizes_early_hangs_no_fence() {
    local point
    for point in init fence; do
        launch -np 3 --timeout 60 "$client" 1 $point finalize
        [[ $status = 2 || $status = 125 ]] || fail "exit status $status after leaving at $point"
        expect_match err "fence failed|rank 1 .* while other ranks waited"
    done
}

test_a_rank_may_outlast_the_others() {
    start -np 3 "$client" 1 end pause
    eventually test -e paused
    sleep 2.5
    touch go
    finish
    expect_status 0
    expect_equal "$(cat out err)" "ok 3"
}

test_a_client_that_dies_inside_a_living_wrapper_ends_the_job() {
    launch -np 2 --timeout 60 sh -c '"$0" 1 init 3 || { [ $RANK = 0 ] && exit 1; sleep 300; }' "$client"
    [[ $status = 1 || $status = 125 ]] || fail "exit status $status"
}

test_descendants_end_with_the_job() {
    launch_ok -np 2 sh -c 'trap "" TERM; (setsid sleep 300 &); sleep 300 >/dev/null 2>&1 &'
}

test_timeout() {
    launch -np 2 --timeout 0.5 --kill-after 0.1 "${stubborn[@]}"
    expect_status 124
    expect_match err "timed out after 0.5 s"
}

test_timeout_while_nobody_reads() {
    mkfifo unread
    exec 8<>unread
    run "${traced[@]}" sh -c 'exec fabrun -np 2 --timeout 0.5 --kill-after 0 yes >unread'
    expect_status 124
    expect_match err "timed out"
    expect_nothing_left
}

test_signals_are_forwarded() {
    local signal
    for signal in INT TERM HUP; do
        start -np 2 --kill-after 60 bash -c "trap 'echo got USR1' USR1; trap 'echo got $signal; exit' $signal
            echo up; while :; do sleep 0.05; done 2>/dev/null"
        eventually has_lines 2 up
        kill -USR1 "$job"
        eventually has_lines 2 "got USR1"
        kill -$signal "$job"
        finish
        expect_status $((128 + $(kill -l $signal)))
        expect_lines {up,"got USR1","got $signal"}{,}
        expect_nothing_left
        rm out
    done
}

test_a_job_under_nohup_outlives_a_hangup() {
    local traced=("${traced[@]}" nohup)
    start -np 2 bash -c "trap 'echo got USR1' USR1; echo up; while :; do sleep 0.05; done 2>/dev/null"
    eventually has_lines 2 up
    kill -HUP "$job"
    kill -USR1 "$job"
    eventually has_lines 2 "got USR1"
    kill -TERM "$job"
    finish
    expect_status 143
    expect_nothing_left
}

test_a_second_interrupt_does_not_wait() {
    start -np 2 --kill-after 300 "${stubborn[@]}"
    eventually has_lines 2 up
    kill -INT "$job"
    kill -TERM "$job"
    expect_nothing_left_soon
    finish
    expect_status 130
}

# all_in_state REGEX: of the processes listed in the file out.
all_in_state() {
    [ "$(ps -o state= -p "$(paste -sd , out)" | grep -Ec "$1")" = 2 ]
}

test_suspending_and_continuing() {
    start -np 2 sh -c 'echo $$; exec sleep 300'
    eventually has_lines 2 .
    kill -TSTP "$job"
    eventually all_in_state T
    kill -CONT "$job"
    eventually all_in_state '[RS]'
    kill "$job"
    finish
    expect_status 143
}

test_sigkill_of_fabrun_leaves_nothing() {
    set -m # so that it has a process group
    start -np 3 "${stubborn[@]}"
    eventually has_lines 3 up
    expect_match <(ls tmp) '^fabrun\.'
    kill -KILL -- "-$job"
    expect_nothing_left_soon
}

test_sigkill_of_either_half_of_the_daemon_leaves_nothing() {
    local half keeper daemon
    for half in keeper daemon; do
        start -np 2 --kill-after 0 "${stubborn[@]}"
        eventually has_lines 2 up
        keeper=$(pgrep -P "$job")
        # shellcheck disable=SC2034 # read as ${!half}
        daemon=$(pgrep -P "$keeper")
        kill -KILL "${!half}"
        finish
        [[ $status = 125 || $status = 143 ]] || fail "exit status $status"
        expect_match err "^fabrun: .*daemon on"
        expect_nothing_left_soon
        rm out
    done
}

run_tests "$@"
