#!/bin/bash
# Prints the instructions of an 8-byte AllReduce on two ranks of one host, and what the journal and
# FABCOLL_TRACE add. It builds the library once more without the journal's hooks, and needs valgrind.
# Counts do not depend on the machine's load. The status is 1 if the journal adds 2% or more.
#   usage: tests/bench/recording.sh
set -euo pipefail
SOURCE=$(realpath "$(dirname "$0")/../..")
BUILD=$(realpath "${BUILD:-$SOURCE/build/release}")
CALLS=200
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

make -s -C "$BUILD" tests/bench/instructions >/dev/null
"$SOURCE/configure" CPPFLAGS=-DFAB_RECORDS=0 --disable-dependency-tracking >/dev/null
make -s -j "$(nproc)" runtime/libfabcoll.la >/dev/null

# count LIBRARY-FOLDER: the median over the calls, each of which callgrind dumps by itself.
count() {
    rm -f counts*
    # shellcheck disable=SC2016 # for the ranks' shells to expand
    LD_LIBRARY_PATH=$1 "$BUILD/launcher/fabrun" -np 2 sh -c '[ "$RANK" = 0 ] || exec "$@"
        exec valgrind -q --tool=callgrind --toggle-collect=counted --dump-after=counted \
            --callgrind-out-file=counts "$@"' sh "$BUILD/tests/bench/instructions" "$CALLS"
    sed -n 's/^totals: //p' counts.* | sort -n | sed -n "$((CALLS / 2))p"
}

bare=$(count "$folder/runtime/.libs")
usual=$(count "$BUILD/runtime/.libs")
traced=$(FABCOLL_TRACE=$folder count "$BUILD/runtime/.libs")
awk -v bare="$bare" -v usual="$usual" -v traced="$traced" 'BEGIN {
    printf "without the journal  %d\n", bare
    printf "by default           %d  +%.2f%%\n", usual, 100 * (usual / bare - 1)
    printf "with FABCOLL_TRACE   %d  +%.2f%%\n", traced, 100 * (traced / bare - 1)
    exit !(usual > bare && usual < 1.02 * bare) }'
