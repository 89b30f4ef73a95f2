#!/bin/bash
# Times AllReduce in netlab on a shuffled list of hosts, with the fabric's file and without, beside
# what fabtopo predicts. Run it as root on a quiet machine, after `./dev build`.
#   usage: tests/bench/topology.sh [RUNS [SIZE...]]
# There are 8 hosts on 4 leaves. LINK and SPINE set the rates in Mbit/s, which must be low enough for
# the links to set the pace, not the processors. Each time is the median of RUNS (default 3).
# ALGORITHMS lists those to ask for (default: auto ring).
set -euo pipefail
export LC_ALL=C HWLOC_COMPONENTS=-gl
BUILD=$(realpath "${BUILD:-$(dirname "$0")/../../build/release}")
export BUILD PATH=$BUILD/launcher:$BUILD/tools:$PATH
link=${LINK:-400} spine=${SPINE:-300} shuffled=h5,h2,h8,h3,h1,h6,h4,h7

[ -n "${LAB:-}" ] || NETLAB_LEAVES=4 NETLAB_SPINE_RATE=${spine}mbit \
    exec "$(dirname "$0")/../labs/netlab" 8 1 "${link}mbit" "$0" "$@"

runs=${1:-3} sizes=("${@:2}")
[ ${#sizes[@]} -gt 0 ] || sizes=(4M 16M)

# measure ALGORITHM SIZE FABRUN-FLAG...: prints fabbench's result.
measure() {
    fabrun --rsh "$LAB/on" --host "$shuffled" -N 1 -x FABCOLL_TRANSPORT=tcp "${@:3}" \
        fabbench allreduce --algo "$1" -m "$2" -i 1 --json </dev/null | jq -c '.results[0]'
}

# predict ALGORITHM SIZE FABTOPO-FLAG...: prints seconds.
predict() {
    fabtopo predict allreduce "$LAB/topology.conf" --hosts "$shuffled" --ranks-per-host 1 --tcp \
        --link "${link}M" --spine-link "${spine}M" --algo "$1" --size "$2" "${@:3}" --json | jq .seconds
}

# median RESULTS: prints seconds, and the algorithm that ran.
median() {
    jq -rs 'sort_by(.mean_us)[length / 2 | floor] | "\(.mean_us / 1e6) \(.algorithm)"' <<<"$1"
}

echo "Hosts' links carry $link Mbit/s, and leaves' $spine."
echo
echo "| size | asked for | order | ran | seconds | less time | predicted | error |"
echo "|--:|---|---|---|--:|--:|--:|--:|"
for size in "${sizes[@]}"; do
    for algorithm in ${ALGORITHMS:-auto ring}; do
        listed='' seated=''
        for ((run = 0; run < runs; run++)); do
            listed+=$(measure "$algorithm" "$size")
            seated+=$(measure "$algorithm" "$size" --topology "$LAB/topology.conf")
        done
        {
            echo "hostfile $(median "$listed") $(predict "$algorithm" "$size" --ignore-topology)"
            echo "topology $(median "$seated") $(predict "$algorithm" "$size")"
        } | awk -v size="$size" -v asked="$algorithm" '
            NR == 1 { listed = $2 }
            { printf "| %s | %s | %s | %s | %.3f | %.0f%% | %.3f | %+.1f%% |\n", size, asked, $1, $3, $2,
                     100 * (1 - $2 / listed), $4, 100 * ($4 / $2 - 1) }'
    done
done
