#!/usr/bin/env bash
# What libpmix allocates for a rank is given back, but for what its own start-up loses.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

# With the plain build, and a leak checker that follows whole stacks.
join_and_leave() {
    echo leak:pmix_rte_init >known
    run fabrun -np 3 env LD_LIBRARY_PATH="$BUILD/runtime/.libs" LD_PRELOAD=liblsan.so.0 \
        LSAN_OPTIONS=fast_unwind_on_malloc=0:suppressions=known \
        "$BUILD/tests/collectives/.libs/scenario" describe_world
}

test_a_rank_gives_back_what_pmix_gave_it() {
    [ -z "${SANITIZED:-}" ] || omit "it brings its own leak checker"
    for FABCOLL_TRANSPORT in shm tcp; do
        export FABCOLL_TRANSPORT
        join_and_leave
        expect_status 0
        expect_match out '^rank 2 of 3'
        expect_no_match err 'LeakSanitizer|cannot be preloaded'
    done
}

run_tests "$@"
