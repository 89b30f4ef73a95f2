#!/bin/bash
# What a user gets from make install.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

test_installed_files_work_with_no_library_path() {
    [ -z "${SANITIZED:-}" ] || omit "only a sanitized program can use a sanitized library"
    need make pkg-config cc c++
    local prefix=$PWD/prefix flags
    unset LD_LIBRARY_PATH MAKEFLAGS MAKELEVEL

    # The prefix is built into the programs, so this needs a build of its own.
    mkdir build
    succeeds env -C build "$SOURCE/configure" --prefix="$prefix" CFLAGS=-O0 CXXFLAGS=-O0 \
        --disable-dependency-tracking
    RUN_SECONDS=600 succeeds make -C build -j "$(nproc)" install
    export PATH=$prefix/bin:/usr/bin:/bin PKG_CONFIG_PATH=$prefix/lib/pkgconfig

    read -ra flags < <(pkg-config --cflags --libs fabcoll)
    succeeds cc -std=c99 -Wall -Wextra -pedantic -Werror "$SOURCE/examples/hello.c" "${flags[@]}" -o hello
    succeeds c++ -std=c++17 -Wall -Wextra -pedantic -Werror "$SOURCE/examples/train.cpp" "${flags[@]}" -o train
    succeeds ldd hello prefix/bin/fabbench
    expect_equal "$(grep -c "libfabcoll.* => $prefix/lib/" out)" 2

    succeeds fabrun -np 2 ./hello
    expect_match out '^rank 1 of 2: the ranks add up to 1$'
    succeeds fabrun -np 2 ./train
    succeeds fabrun -np 2 fabbench allreduce -m 1K -i 1 --check
    expect_match out ' ok '
    expect_match prefix/share/man/man1/fabbench.1 '^\.TH FABBENCH'

    succeeds fabcc "$SOURCE/examples/mpi_hello.c" -o mpi_hello
    succeeds fabrun -np 2 ./mpi_hello
    expect_match out '^rank 1 of 2 on fabcoll'
    succeeds ldd mpi_hello
    expect_equal "$(grep -Ec "lib(fabcoll|mpi_abi).* => $prefix/lib/" out)" 2
    expect_equal "$(find prefix/include prefix/lib -maxdepth 1 -name '*mpi*')" ""

    succeeds make -C build uninstall
    expect_equal "$(find prefix ! -type d)" ""
}

run_tests "$@"
