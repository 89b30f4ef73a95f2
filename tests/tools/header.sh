#!/bin/bash
# fabcoll.hpp. The cases are in header_cases.cpp.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

passes() {
    succeeds fabrun -np 3 "$BUILD/tests/tools/header-cases" "$1"
}

test_even_collectives() { passes even; }
test_uneven_collectives() { passes uneven; }
test_requests_and_messages() { passes requests; }
test_probes_and_cancelling() { passes probes; }
test_operations_of_the_users_own() { passes operations; }
test_communicators_and_their_lifetimes() { passes communicators; }

test_registered_memory() { passes registered_memory; }

test_errors_are_exceptions() {
    succeeds "$BUILD/tests/tools/header-cases" errors
}

test_an_exception_on_one_rank_ends_the_job() {
    RUN_SECONDS=30 run fabrun -np 3 "$BUILD/tests/tools/header-cases" lone_exception
    expect_status 1
    expect_match err 'rank 1 gives up'
}

test_an_unknown_element_type_does_not_compile() {
    need c++
    echo '#include <fabcoll.hpp>
        void f(fabcoll::comm &c, ELEMENT *p) { c.broadcast(p, 1, 0); }' >use.cpp
    succeeds c++ -std=c++17 -fsyntax-only -I"$SOURCE/include" -DELEMENT=short use.cpp
    run c++ -std=c++17 -fsyntax-only -I"$SOURCE/include" -DELEMENT='long double' use.cpp
    expect_status 1
    expect_match err 'does not know this element type'
}

run_tests "$@"
