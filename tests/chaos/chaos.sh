#!/usr/bin/env bash
# A short chaos run. CHAOS_SCALE multiplies its trials, and CHAOS_SEED draws others.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/labs/lab.sh
. "$SOURCE/tests/labs/lab.sh"

scale=${CHAOS_SCALE:-1} seed=${CHAOS_SEED:-1}
export NETLAB_SECONDS=$((300 * scale))
exec 3>&1

# A long run deals its trials to this many times as many runs at once.
spread=$((scale % 3 == 0 ? 3 : 1))

# trials COUNT FLAG...: `part` keeps apart the trials of runs that go at once.
trials() {
    local count=$(($1 * scale)) log=trials.${part:-0}
    "$BUILD/tests/chaos/chaos" --seed "$seed" --first $((${part:-0} * count)) --trials "$count" \
        "${@:2}" >"$log" || fail "$(grep -v ': passed' "$log")"
    expect_match "$log" "^passed $count of $count trials"
}

# at_once RUNS COMMAND...: for trials that mostly wait. Each run has a folder of its own.
at_once() {
    local part runs=() status=0 scale=$((scale / spread))
    for ((part = 0; part < $1 * spread; part++)); do
        (
            mkdir "part$part"
            cd "part$part"
            "${@:2}"
            mv trials.* ..
        ) &
        runs+=($!)
    done
    for part in "${runs[@]}"; do wait "$part" || status=1; done
    return "$status"
}

# The totals go to the test's log.
summarize() {
    cat trials.* | awk '
        /^trial/ { trials[$3]++ }
        /all heard in/ && $(NF - 1) > slowest[$3] { slowest[$3] = $(NF - 1) }
        END { for (fault in trials)
            printf "# %s: %d passed, the slowest heard by all in %.2f s\n",
                fault, trials[fault], slowest[fault] }' >&3
}

in_lab() { FABCOLL_DEVICES=eth0 in_netlab 4 1 none trials "$@" --hosts 4; }

test_kills_and_mismatches_on_one_host() {
    at_once 1 trials "$([ -n "${SANITIZED:-}" ] && echo 6 || echo 24)" --faults kill,mismatch
    summarize
}

test_stops_on_one_host() {
    at_once 4 trials 1 --faults stop --timeout "$([ -n "${SANITIZED:-}" ] && echo 5 || echo 3)"
    summarize
}

test_kills_and_mismatches_across_hosts() {
    need_netlab
    at_once 1 in_lab 10 --faults kill,mismatch
    summarize
}

test_stops_across_hosts() {
    need_netlab
    at_once 2 in_lab 1 --faults stop
    summarize
}

test_cuts() {
    need_netlab
    at_once 4 in_lab 1 --faults cut --switch "$SOURCE/tests/chaos/switch"
    summarize
}

on_soft_roce() {
    FABCOLL_TRANSPORT=shm,verbs trials 1 --hosts 2 --faults kill,stop,mismatch --timeout 20
    cat trials.*
}

test_over_verbs() {
    ((scale > 1)) || omit "only in long runs, since it needs a boot of its own"
    ROCELAB_SECONDS=$((100 * scale)) in_rocelab 2 1 on_soft_roce >trials.0 || fail "$(<trials.0)"
    summarize
}

run_tests "$@"
