#!/usr/bin/env bash
# Runs the kernels of every instruction set: natively where this processor has it, else emulated.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

# build_kernels COMPILER FLAGS-AND-SOURCES...
build_kernels() {
    [ -z "${SANITIZED:-}" ] || omit "this build does not use the sanitizers"
    need "$1"
    RUN_SECONDS=600 succeeds "$@" -o kernels -std=c11 -D_GNU_SOURCE -O2 -ffp-contract=off -pthread \
        -Wall -Wextra -Werror -I"$SOURCE" -I"$SOURCE/include" "$SOURCE"/base/{copy,last_error,status}.c \
        "$SOURCE"/coll/reduce/{fold,reduction,scalar,user_op}.c \
        "$SOURCE"/tests/reduce/{kernels,reference}.c -lm
}

test_scalar() {
    succeeds "$BUILD/tests/reduce/kernels" scalar
}

test_avx2() {
    if grep -qw avx2 /proc/cpuinfo; then
        succeeds "$BUILD/tests/reduce/kernels" avx2
    else
        omit "this processor has no avx2"
    fi
}

test_avx512() {
    if grep -qw avx512bw /proc/cpuinfo; then
        succeeds "$BUILD/tests/reduce/kernels" avx512
    elif grep -qw avx2 /proc/cpuinfo; then
        build_kernels clang "$SOURCE/tests/reduce/avx512_lowered.c" "$SOURCE/coll/reduce/avx2.c"
        succeeds ./kernels avx512
    else
        omit "this processor has no avx2"
    fi
}

test_neon() {
    if [ "$(uname -m)" = aarch64 ]; then
        succeeds "$BUILD/tests/reduce/kernels" neon
    else
        need qemu-aarch64
        build_kernels aarch64-linux-gnu-gcc -static "$SOURCE"/coll/reduce/{isa,neon}.c
        succeeds qemu-aarch64 ./kernels neon
    fi
}

run_tests "$@"
