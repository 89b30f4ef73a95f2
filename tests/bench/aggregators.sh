#!/bin/bash
# Measures in-network AllReduce against the host algorithms in netlab. It needs root.
#   usage: tests/bench/aggregators.sh [switch] [tree]        (default: both)
# switch: 8 hosts at RATE (default 500) Mbit/s around one aggregator. It fails if a 16 MiB AllReduce
#         is under 90% of the line rate, or under 1.6 times as fast as the ring.
# tree:   16 hosts on 4 leaves, and the bytes that cross the spine.
set -euo pipefail
export LC_ALL=C FABCOLL_TRANSPORT=shm,tcp HWLOC_COMPONENTS=-gl
self=$(realpath "$0")
BUILD=$(realpath "${BUILD:-${self%/*}/../../build/release}")
export BUILD PATH=$BUILD/launcher:$BUILD/tools:$PATH RATE=${RATE:-500}

# measure ALGORITHM BYTES CALLS: prints the median time in microseconds, and the algorithm that ran.
measure() {
    fabrun --rsh "$LAB/on" "${job[@]}" fabbench allreduce -a "$1" -m "$2:$2" -i "$3" --json </dev/null |
        jq -r '.results[0] | "\(.p50_us) \(.algorithm)"'
}

sent_by_h2() { "$LAB/on" h2 cat /sys/class/net/eth0/statistics/tx_bytes; }
sent_to_spine() { "$LAB/spine" | awk '{ bytes += $3 } END { print bytes }'; }

# vectors COUNTER ALGORITHM BYTES: what one call adds to the counter, in vectors. It is half the
# difference between two runs, since fabbench makes each timed call twice.
vectors() {
    local counts=("$($1)") calls
    for calls in 1 2; do
        measure "$2" "$3" "$calls" >/dev/null
        counts+=("$($1)")
    done
    jq -n "(${counts[2]} - 2 * ${counts[1]} + ${counts[0]}) / 2 / $3 * 100 | round / 100"
}

in_switch() {
    local ring ours name algorithm bytes=$((16 << 20))
    job=(--host 'h[1-8]' --aggregators sw)
    for algorithm in innetwork doubling tree; do
        read -r ours name < <(measure "$algorithm" 8 500)
        echo "8 B, $name: $ours us"
    done
    for algorithm in innetwork ring; do
        echo "4 MiB, $algorithm: a host sends $(vectors sent_by_h2 "$algorithm" $((4 << 20))) vectors"
    done
    read -r ring name < <(measure ring "$bytes" 3)
    read -r ours name < <(measure auto "$bytes" 5)
    awk -v ours="$ours" -v ring="$ring" -v name="$name" -v line="$((bytes * 8 / RATE))" 'BEGIN {
        printf "16 MiB, auto chose %s: %.1f ms, %.1f%% of the line rate\n", name, ours / 1e3, 100 * line / ours
        printf "16 MiB, ring: %.1f ms, which is %.2f times as long\n", ring / 1e3, ring / ours
        exit line / ours < 0.9 || ring / ours < 1.6
    }'
}

# Each leaf has four hosts for ranks, and a fifth for its aggregator.
in_tree() {
    local hosts=(--host 'h[1-4,6-9,11-14,16-19]' --topology "$LAB/topology.conf") named
    for named in sw h5,h10,h15,h20,sw; do
        job=("${hosts[@]}" --aggregators "$named")
        echo "aggregators $named: the spine gets $(vectors sent_to_spine innetwork $((2 << 20))) vectors"
    done
    job=("${hosts[@]}")
    echo "ring: the spine gets $(vectors sent_to_spine ring $((2 << 20))) vectors"
}

[ $# -gt 0 ] || set -- switch tree
for part; do
    case $part in
    switch) "${self%/*}/../labs/netlab" 8 1 "${RATE}mbit" "$self" in_switch ;;
    tree) NETLAB_LEAVES=4 "${self%/*}/../labs/netlab" 20 1 none "$self" in_tree ;;
    in_switch | in_tree) "$part" ;;
    *) echo "usage: $0 [switch] [tree]" >&2 && exit 2 ;;
    esac
done
