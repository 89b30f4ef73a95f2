#!/bin/bash
# The standard ABI, with MPICH's header and compiler as the other side of it.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

export FABCOLL_TIMEOUT=60 LC_ALL=C MPICH_CC=cc
mpich=$SOURCE/build/launchers/mpich
ours=$SOURCE/bindings/mpi/include
library=$BUILD/bindings/mpi/.libs/libmpi_abi.so.1

need_mpich() {
    [ -z "${SANITIZED:-}" ] || omit "only a sanitized program can use a sanitized library"
    [ -x "$mpich/bin/mpicc_abi" ] || skip "run tests/boot/get-launchers mpich"
}

# functions_in HEADER
functions_in() {
    cc -E -P "$1" | grep -v '^ *typedef' | grep -Eo '\bP?MPI_[A-Z][a-z_][A-Za-z0-9_]* ?\(' | tr -d ' (' | sort -u
}

test_the_library_has_every_function_and_nothing_else() {
    need cc nm readelf
    functions_in "$ours/mpi.h" >declared
    nm -D --defined-only "$library" | awk '{ print $3 }' | sort >defined
    expect_match declared '^PMPI_Allreduce_init_c$'
    diff declared defined
    succeeds readelf -d "$library"
    expect_match out 'soname: \[libmpi_abi\.so\.1\]'
}

test_constants_and_types_are_the_standards() {
    need_mpich
    local header=$mpich/include/mpi_abi.h name
    {
        echo '#include HEADER'
        echo '#include <cstddef>'
        echo '#include <iostream>'
        echo '#include <typeinfo>'
        echo 'using namespace std; int main() {'
        for name in $({ cc -E -dM "$header" && cc -E -P "$header"; } |
            grep -Eo '\bMPI_[A-Z0-9_]+\b' | sort -u | grep -Ev '^MPI_(H_ABI|SOURCE|TAG|ERROR)$'); do
            echo "cout << \"$name \" << (long long)$name << endl;"
        done
        # MPICH has names of its own for the structs behind the tool interface's handles.
        for name in $(functions_in "$header" | grep -v MPI_T_) MPI_Aint MPI_Count MPI_Offset; do
            echo "cout << \"$name \" << typeid($name).name() << endl;"
        done
        for name in SOURCE TAG ERROR; do
            echo "cout << offsetof(MPI_Status, MPI_$name) << ' ' << sizeof(MPI_Status) << endl;"
        done
        echo '}'
    } >show.cpp
    succeeds c++ -DHEADER="\"$header\"" show.cpp -o show-theirs
    succeeds c++ -DHEADER="\"$ours/mpi.h\"" show.cpp -o show-ours
    ./show-theirs >theirs
    expect_match theirs '^MPI_COMM_WORLD 257$'
    expect_match theirs '^MPI_Send F'
    ./show-ours | diff theirs -
}

test_a_program_built_by_mpich_runs_on_fabcoll() {
    need_mpich
    succeeds "$mpich/bin/mpicc_abi" -O1 "$SOURCE/tests/bench/yardstick.c" -o yardstick
    for collective in allreduce allgather alltoall; do
        FABCOLL_LOG=info succeeds fabrun -np 3 env LD_PRELOAD="$library" ./yardstick "$collective" 0.01 8 65536
        expect_match err '3 ranks on 1 hosts'
        expect_match out "^$collective 65536 "
    done
}

run_tests "$@"
