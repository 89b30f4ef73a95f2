#!/bin/bash
# Prints how long a cut holds up a 1 MiB AllReduce in `rocelab 2 2`, beside the median call.
#   usage: tests/bench/failover.sh        (as root, after `make check TESTS=`)
BUILD=$(realpath "${BUILD:-$(dirname "$0")/../../build/release}")
# shellcheck source=tests/links/roce.sh
. "$(dirname "$0")/../links/roce.sh"

# time_cut TRANSPORT COMMAND...: the transport is the one that must take over.
time_cut() {
    local calls
    await_traffic 0
    await_traffic 1
    calls=$(wc -l <out)
    "${@:2}"
    await_calls 3 "$1"
    printf '%-24s %6d ms\n' "${*:2}" "$(tail -n "+$calls" out | cut -d ' ' -f 4 | sort -n | tail -n 1)"
    mend_rails
}

time_cuts() {
    start_sums plain
    time_cut verbs pull_cables 0
    time_cut verbs drop_packets 100% 1
    time_cut tcp pull_cables 0 1
    time_cut tcp drop_packets 100% 0 1
    end_sums
    cut -d ' ' -f 4 out | sort -n |
        awk '{ times[NR] = $1 } END { printf "%-24s %6d ms\n", "median call", times[int(NR / 2)] }'
}

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" && in_rocelab 2 2 time_cuts
