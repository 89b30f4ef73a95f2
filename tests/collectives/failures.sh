#!/usr/bin/env bash
# Ranks that disagree, dawdle, die or give up. All the others must get one and the same cause.
# shellcheck source=tests/collectives/common.sh
. "$(dirname "$0")/common.sh"

# Most of these runs only wait, so all those of a test go at once, and the test ends with the last.
runs=()

on_both_links() {
    local link
    for link in "${LINKS[@]}"; do
        (
            cd "$(mktemp -d -p .)"
            FABCOLL_TRANSPORT=$link "$@"
        ) &
        runs+=($!)
    done
    trap await_runs EXIT
}

await_runs() {
    local status=$? run
    for run in "${runs[@]}"; do wait "$run" || status=1; done
    exit "$status"
}

# expect_cause COUNT REGEX: that many ranks print one error, which the expression matches in full.
expect_cause() {
    sed -En 's/^rank [0-9]+ got FAB_ERR_//p' out >causes
    if [ "$(grep -Ecx "$2" causes)" != "$1" ] || [ "$(sort -u causes | wc -l)" != 1 ]; then
        fail "over ${FABCOLL_TRANSPORT:-any link}, expected $1 ranks to get the same FAB_ERR_$2:"$'\n'"$(cat out err)"
    fi
}

# fails RANKS COUNT REGEX SCENARIO [ARGUMENT]: with no launcher, which would end the job first.
fails() {
    succeeds "$scenario" --fork "$1" "${@:4}"
    expect_cause "$2" "$3"
}

on='on [^ ]+'

# ---- Ranks that disagree ----

# mismatch KIND USUAL ODD: the last rank is the odd one. Of two ranks, neither is.
mismatch() {
    fails 2 2 "MISMATCH: in call #1, rank 0 called $2 but rank 1 called $3" mismatch "$1"
    fails 3 3 "MISMATCH: in call #1, rank 2 $on called $3 but most ranks called $2" mismatch "$1"
    [ -z "${SANITIZED:-}" ] || return 0
    fails 12 12 "MISMATCH: in call #1, rank 11 $on called $3 but most ranks called $2" mismatch "$1"
}

# differ KIND CALL USUAL ODD
differ() { on_both_links mismatch "$1" "$2 $3" "$2 $4"; }

test_counts_differ() {
    differ count 'allreduce with count' 1000 1234
    differ far_count 'allreduce with count' 1000 3000000
    differ zero_count 'allreduce with count' 1000 0
}

test_counts_between_two_ranks_differ() {
    on_both_links fails 5 5 "MISMATCH: in call #1, rank 0 called gatherv with count 1000 between \
them but rank 4 called gatherv with count 1234 between them" mismatch uneven_count
}

test_shared_counts_differ() {
    local call usual odd
    for call in allgatherv reduce_scatterv; do
        usual="$call with count 1000 for block" odd="$call with count 1234 for block"
        on_both_links fails 2 2 \
            "MISMATCH: in call #20, rank 0 called $usual 1 but rank 1 called $odd 1" mismatch $call
        on_both_links fails 5 5 \
            "MISMATCH: in call #20, rank 4 $on called $odd 4 but most ranks called $usual 4" \
            mismatch $call
    done
}

test_one_rank_differs_from_all_in_private_counts() {
    on_both_links fails 5 5 "MISMATCH: in call #20, rank 4 $on called alltoallv with count 1234 \
where rank [0-3] has count 1000, and differs from other ranks too" mismatch alltoallv
}

test_roots_differ() {
    differ root 'broadcast with root' 0 '(1|2|11)'
    differ earlier_root 'broadcast with root' 0 '(1|2|11)'
    differ absent_root 'broadcast with root' '(1|2|11)' 0
}

test_types_differ() { differ type 'allreduce with type' f32 i32; }
test_operations_differ() { differ op 'allreduce with operation' sum max; }
test_calls_differ() { on_both_links mismatch call allreduce broadcast; }
test_algorithms_differ() { differ algorithm 'allreduce with algorithm' tree ring; }
test_modes_differ() { differ mode 'allreduce in' 'the default mode' 'reproducible mode'; }

test_algorithms_differ_behind_a_long_queue() {
    on_both_links fails 3 3 "MISMATCH: in call #1, rank 2 $on called allreduce with algorithm .*" \
        mismatch queue
}

test_routines_differ() {
    local start="MISMATCH: in call #21, rank 2 $on called allreduce with" usual='but most ranks called allreduce with'
    on_both_links fails 3 3 "$start count 3 $usual count 4" routine_goes_wrong count
    on_both_links fails 3 3 "$start operation max $usual operation sum" routine_goes_wrong op
}

# ---- Late ranks ----

late_rank() {
    fails 2 1 "TIMEOUT: $2 timed out after waiting $3 s for rank 1 $on, which has made no .*" \
        last_rank_is_late "$1"
}

test_a_late_rank_is_named() {
    on_both_links late_rank call 'allreduce #1' 0.3
    on_both_links late_rank receive recv 0.3
    FABCOLL_TIMEOUT=3 on_both_links late_rank setting 'allreduce #1' 3
}

test_the_end_of_a_chain_is_named() {
    local start="TIMEOUT: recv timed out after waiting 1 s for rank 5 $on"
    on_both_links fails 6 6 "$start, whose last call was barrier #2" chain_of_waits late
    on_both_links fails 6 6 "$start, which is stopped; its last known call was barrier #2" \
        chain_of_waits stopped
}

test_a_chain_is_followed_through_communicators() {
    on_both_links fails 4 2 "TIMEOUT: allreduce #1 timed out after waiting 1 s for rank 3 $on, .*" \
        chain_through_communicators late
}

test_a_deadlock_is_called_one() {
    on_both_links fails 3 3 'TIMEOUT: recv timed out .* wait for each other' \
        ranks_wait_for_each_other
    fails 1 1 'TIMEOUT: recv timed out .* rank 0, which is itself' ranks_wait_for_each_other
}

warns_once() {
    FABCOLL_WARN_AFTER=1 succeeds "$scenario" --fork 6 first_rank_is_warned_of "$1"
    expect_equal "$(grep -c 'has been waiting' err)" 1
    expect_match err "warning: barrier #2 has been waiting 1 s for rank 0 $on, $2 allreduce #1$"
}

test_there_is_one_warning() {
    on_both_links warns_once late 'whose last call was'
    on_both_links warns_once stopped 'which is stopped; its last known call was'
}

test_buffer_is_reused_after_a_time_out() { play 2 buffer_is_reused_after_a_time_out; }

# ---- Dead ranks. Their parent leaves them unreaped, so that every kernel tells how they ended. ----

test_a_killed_rank_is_named() {
    local killed="PEER: rank 3 $on was killed by signal 9 during allreduce"
    on_both_links fails 4 3 "PEER: rank 3 $on was (killed by signal 9|lost) during allreduce #1.*" \
        last_rank_is_killed before
    on_both_links fails 4 3 "$killed #2" last_rank_is_killed between
    on_both_links fails 4 3 "$killed #2" last_rank_is_killed during
    on_both_links fails 4 3 "$killed #2" rank_dies_while_another_computes
    on_both_links fails 4 3 "$killed #21" routine_goes_wrong killed
}

test_ranks_that_exit_at_once_leave_no_echo() {
    on_both_links fails 24 23 "PEER: rank 0 $on was killed by signal 9 during allreduce #2" \
        first_rank_dies
}

test_an_exit_status_is_named() {
    on_both_links fails 3 2 "PEER: rank 0 $on exited with status 3 during allreduce #2" \
        first_rank_dies exit
}

test_a_child_does_not_hide_its_dead_parent() {
    on_both_links fails 4 3 "PEER: rank 0 $on was killed by signal 9 during allreduce #2" \
        first_rank_dies child
}

# In a PID namespace of its own, no other rank can watch the process.
# shellcheck disable=SC2016 # for the rank's shell to expand
apart=(unshare --pid --fork --mount-proc sh -c '"$@"; until [ -e failed ]; do sleep 0.05; done' sh)

child_hides_nothing() {
    FABCOLL_TIMEOUT=20 succeeds fabrun -np 3 "${apart[@]}" "$scenario" first_rank_dies child
    expect_cause 2 "PEER: rank 0 $on was lost during allreduce #2: its process has ended.*"
}

test_a_child_does_not_hide_a_parent_that_nobody_watches() {
    need_namespaces
    on_both_links child_hides_nothing
}

# Each link is logged at both ends. A link for every pair of survivors would make 3080 lines.
test_many_deaths_take_few_links() {
    FABCOLL_LOG=debug FABCOLL_TRANSPORT=shm fails 64 56 "PEER: rank [0-7] $on was .*" many_ranks_die
    local ends
    ends=$(grep -c 'is reached through shared memory' err)
    ((ends >= 56 && ends < 1000)) || fail "$ends ends of links were made"
}

loss_spreads() {
    local root="got FAB_ERR_PEER: rank 2 $on was killed by signal 9 during allreduce #1"
    succeeds "$scenario" --fork 3 loss_spreads_through_communicators
    expect_match out "^rank 1 $root$"
    expect_match out "^rank 0 $root; then rank 1 $on exited with status 0 during allreduce #1$"
}

test_the_root_cause_crosses_communicators() { on_both_links loss_spreads; }

test_a_rank_may_leave_after_its_part() {
    on_both_links succeeds "$scenario" --fork 3 rank_leaves_after_its_part
}

# ---- Ranks that have finalized ----

test_a_wait_for_a_finalized_rank_ends() {
    local cause="PEER: rank 1 $on called fab_finalize while rank 0 waited for it in"
    on_both_links fails 3 1 "$cause recv" others_finalize recv
    on_both_links fails 3 1 "$cause send" others_finalize wait
    on_both_links fails 3 1 "$cause send" others_finalize send
    on_both_links fails 2 1 "$cause allreduce #1" others_finalize allreduce
}

test_finalizing_is_no_fault() { on_both_links succeeds "$scenario" --fork 3 finalizing_is_no_fault; }

# ---- Aborting and shrinking ----

test_a_judge_that_goes_on_agrees() {
    on_both_links fails 4 4 "ABORTED: rank 2 $on called fab_comm_abort" judge_goes_on 1
    on_both_links fails 4 4 "ABORTED: rank 1 $on called fab_comm_abort" judge_goes_on 2
}

test_abort_from_another_thread() {
    local how
    for how in late stopped; do
        on_both_links fails 4 4 "ABORTED: rank 1 $on called fab_comm_abort" \
            abort_from_another_thread "$how"
    done
}

test_abort_does_not_wait_for_an_operation() {
    on_both_links fails 2 2 "ABORTED: rank 0 $on called fab_comm_abort" abort_during_an_operation
}

test_abort_reaches_a_later_communicator() { play 3 abort_before_others_know_the_communicator; }

test_shrink_with_nobody_lost() {
    succeeds "$scenario" shrink_with_nobody_lost
    play 5 shrink_with_nobody_lost
}

down_to_one() {
    succeeds "$scenario" --fork 6 shrink_down_to_one
    expect_equal "$(<out)" 'rank 5 is the last'
}

test_shrink_down_to_one() { on_both_links down_to_one; }

test_shrink_leaves_out_the_late_rank() {
    local how
    for how in late stopped; do
        on_both_links fails 4 4 "TIMEOUT: .* for rank 0 $on, .*" shrink_leaves_out_the_late_rank "$how"
    done
}

test_only_one_rank_shrinks() { on_both_links succeeds "$scenario" --fork 3 only_one_rank_shrinks; }

run_tests "$@"
