#!/bin/bash
# Times whole jobs that start, AllReduce once and exit, on this host. Run it on a quiet machine,
# after `./dev test` has built the programs.
#   usage: tests/bench/launch.sh [RUNS [RANKS...]]
# The contestants take turns, and each figure is the median of RUNS (default 5). Open MPI takes
# part up to 64 ranks. Memory is the proportional set size, from one more run.
set -euo pipefail
export LC_ALL=C HWLOC_COMPONENTS=-gl
BUILD=${BUILD:-$(dirname "$0")/../../build/release}
fabrun=$BUILD/launcher/fabrun programs=$BUILD/tests/launcher

runs=${1:-5} sizes=("${@:2}")
[ ${#sizes[@]} -gt 0 ] || sizes=(64 128 256 512 1024)

# job CONTESTANT RANKS
job() {
    case $1 in
    fabcoll) "$fabrun" -np "$2" "$programs/sum" ;;
    bare-pmix) "$fabrun" -np "$2" "$programs/client" ;;
    open-mpi) mpirun --allow-run-as-root --oversubscribe -np "$2" "$programs/mpi_sum" ;;
    esac </dev/null
}

microseconds() {
    local began=${EPOCHREALTIME/./} output
    if ! output=$(job "$@") || [ "$output" != "ok $2" ]; then
        echo "launch.sh: $1 failed on $2 ranks" >&2
        return 1
    fi
    echo $((${EPOCHREALTIME/./} - began))
}

median() {
    xargs -n 1 <<<"$1" | sort -n | awk '{ t[NR] = $1 } END { print int((t[int((NR + 1) / 2)] + t[int(NR / 2) + 1]) / 2) }'
}

echo "| ranks | program | seconds | ms a rank | time ÷ fabcoll's | MiB a rank | launcher MiB |"
echo "|--:|---|--:|--:|--:|--:|--:|"
for ranks in "${sizes[@]}"; do
    contestants=(fabcoll bare-pmix)
    ((ranks > 64)) || contestants+=(open-mpi)
    declare -A times=()
    for ((run = 0; run < runs; run++)); do
        for contestant in "${contestants[@]}"; do
            times[$contestant]+=" $(microseconds "$contestant" "$ranks")"
        done
    done
    for contestant in "${contestants[@]}"; do
        REPORT_MEMORY=1 job "$contestant" "$ranks" |
            awk -v ranks="$ranks" -v name="$contestant" -v time="$(median "${times[$contestant]}")" \
                -v ours="$(median "${times[fabcoll]}")" '
                { mib[$1] += $3 / 1024 }
                END { printf "| %d | %s | %.2f | %.1f | %.2f | %.2f | %.0f |\n", ranks, name, time / 1e6,
                             time / 1e3 / ranks, time / ours, mib["rank"] / ranks, mib["daemon"] }'
    done
done
