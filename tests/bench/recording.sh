#!/bin/bash
# Prints the time that the journal, and FABCOLL_TRACE, add to an 8-byte AllReduce on two ranks of one
# host. It builds the library once more, with a switch on the recorder's hooks.
#   usage: tests/bench/recording.sh
set -euo pipefail
SOURCE=$(realpath "$(dirname "$0")/../..")
BUILD=$(realpath "${BUILD:-$SOURCE/build/release}")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

make -s -C "$BUILD" launcher/fabrun tests/bench/recording >/dev/null
printf 'extern int recording;\n#define FAB_RECORDS recording\n' >switch.h
"$SOURCE/configure" --disable-dependency-tracking >/dev/null
make -s -j "$(nproc)" CPPFLAGS='-include switch.h' runtime/libfabcoll.la >/dev/null

time_calls() {
    printf '%-16s' "$1"
    LD_LIBRARY_PATH=$folder/runtime/.libs "$BUILD/launcher/fabrun" -np 2 "$BUILD/tests/bench/recording"
}

for _ in 1 2 3 4 5; do time_calls journal; done
FABCOLL_TRACE=$folder time_calls FABCOLL_TRACE | head -n 1
