# shellcheck shell=bash
# What the tests of aggregators share.
# shellcheck source=tests/links/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../links/common.sh"

unset FABCOLL_AGGREGATORS
export FABCOLL_AGGREGATOR_KEY="a key for tests"
export FABCOLL_TRANSPORT=shm,tcp
programs=$BUILD/tests/aggregators
seed=${SEED:-1}

# start_fabagg HOST FLAG...: a standing one, on a lab's host or on localhost. Sets $fabagg to its
# process and $port, and adds it to FABCOLL_AGGREGATORS.
start_fabagg() {
    local log
    log=$(mktemp fabagg.XXXXXX)
    end_jobs_on_exit
    if [ "$1" = localhost ]; then
        fabagg --port 0 "${@:2}" >"$log" 2>>fabagg.err &
    else
        "$LAB/on" "$1" exec fabagg --port 0 "${@:2}" >"$log" 2>>fabagg.err &
    fi
    fabagg=$!
    await grep -q listening "$log"
    port=$(awk '{ print $5 }' "$log")
    export FABCOLL_AGGREGATORS=${FABCOLL_AGGREGATORS:+$FABCOLL_AGGREGATORS,}$1:$port
}

# Under the sanitizers, its status says whether it leaked.
stop_fabagg() {
    kill -TERM "$fabagg"
    wait "$fabagg" || fail "fabagg ended with status $?: $(<fabagg.err)"
}

# status_is JQ-CONDITION: of the first of FABCOLL_AGGREGATORS.
status_is() {
    fabagg status --json "${FABCOLL_AGGREGATORS%%,*}" >status.json && jq -e "$1" status.json >/dev/null
}

expect_fabagg_status() {
    status_is "$1" || fail "not true: $1"$'\n'"$(<status.json)"
}

# exact ORDERED CASES MAX-BYTES FABRUN-FLAG...: ORDERED is "all" or "none": how many of the calls
# whose order is fixed must use the aggregators. All others must.
exact() {
    launch "${@:4}" "$programs/exact" --seed "$seed" --cases "$2" --max-bytes "$3"
    expect_quiet_success
    expect_match out '^([1-9][0-9]*) of \1 calls ran innetwork'
    [ "$1" = all ] || expect_match out '^0 of [1-9][0-9]* ordered calls'
    [ "$1" = none ] || expect_match out '^([1-9][0-9]*) of \1 ordered calls'
}

# start_storm NAME SEED MAX-BYTES FABRUN-FLAG...: in the folder NAME. Sets $job to its fabrun.
start_storm() {
    rm -rf "$1"
    mkdir "$1"
    touch "$1/out"
    end_jobs_on_exit
    (cd "$1" && exec fabrun --timeout 100 ${LAB:+--rsh "$LAB/on"} -x FABCOLL_ALGO=innetwork \
        "${@:4}" "$programs/storm" "$2" "$3" >out 2>err) &
    # shellcheck disable=SC2034 # for the scripts
    job=$!
}

# finish_storm NAME JOB
finish_storm() {
    wait "$2" || fail "the job in $1 ended with status $?:"$'\n'"$(tail "$1/out" "$1/err")"
    sed -i '/^fabrun: after .* still waiting/d' "$1/err"
}

# expect_undisturbed NAME JOB: ends it, and it must have used the aggregators throughout.
expect_undisturbed() {
    touch "$1/stop"
    finish_storm "$1" "$2"
    expect_match "$1/out" 'then innetwork$'
    expect_equal "$(<"$1/err")" ""
}

# expect_one_warning FILE REGEX
expect_one_warning() {
    expect_equal "$(wc -l <"$1") $(<"$1")" "1 $(grep -E "warning: .*$2" "$1")"
}

# kill_at_random SEED VICTIM JOB: the storm in the folder "trial" must fall back, and be right.
kill_at_random() {
    RANDOM=$1
    # One in eight strikes during start-up.
    ((RANDOM % 8 == 0)) || await grep -q running trial/out
    sleep "0.$(printf %03d $((RANDOM % 150)))"
    kill -KILL "$2"
    wait "$2" 2>/dev/null || :
    # A job that starts without one of several aggregators has nothing to fall back from.
    await test -s trial/err
    touch trial/stop
    finish_storm trial "$3"
    expect_one_warning trial/err '(falling back|going on without).* because the aggregator'
}
