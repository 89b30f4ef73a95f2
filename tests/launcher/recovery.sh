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

# While the daemon is stopped, the last rank greets its PMIx server and dies before the answer.
test_a_loss_during_the_greeting_hangs_nobody() {
    launch -np 3 --keep-going --timeout 60 sh -c '[ $RANK = 2 ] || exec "$0"
        sleep 0.5; kill -STOP $PPID; timeout -s KILL 1 "$0"; kill -CONT $PPID; kill -9 $$' "$client"
    expect_status 137
    expect_no_match err "PMIX ERROR.*connection_hdlr|timed out"
}

test_survivors_share_no_lock_of_pmix() {
    launch_ok --keep-going printenv PMIX_GDS_MODULE
    expect_lines hash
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

# Rank 2 is stopped or late, behind a script. The ranks outlive their errors, so that all print one.
absent() {
    local hold='[ $RANK != 2 ] || sh -c "$1"; "$0" 2>said.$RANK; touch ended.$RANK'
    local await='until [ -e ended.0 -a -e ended.1 -a -e ended.3 ]; do sleep 0.05; done; exit 1'
    mkdir "$2" && cd "$2"
    FABCOLL_WARN_AFTER=2 FABCOLL_TIMEOUT=4 launch --rsh "$LAB/on" --host h1:2,h2:2 \
        sh -c "$hold; $await" "$BUILD/tests/boot/sum" "$1"
    expect_status 1
    expect_equal "$(cat said.{0,1,3} | grep -v warning | uniq -c | xargs)" \
        "3 sum: fab_init timed out waiting for rank 2 on h2, which $2"
    expect_equal "$(cat said.* | grep -c "warning: fab_init .* 2 s for rank 2 on h2, which $2$")" 1
    expect_match err "^fabrun: the start has timed out waiting for rank 2 on h2, which $2$"
}

absentees_are_named() {
    absent 'kill -STOP $$' 'is stopped' &
    (absent 'sleep 300' 'has not called fab_init')
    wait $!
}
test_absentees_from_the_start_are_named() { in_netlab 2 1 none absentees_are_named; }

test_a_late_start_is_warned_of() {
    FABCOLL_WARN_AFTER=1 launch_ok -np 3 sh -c \
        '[ $RANK != 0 ] || until grep -q warning err; do sleep 0.05; done; exec "$0"' \
        "$BUILD/tests/boot/sum"
    expect_match err "warning: fab_init has been waiting 1 s for rank 0 on .*, which has not called"
}

# Each host has its own PID namespace, so no rank can watch another.
the_launcher_tells_how_a_rank_ended() {
    printf '#!/bin/sh\nexec "$LAB/on" "$1" unshare --pid --fork --mount-proc "$2"\n' >rsh
    chmod +x rsh
    local how ends=([9]='was killed by signal 9' [3]='exited with status 3') words=([9]=kill [3]=exit)
    for how in 9 3; do
        rm -f ready.*
        FABCOLL_TIMEOUT=60 launch --rsh ./rsh --host h2,h3,h4 --keep-going \
            "$BUILD/tests/collectives/scenario" first_rank_dies "${words[how]}"
        has_lines 2 "FAB_ERR_PEER: rank 0 on h2 ${ends[how]} during allreduce #2$" ||
            fail "$(cat out err)"
    done
}
test_the_launcher_tells_how_a_rank_ended() {
    in_netlab 4 1 none the_launcher_tells_how_a_rank_ended
}

run_tests "$@"
