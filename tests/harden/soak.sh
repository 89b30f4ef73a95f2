#!/usr/bin/env bash
# A long run keeps memory, mappings and descriptors flat. SOAK_SECONDS is the least time for which
# test_soak runs, over shared memory and TCP at once.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

# The C library counts what is in its threads' caches as allocated.
export FABCOLL_TIMEOUT=120 FABCOLL_LOG=none GLIBC_TUNABLES=glibc.malloc.tcache_count=0
soak=$BUILD/tests/harden/soak
exec 3>&1

soak_over() {
    local seconds=${SOAK_SECONDS:-0}
    mkdir "$1" && cd "$1"
    RUN_SECONDS=$((seconds + 300)) FABCOLL_TRANSPORT=$1 run fabrun -np 3 "$soak" "$seconds"
    sort out | sed "s/^/# $1, /" >&3
    expect_status 0
    expect_equal "$(grep -c ' flat:' out)" 15
}

test_soak() {
    soak_over shm &
    local shm=$! failed=0
    soak_over tcp &
    wait $! || failed=1
    wait $shm
    [ $failed = 0 ]
}

test_threads() {
    FABCOLL_TRANSPORT=shm FABCOLL_PROGRESS_THREAD=1 succeeds fabrun -np 3 "$soak" 0 threads
    FABCOLL_TRANSPORT=tcp FABCOLL_PROGRESS_THREAD=1 succeeds fabrun -np 2 "$soak" 0 threads
}

test_growth_is_found() {
    [ -z "${SANITIZED:-}" ] || omit "the sanitizers have their own heap"
    run fabrun -np 2 "$soak" 0 leak
    expect_status 1
    expect_match out 'mappings GROWING'
    expect_match out 'heap GROWING'
}

run_tests "$@"
