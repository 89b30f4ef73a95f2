#!/bin/bash
# Measures striping, pacing and fail-over on TCP in netlab. Run it as root on a quiet machine, after
# `./dev test tests/links/rails.sh`.
#   usage: tests/bench/rails.sh [line-rate] [pacing] [cut]
# Each figure of the first two is the median of RUNS (default 3).
set -euo pipefail
export LC_ALL=C HWLOC_COMPONENTS=-gl FABCOLL_TRANSPORT=tcp
BUILD=$(realpath "${BUILD:-$(dirname "$0")/../../build/release}")
export BUILD PATH=$BUILD/launcher:$BUILD/tools:$PATH
self=$(realpath "$0") runs=${RUNS:-3}
netlab=${self%/*}/../labs/netlab

# measure COLLECTIVE SIZE FABRUN-FLAG...: prints the bus bandwidth in Mbit/s, ms, and packets dropped.
measure() {
    local run drops
    for ((run = 0; run < runs; run++)); do
        drops=$("$LAB/drops")
        fabrun --rsh "$LAB/on" --host "h[1-$HOSTS]" -N 1 "${@:3}" fabbench "$1" -m "$2" -i 3 --json </dev/null |
            jq -rj '.results[0] | "\(.busbw_gb_per_s * 8000) \(.mean_us / 1000) "'
        echo $(($("$LAB/drops") - drops))
    done | sort -g | sed -n "$((runs / 2 + 1))p"
}

# AllGather's and AlltoAll's sizes are of one block, so 4 MiB from each of 4 ranks make 16 MiB.
in_line_rate() {
    printf '| %d |' "$1"
    { measure allreduce 16M && measure allgather 4M && measure alltoall 4M; } |
        awk -v line=$((1000 * $1)) '{ printf " %.1f%% |", 100 * $1 / line } END { print "" }'
}

in_pacing() {
    local pacing
    for pacing in 0 1; do
        measure alltoall 2M -x FABCOLL_PACING=$pacing |
            awk -v pacing=$pacing '{ printf "| %s | %d | %.0f | %.0f%% |\n", pacing ? "on" : "off", $3, $2, $1 / 4 }'
    done
}

# in_cut WHAT COMMAND...
in_cut() {
    # shellcheck source=tests/links/steady.sh
    . "${self%/*}/../links/steady.sh"
    cd "$LAB"
    begin_job $((1 << 20)) --host "h[1-$HOSTS]" -N 1
    "${@:2}"
    goes_on
    touch stop
    wait "$job"
    echo "| $1 | $(cut -d ' ' -f 2 out) |"
}

set_down() {
    "$LAB/on" "$1" ip link set "eth$2" down
}

if [ -n "${LAB:-}" ]; then
    "in_$1" "${@:2}"
    exit
fi
[ $# -gt 0 ] || set -- line-rate pacing cut
for part; do
    case $part in
    line-rate)
        printf '| rails of 1 Gbit/s | AllReduce | AllGather | AlltoAll |\n|--:|--:|--:|--:|\n'
        for rails in 1 2; do "$netlab" 4 "$rails" 1gbit "$self" line_rate "$rails"; done
        ;;
    pacing)
        printf '| pacing | packets dropped | ms | of line rate |\n|---|--:|--:|--:|\n'
        NETLAB_QUEUE=${NETLAB_QUEUE:-256kb} "$netlab" 8 1 400mbit "$self" pacing
        ;;
    cut)
        printf '| fault | slowest round, s |\n|---|--:|\n'
        "$netlab" 4 2 1gbit "$self" cut 'one of two rails goes down' set_down h2 0
        "$netlab" 4 2 1gbit "$self" cut 'one of two rails drops everything' drop_silently h2 0
        "$netlab" 4 1 1gbit "$self" cut 'the only rail drops everything' drop_silently h2 0
        ;;
    *)
        echo "usage: $0 [line-rate] [pacing] [cut]" >&2
        exit 2
        ;;
    esac
    echo
done
