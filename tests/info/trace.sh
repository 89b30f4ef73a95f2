#!/bin/bash
# FABCOLL_TRACE, and the recent calls that ranks print after a failure.
# shellcheck disable=SC2016 # for jq and the ranks' shells to expand
# shellcheck source=tests/info/common.sh
. "$(dirname "$0")/common.sh"

CALLS='[.traceEvents[] | select(.ph == "X")]'

# expect_straggler RANK HOST FILE: it is first, and late by most of its 200 ms.
expect_straggler() {
    expect_equal "$(awk '!/^#/ { print $1, $2, ($3 > 100), ($3 < 1e5); exit }' "$3")" "$1 $2 1 1"
}

test_the_timeline_has_every_call_and_the_summary_the_straggler() {
    FABCOLL_TRACE=new/run.json launch_ok -np 4 "$actor" dawdle 2
    expect_equal "$(cat err; echo new/*)" "new/run.json new/run.summary.txt"
    expect_straggler 2 "$HOSTNAME" new/run.summary.txt
    expect_json "$CALLS"' | group_by(.name) | map("\(.[0].name) \(length)")' \
        '["allreduce 40","barrier 4","finalize 4","recv 4","send 4"]' new/run.json
    expect_json "$CALLS"' | map(.args | select(.rank == 3) | "\(.call): \(.arguments)") | .[9:13]' \
        '["allreduce #10: 1 f32, sum","recv from rank 0: 4 bytes, tag 7","barrier #11: ","send to rank 2: 4 bytes, tag 7"]' \
        new/run.json
    expect_json 'keys_unsorted' '["traceEvents","format"]' new/run.json
    # Viewers drop events that overlap on one thread.
    expect_json "$CALLS"' | group_by(.tid) | [length > 4,
        all(. as $e | all(range(1; length); $e[.].ts + 0.0005 >= $e[. - 1].ts + $e[. - 1].dur))]' \
        '[true,true]' new/run.json
}

test_only_the_latest_calls_are_kept() {
    FABCOLL_TRACE=. succeeds "$actor" many 131080
    expect_match fabcoll-trace.summary.txt '^# The ranks. 9 oldest events did not fit'
    expect_equal "$(grep -c '"ph":"X"' fabcoll-trace.json)" 131072
    expect_match <(sed -n 3p fabcoll-trace.json) '"barrier #10"'
}

test_a_trace_that_cannot_work_is_refused_at_the_start() {
    FABCOLL_TRACE=no/such/folder launch -np 3 --keep-going "$actor"
    expect_equal "$status $(grep -c 'FABCOLL_TRACE: cannot write .*/no/such/folder' out)" "1 3"
    launch -np 2 sh -c 'FABCOLL_TRACE=$RANK exec "$0"' "$actor"
    expect_status 1
    expect_match out 'rank 1 .* differs from rank 0 .*FABCOLL_TRACE'
}

test_after_a_failure_each_rank_writes_its_own() {
    FABCOLL_TRACE=1 launch -np 3 --keep-going "$actor" differ
    expect_equal "$(echo fabcoll-*)" "$(echo fabcoll-trace.rank{0,1,2}.json)"
    expect_json "$CALLS"' | last.args | [.call, .arguments, .failed]' \
        '["allreduce #6","2 f32, sum",true]' fabcoll-trace.rank2.json
}

test_a_few_ranks_print_their_recent_calls() {
    launch -np 12 --keep-going "$actor" differ
    expect_equal "$(grep -c 'recent calls' err)" 4
    expect_match err '^fabcoll: rank 0: warning: recent calls, newest first: allreduce #6 \(1 f32, sum\); allreduce #5 .* #1 '
    FABCOLL_LOG=info launch -np 6 --keep-going "$actor" differ
    expect_match err '^fabcoll: rank 5: info: recent calls, newest first: allreduce #6 \(2 f32'
    FABCOLL_LOG=none launch -np 2 --keep-going "$actor" differ
    expect_no_match err 'recent calls'
}

# The clock of h2 is an hour ahead, which would make its rank the straggler.
clocks_are_matched() {
    unshare --time true || omit "this kernel has no time namespaces"
    FABCOLL_TRACE=run launch_ok --rsh "$LAB/on" --host h1,h2,h3 sh -c \
        'exec unshare --time --fork --monotonic $((RANK == 1 ? 3600 : 0)) "$0" dawdle 2' "$actor"
    expect_straggler 2 h3 run.summary.txt
    expect_json "$CALLS"' | map(.ts) | [min, max < 100e6]' '[0,true]' run
}
test_clocks_are_matched() { in_netlab 3 1 none clocks_are_matched; }

# The others wait for a rank that is in fab_finalize(), and that is no failure here.
test_a_slow_file_is_waited_for() {
    mkfifo run.summary.txt
    (
        timeout 60 sh -c 'until [ -s run.json ]; do sleep 0.05; done; sleep 1.5; cat run.summary.txt'
    ) >summary &
    FABCOLL_TRACE=run.json succeeds fabrun -np 2 "$actor" many 3
    wait $!
    expect_match summary late_ms
    expect_equal "$(echo run.*)" 'run.json run.summary.txt'
}

run_tests "$@"
