#!/bin/bash
# One program, built against Open MPI and against fabcoll, must print the same.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

export FABCOLL_TIMEOUT=60
program=$BUILD/tests/mpi/conformance

# notes_of RANKS FILE COMMAND...
notes_of() {
    succeeds "${@:3}"
    expect_equal "$(grep -c ': end of ' out)" $((6 * $1))
    mv out "$2"
}

expect_same() {
    diff "$1" "$2" >differences || fail "$1 and $2 differ:"$'\n'"$(head -n 30 differences)"
}

agree() {
    notes_of "$1" shm fabrun -np "$1" "$program-fabcoll"
    notes_of "$1" tcp env FABCOLL_TRANSPORT=tcp fabrun -np "$1" "$program-fabcoll"
    expect_same shm tcp
    expect_no_match shm 'another class|lost buffer'
    # Open MPI is not ours to sanitize.
    [ -z "${SANITIZED:-}" ] || return 0
    need mpirun.openmpi
    notes_of "$1" openmpi mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none \
        --mca mpi_yield_when_idle 1 --mca pml ob1 --mca btl self,vader -np "$1" "$program-openmpi"
    expect_same openmpi shm
}

test_one_rank() { agree 1; }
test_two_ranks() { agree 2; }
test_five_ranks() { agree 5; }

run_tests "$@"
