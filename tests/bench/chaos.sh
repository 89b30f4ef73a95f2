#!/usr/bin/env bash
# The long chaos run, and how soon all ranks heard of each kind of fault. Needs root.
#   usage: tests/bench/chaos.sh [SEED [SCALE]]
# There are 45 trials for each unit of SCALE, which is 12 unless given. Most trials only wait, so
# all kinds go at once. Those over verbs follow, since emulated hosts need the cores to themselves.
set -u
export CHAOS_SEED=${1:-1} CHAOS_SCALE=${2:-12}
script=$(dirname "$0")/../chaos/chaos.sh
logs=$(mktemp -d)
trap 'rm -r "$logs"' EXIT

# A kind that cannot run is a failure, as in CI.
run() { CI=1 "$script" "test_$1" >"$logs/$1" 2>&1; }

for kind in {kills_and_mismatches,stops}_{on_one_host,across_hosts} cuts; do
    run "$kind" &
done
wait
run over_verbs

grep -hv '^1\.\.' "$logs"/*
passed=$(awk '/^# [a-z]+: [0-9]+ passed,/ { all += $3 } END { print all + 0 }' "$logs"/*)
echo "$passed of $((45 * CHAOS_SCALE)) trials passed, in $SECONDS s"
((passed == 45 * CHAOS_SCALE))
