#!/bin/bash
# The MPI layer by itself. The cases are in cases.c.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

export FABCOLL_TIMEOUT=60
cases=$BUILD/tests/mpi/cases

passes() {
    succeeds fabrun -np 3 "$cases" "$1"
}

test_a_profiler_can_wrap_a_function() { passes profiling; }
test_persistent_calls_start_in_any_order() { passes persistent_calls_start_in_any_order; }
test_requests_keep_what_is_freed() { passes requests_keep_what_is_freed; }
test_flushing_makes_room() { succeeds "$cases" flushing_makes_room; }
test_counts_beyond_an_int() { succeeds "$cases" counts_beyond_an_int; }
test_buffers_in_odd_places() { passes odd_places; }
test_threads() { passes threads; }
test_an_operation_may_call_the_layer() { passes an_operation_may_call_the_layer; }
test_memory_and_handles() { passes memory_and_handles; }
test_refusals_name_their_cause() { passes refusals; }

test_abort_ends_the_job_with_its_code() {
    run fabrun -np 3 "$cases" aborts
    expect_status 42
    expect_match out 'last words'
    expect_match err 'rank 2: MPI_Abort was called with code 42'
}

test_an_unsupported_function_names_itself() {
    run "$cases" unsupported
    expect_status 55
    expect_match err 'rank 0: MPI_Win_fence: .*MPI_ERR_UNSUPPORTED_OPERATION'
}

test_ranks_that_disagree_are_named() {
    run fabrun -np 2 "$cases" disagreement
    expect_status 40
    expect_match err 'MPI_Allreduce: .*rank 0 .* count 1 but rank 1 .* count 2.*MPI_ERR_NOT_SAME'
}

test_a_time_limit_that_is_set_holds_for_messages() {
    FABCOLL_TIMEOUT=0.3 run "$cases" wait_for_nothing
    expect_status 16
    expect_match err 'MPI_Recv: .*timed out'
}

test_a_call_after_finalize_is_refused() {
    run "$cases" after_the_end
    expect_status 16
    expect_match err 'MPI_Barrier: it was called after MPI_Finalize'
}

run_tests "$@"
