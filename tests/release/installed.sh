#!/bin/bash
# What a user gets from make install. `make installcheck` runs this, with the folders in
# BINDIR, LIBDIR, INCLUDEDIR and MANDIR.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/release/pages.sh
. "$SOURCE/tests/release/pages.sh"

: "${BINDIR:?run make installcheck}" "${LIBDIR:?}" "${INCLUDEDIR:?}" "${MANDIR:?}"
unset LD_LIBRARY_PATH MAKEFLAGS MAKELEVEL
export PATH=$BINDIR:${PATH#"$BUILD/launcher:$BUILD/tools:"} PKG_CONFIG_PATH=$LIBDIR/pkgconfig
strict=(-Wall -Wextra -pedantic -Werror)

# expect_installed_libraries COUNT PROGRAM
expect_installed_libraries() {
    succeeds ldd "$2"
    expect_equal "$(grep -E 'lib(fabcoll|mpi_abi)' out | grep -cF "=> $LIBDIR/")" "$1"
}

test_the_tools_run_with_no_library_path() {
    local tool
    for tool in fabagg fabbench fabcc fabcxx fabinfo fabrun fabtopo; do
        succeeds "$BINDIR/$tool" --version
        [ -s "$MANDIR/man1/$tool.1" ] || fail "$tool has no man page"
    done
    expect_installed_libraries 1 "$BINDIR/fabbench"
}

test_programs_build_through_pkg_config() {
    need pkg-config cc c++
    local flags
    read -ra flags < <(pkg-config --cflags --libs fabcoll)
    succeeds cc -std=c99 "${strict[@]}" "$SOURCE/examples/hello.c" "${flags[@]}" -o hello
    succeeds c++ -std=c++17 "${strict[@]}" "$SOURCE/examples/train.cpp" "${flags[@]}" -o train
    expect_installed_libraries 1 hello
    succeeds fabrun -np 2 ./hello
    expect_match out '^rank 1 of 2: the ranks add up to 1$'
    succeeds fabrun -np 2 ./train
}

test_programs_build_through_cmake() {
    need cmake make cc c++
    local cmake=(cmake -S . -B build -DCMAKE_PREFIX_PATH="${LIBDIR%/lib*}")
    cp "$SOURCE"/examples/train.cpp .
    cp "$SOURCE"/examples/hello.c app.c
    fenced_block cmake 1 "$SOURCE/docs/install.md" >CMakeLists.txt
    succeeds "${cmake[@]}"
    succeeds cmake --build build
    expect_installed_libraries 1 build/app
    succeeds fabrun -np 2 build/app
    expect_match out '^rank 1 of 2: the ranks add up to 1$'

    # The target must raise the project's standard to what the header needs.
    sed -i 's/(app C)/(app C CXX)/; s/app\.c/train.cpp/' CMakeLists.txt
    succeeds "${cmake[@]}" -DCMAKE_CXX_STANDARD=11
    succeeds cmake --build build

    sed -i 's/fabcoll [0-9.]* /fabcoll 99 /' CMakeLists.txt
    run "${cmake[@]}"
    expect_status 1
    expect_match err 'version "99"'
}

test_mpi_programs_build_and_no_other_mpi_is_shadowed() {
    need cc
    succeeds fabcc "$SOURCE/examples/mpi_hello.c" -o mpi_hello
    succeeds fabrun -np 2 ./mpi_hello
    expect_match out '^rank 1 of 2 on fabcoll'
    expect_installed_libraries 2 mpi_hello
    expect_equal "$(fabcc --showme:incdirs) $(fabcc --showme:libdirs)" "$INCLUDEDIR/fabcoll $LIBDIR/fabcoll"
}

test_an_unprivileged_user_can_build_and_run() {
    local user=(env -i PATH="$BINDIR:/usr/bin:/bin" HOME=/nonexistent HWLOC_COMPONENTS=-gl)
    if [ "$EUID" = 0 ]; then
        need setpriv
        user=(setpriv --reuid 65534 --regid 65534 --clear-groups "${user[@]}")
        "${user[@]}" test -e "$BINDIR" || skip "other users cannot reach $BINDIR"
        chown 65534 .
    fi
    install -m 644 "$SOURCE/examples/mpi_hello.c" .
    succeeds "${user[@]}" fabcc mpi_hello.c -o mpi_hello
    succeeds "${user[@]}" fabrun -np 2 ./mpi_hello
    expect_match out '^rank 1 of 2 on fabcoll'
    succeeds "${user[@]}" fabrun -np 2 fabbench allreduce,allgather,alltoall -m 1M -i 1 --check
    expect_equal "$(grep -c ' ok .* shm$' out) $(<err)" "3 "
    succeeds "${user[@]}" fabtopo predict allreduce --ranks 8
    run "${user[@]}" fabinfo
    expect_match out FABCOLL_
}

run_tests "$@"
