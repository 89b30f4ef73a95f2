#!/bin/bash
# fabcc and fabcxx, as they are in the build tree.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

export FABCOLL_TIMEOUT=60
unset LD_LIBRARY_PATH

test_programs_run_with_no_library_path() {
    [ -z "${SANITIZED:-}" ] || omit "only a sanitized program can use a sanitized library"
    need cc c++
    local strict=(-Wall -Wextra -pedantic -Werror) program
    succeeds fabcc -std=c99 "${strict[@]}" -c "$SOURCE/examples/mpi_hello.c" -o 'two words.o'
    succeeds fabcc 'two words.o' -o in-c
    succeeds fabcxx -std=c++11 "${strict[@]}" -x c++ "$SOURCE/examples/mpi_hello.c" -o in-c++
    for program in in-c in-c++; do
        succeeds fabrun -np 3 "./$program"
        expect_match out '^rank 2 of 3 on fabcoll .*: the ranks add up to 3$'
    done
}

test_build_systems_can_ask_for_the_flags() {
    FABCC_CC='cache my-cc' succeeds fabcc -show 'a;b.c'
    expect_match out "^cache my-cc -I[^ ]*/include 'a;b\\.c' -L.* -lmpi_abi$"
    FABCC_CXX=my-c++ succeeds fabcxx -c -show a.cpp
    expect_match out '^my-c\+\+ -I[^ ]* -c a\.cpp$'
    [ -f "$(fabcc --showme:incdirs)/mpi.h" ]
    [ -f "$(fabcc -showme:libdirs)/libmpi_abi.so.1" ]
    succeeds fabcc -v
}

test_failures_are_passed_on() {
    run fabcc missing.c
    expect_status 1
    expect_match err 'missing\.c'
    run fabcxx
    expect_status 2
    expect_match err '^usage: fabcxx'
}

run_tests "$@"
