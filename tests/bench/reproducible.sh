#!/bin/bash
# Prints the time of a reproducible f32 AllReduce over the default one's, for one job.
#   usage: tests/bench/reproducible.sh FABRUN-FLAG...
# The two take turns, and each ratio is the median of RUNS (default 3). SIZES is as fabbench's -m.
set -euo pipefail
export LC_ALL=C
BUILD=$(realpath "${BUILD:-$(dirname "$0")/../../build/release}")

# measure FABBENCH-FLAG...
measure() {
    "$BUILD/launcher/fabrun" "${job[@]}" "$BUILD/tools/fabbench" allreduce -m "${SIZES:-16:4M}" \
        -f 64 -t 0.1 --json "$@" </dev/null
}

job=("$@")
for _ in $(seq "${RUNS:-3}"); do
    { measure && measure --reproducible; } | jq -s '[.[].results] | transpose[] |
        {bytes: .[0].bytes, ratio: (.[1].p50_us / .[0].p50_us),
         algorithms: "\(.[1].algorithm) against \(.[0].algorithm)"}'
done | jq -rs 'group_by(.bytes)[] | sort_by(.ratio)[length / 2 | floor] |
    "\(.bytes)\t\(.ratio * 100 | round / 100)\t\(.algorithms)"'
