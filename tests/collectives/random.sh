#!/usr/bin/env bash
# Seeded random calls on every link that needs no RDMA device. SEED picks other cases.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/labs/lab.sh
. "$SOURCE/tests/labs/lab.sh"

export FABCOLL_TIMEOUT=60
seed=${SEED:-1}
random=$BUILD/tests/collectives/random

# random_cases RANKS CASES MAX-BYTES [FABRUN-FLAG...]
random_cases() {
    local cases=$2
    [ -z "${SANITIZED:-}" ] || cases=$((cases / 3))
    succeeds fabrun -np "$1" "${@:4}" "$random" --seed "$seed$1" --cases "$cases" --max-bytes "$3"
    expect_match out "^passed $cases cases"
}

# few_and_many_ranks TRANSPORT
few_and_many_ranks() {
    local ranks
    for ranks in 2 3 4; do
        random_cases "$ranks" 150 8M
    done
    for ranks in 5 6 7 8; do
        random_cases "$ranks" 80 1M
    done
    random_cases 13 40 256K
    expect_match out "^transports $1$"
}

test_one_rank() {
    random_cases 1 300 1M
}

test_shared_memory() {
    few_and_many_ranks shm
}

test_tcp() {
    seed=${seed}0 FABCOLL_TRANSPORT=tcp few_and_many_ranks tcp
}

test_with_the_progress_thread() {
    FABCOLL_PULLS=1 FABCOLL_PROGRESS_THREAD=1 random_cases 3 150 2M
}

test_every_algorithm_on_one_host() {
    succeeds fabrun -np 3 "$random" --every-algorithm --seed "$seed" --max-bytes 1M
    expect_match out '^algorithm ring ran [1-9]'
}

# on_hosts RANKS FABRUN-FLAG...
on_hosts() {
    random_cases "$1" 100 2M "${@:2}" --rsh "$LAB/on"
    expect_match out '^transports shm tcp$'
    succeeds fabrun -np "$@" --rsh "$LAB/on" "$random" --every-algorithm --seed "$seed" \
        --max-bytes 500K
    cat out >>all
}

unequal_and_interleaved_hosts() {
    succeeds fabrun -np 5 --host h1:2,h2:2,h3:1 --map-by node --rsh "$LAB/on" \
        "$BUILD/tests/collectives/scenario" describe_world
    expect_match out '^rank 3 of 5 on host 0 of 3'
    expect_match out '^rank 4 of 5 on host 1 of 3'

    on_hosts 5 --host h1:2,h2:2,h3:1 --map-by node
    on_hosts 6 --host h1:3,h2:1,h3:2
    on_hosts 4 --host h1:2,h2:2 --aggregators h3
    succeeds fabrun -np 2 "$random" --every-algorithm --max-bytes 1K
    awk '$1 == "algorithm" { runs[$2] += $4 } END { for (name in runs) print name, runs[name] }' \
        all out >totals
    expect_match totals '^ring '
    expect_no_match totals ' 0$'
}

test_every_algorithm_across_hosts() {
    in_netlab 3 1 none unequal_and_interleaved_hosts
}

# Open MPI 4.1's AVX kernels saturate 8- and 16-bit sums, where all else wraps.
test_against_open_mpi() {
    local ranks
    need mpirun.openmpi
    [ -x "$BUILD/tests/collectives/against_mpi" ] || skip "Open MPI's headers are not installed"
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 # Open MPI's own
    for ranks in 2 3 6; do
        succeeds mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none -np "$ranks" \
            --mca op ^avx --mca pml ob1 --mca btl self,vader --mca mpi_yield_when_idle 1 \
            "$BUILD/tests/collectives/against_mpi" --seed "$seed$ranks" --cases 255 --max-bytes 1M
        expect_match out '^passed 255 cases'
    done
}

run_tests "$@"
