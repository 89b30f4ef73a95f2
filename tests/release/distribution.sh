#!/bin/bash
# From a clone to a tarball, and from that to an installation, which installed.sh then tries.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

unset MAKEFLAGS MAKELEVEL LD_LIBRARY_PATH

need_plain_run() {
    [ -z "${SANITIZED:-}" ] || omit "this does not use the sanitized build"
}

# This is the one whole build here, so it is also the one by clang. The suite has run already; in
# the tarball all its programs are built, and a few are run.
test_a_clone_passes_distcheck_with_clang() {
    need_plain_run
    [ -e "$SOURCE/.git" ] || omit "this is not a git checkout"
    need git autoreconf make clang clang++
    local tarball flags=(CC=clang CXX=clang++ CFLAGS=-O0 CXXFLAGS=-O0 --disable-dependency-tracking)
    chmod 755 . # for the unprivileged user
    git -c safe.directory="$SOURCE" -C "$SOURCE" ls-files | sort >tracked
    mkdir clone
    tar -C "$SOURCE" -cT tracked | tar -C clone -x

    succeeds env -C clone autoreconf --install
    succeeds env -C clone ./configure "${flags[@]}"
    RUN_SECONDS=1800 succeeds make -C clone -j "${JOBS:-$(nproc)}" distcheck \
        DISTCHECK_CONFIGURE_FLAGS="${flags[*]}" TESTS='tests/tools/examples.sh tests/unit/base'
    expect_match out '^ok .*_unprivileged_'
    grep '^ok .*# SKIP' out && skip "make installcheck left out the tests above"

    tarball=$(sed -n 's/^Version: \(.*\)/fabcoll-\1.tar.gz/p' "$BUILD/fabcoll.pc")
    tar -tf "clone/$tarball" | cut -d / -f 2- | sort | comm -23 tracked - >left-out
    expect_equal "$(grep -Ev '^\.(ci/|gitignore)' left-out)" ""
}

# refused ARGUMENT...: in a tree of its own, since the source may have been configured in place.
refused() {
    ln -sf "$SOURCE"/{build-aux,configure,include} .
    run ./configure "$@"
    expect_status 1
}

test_what_is_missing_is_named_with_its_package() {
    need_plain_run
    refused CC=absent CXX=absent MAKE=absent PKG_CONFIG=absent
    expect_match err 'not found: a C compiler, .* install gcc g\+\+ make pkgconf\.$'
    refused PKG_CONFIG_LIBDIR="$PWD" PKG_CONFIG_PATH=
    expect_match err 'not found: libibverbs .* install libibverbs-dev libhwloc-dev libpmix-dev '
}

test_a_prefix_that_cannot_work_is_refused() {
    need_plain_run
    refused --prefix="$PWD/two words"
    expect_match err 'cannot install in a folder whose name has a space'
}

run_tests "$@"
