#!/bin/bash
# --keep-going and --max-restarts.
# shellcheck disable=SC2016 # for the ranks' shells to expand
# shellcheck source=tests/launcher/common.sh
. "$(dirname "$0")/common.sh"

# Ranks that outlast fabrun's word of a loss.
survive='until grep -q "goes on" err; do sleep 0.02; done; echo survived $RANK'
place='echo $TORCHELASTIC_RESTART_COUNT $(hostname) $RANK/$WORLD_SIZE'

test_survivors_keep_going() {
    launch_ok -np 3 --keep-going sh -c '[ $RANK != 1 ] || kill -9 $$; '"$survive"
    expect_lines "survived "{0,2}
    expect_equal "$(cat err)" \
        "fabrun: rank 1 on $HOSTNAME was killed by signal 9 (SIGKILL); the job goes on"
    launch -np 3 --keep-going sh -c '[ $RANK != 1 ] || exit 7; '"$survive"
    expect_status 7
    expect_lines "survived "{0,2}
    launch_ok -np 3 --keep-going "$client" 1 end kill
    expect_lines "ok 3"
}

test_a_job_without_survivors_fails_in_few_lines() {
    launch -np 30 --keep-going sh -c 'kill -9 $$'
    expect_status 137
    expect_equal "$(wc -l <err)" 12
}

test_a_loss_during_the_start_hangs_nobody() {
    local point
    for point in start init; do
        launch -np 3 --keep-going --timeout 60 "$client" 1 $point kill
        expect_status 137
        expect_no_match err "status 0"
    done
}

test_a_failed_job_starts_again() {
    launch_ok -np 2 --max-restarts 5 sh -c '[ $TORCHELASTIC_RESTART_COUNT$RANK != 01 ] || exit 3
        [ $TORCHELASTIC_RESTART_COUNT = 1 ] && exec "$0"; sleep 300' "$client"
    expect_lines "ok 2"
    expect_match err "^fabrun: restart 1 of 5, with 2 ranks on 1 host$"
    launch --max-restarts 2 sh -c 'echo $TORCHELASTIC_RESTART_COUNT/$TORCHELASTIC_MAX_RESTARTS; exit 4'
    expect_status 4
    expect_lines {0,1,2}/2
}

test_some_ends_are_final() {
    launch --max-restarts 2 ./missing
    expect_status 127
    expect_no_match err restart
    launch --max-restarts 2 --timeout 0.2 sleep 300
    expect_status 124
    expect_no_match err restart
    launch --max-restarts 1000000 --timeout 0.5 false
    [[ $status = 1 || $status = 124 ]] || fail "exit status $status"
    launch_ok -np 2 --max-restarts 2 --keep-going sh -c '[ $RANK = 0 ] || kill -9 $$'
    expect_no_match err restart
    launch --max-restarts -1 true
    expect_status 2
}

hosts_are_lost_and_left_out() {
    local on=("--rsh=$LAB/on" --timeout 100) point
    launch_ok "${on[@]}" --host h1,h2,h3 --keep-going \
        sh -c '[ $RANK != 1 ] || { kill -9 $PPID; exit; }; '"$survive"
    expect_lines "survived "{0,2}
    expect_match err "^fabrun: lost the daemon on h2: .*; the job goes on$"
    launch_ok "${on[@]}" --host h1,h2,h3 --fanout 1 --keep-going sh -c '[ $RANK != 2 ] || kill -STOP $$'
    expect_match err "^fabrun: rank 2 on h3 was killed by signal 9"
    for point in start init; do
        launch "${on[@]}" --host h1,h2 --keep-going "$client" 1 $point kill
        expect_status 137
    done

    launch_ok "${on[@]}" --host h1:1,h9:2,h3:1 -np 4 --max-restarts 1 sh -c "$place"
    expect_lines "1 h1 0/2" "1 h3 1/2"
    expect_match err "^fabrun: leaving out h9, which does not answer$"
    launch "${on[@]}" --host h9 --max-restarts 3 true
    expect_status 125
    expect_match err "cannot restart: no host is left"

    # A spare host steps in at once. Without one, a host gets a second chance.
    local bad_h2='[ $(hostname) != h2 ] || exit 3; '"$place"
    launch_ok "${on[@]}" --host h1,h2,h3 --nnodes 2 -N 2 --max-restarts 1 sh -c "$bad_h2"
    expect_equal "$(grep ^1 out | sort | xargs)" "1 h1 0/4 1 h1 1/4 1 h3 2/4 1 h3 3/4"
    launch_ok "${on[@]}" --host h1,h2,h3 --max-restarts 2 sh -c "$bad_h2"
    expect_match err "^fabrun: restart 1 of 2, with 3 ranks on 3 hosts$"
    expect_equal "$(grep ^2 out | sort | xargs)" "2 h1 0/2 2 h3 1/2"
}
test_hosts_are_lost_and_left_out() { in_netlab 3 0 none hosts_are_lost_and_left_out; }

run_tests "$@"
