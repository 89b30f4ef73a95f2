#!/bin/bash
# The library exports its header's functions and no more, and its ABI only grows from the last release.
# tests/mpi/abi.sh holds the MPI layer to the standard's.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

export LC_ALL=C
here=$SOURCE/tests/release
library=$BUILD/runtime/.libs/libfabcoll.so

need_plain_build() {
    [ -z "${SANITIZED:-}" ] || omit "a sanitizer adds symbols of its own"
    need gcc nm readelf "$@"
}

# exports LIBRARY: as NAME@@VERSION. The versions themselves are absolute symbols.
exports() {
    nm -D --defined-only "$1" | awk '$2 != "A" { print $3 }' | sort
}

# wrong_exports EXPORTS
wrong_exports() {
    grep -Ev '^fab_[a-z0-9_]+@@?FABCOLL_[0-9.]+$' "$1" | sed 's/^/not a versioned fab_*: /'
    gcc -E -P "$SOURCE/include/fabcoll.h" | grep -v ^typedef | grep -oE '\bfab_\w+\(' | tr -d '(' |
        sort -u | diff - <(sed 's/@.*//' "$1" | sort -u) |
        sed -n 's/^</not exported:/p; s/^>/not declared:/p'

    sed -n "s/.*<elf-symbol name='\([^']*\)' version='\([^']*\)'.*/\1@@\2/p" "$here/released.abi" |
        sort >released
    grep -wFf <(sed 's/.*@//' released) "$1" | diff released - |
        sed -n 's/^</gone from a released version:/p; s/^>/added to a released version:/p'
}

test_only_the_headers_functions_are_exported() {
    need_plain_build
    exports "$library" >exported
    expect_equal "$(wrong_exports exported)" ""
    succeeds readelf -d "$library"
    expect_match out 'soname: \[libfabcoll\.so\.0\]'
}

# export_is_caught SED-SCRIPT REGEX
export_is_caught() {
    exports "$library" | sed "$1" | sort >exported
    wrong_exports exported >out
    expect_match out "$2"
}

test_wrong_exports_are_caught() {
    need_plain_build
    export_is_caught '1i helper@@FABCOLL_9.9' '^not a versioned.* helper'
    export_is_caught 's/^fab_init@.*/fab_init/' '^not a versioned.* fab_init'
    export_is_caught '1i fab_fail@@FABCOLL_9.9' '^not declared: fab_fail'
    export_is_caught '/^fab_wait@/d' '^not exported: fab_wait'
    export_is_caught 's/^fab_init@.*/fab_init@@FABCOLL_9.9/' '^gone from .* fab_init'
    export_is_caught '1i fab_new@@FABCOLL_0.1' '^added to .* fab_new'
}

# without_appended_members OLD NEW: prints NEW, with the structs that start with their own size cut
# to what they were. libabigail 2.2 can excuse such members, but then excuses other changes too.
without_appended_members() {
    awk -F "'" -v OFS="'" '
        /<class-decl name=.fab_(opts|mem_desc). size-in-bits/ {
            if (NR == FNR) bits[$2] = $4
            else if ($4 + 0 > bits[$2] + 0) end = $4 = bits[$2]
        }
        /<data-member / { appended = end && $4 + 0 >= end + 0 }
        /<\/class-decl>/ { appended = end = 0 }
        NR > FNR && !appended' "$@"
}

# only_grows OLD NEW: both from describe-abi.
only_grows() {
    without_appended_members "$1.abi" "$2.abi" >cut.abi
    abidiff --no-added-syms --no-default-suppression "$1.abi" cut.abi &&
        ! grep -vxFf "$2.constants" "$1.constants"
}

test_the_abi_only_grows() {
    need_plain_build abidw abidiff
    succeeds "$here/describe-abi" "$SOURCE" "$BUILD" now
    only_grows "$here/released" now
}

# A library of two functions stands for the whole. It gets the header as a sed script leaves it.
describe_edited() {
    mkdir -p tree/{base,coll,include,runtime/api}
    cp "$SOURCE/runtime/fabcoll.map" tree/runtime
    sed "$2" "$SOURCE/include/fabcoll.h" >tree/include/fabcoll.h
    {
        echo '#include "fabcoll.h"'
        sed -nE 's/^(.* fab_(barrier|dtype_size)\(.*\));/\1 { return 0; }/p' tree/include/fabcoll.h
    } >tree/runtime/api/two.c
    "$here/describe-abi" tree . "$1"
}

test_growth_passes_and_breaks_are_caught() {
    need_plain_build abidw abidiff
    local edit append='/^} fab_opts;/i int more;'
    describe_edited old ''
    for edit in "$append" 's/FAB_F64 = 13,/& FAB_F128 = 14,/' '1i #define FAB_MORE 1'; do
        describe_edited new "$edit"
        only_grows old new || fail "this counted as a break: $edit"
    done
    for edit in '/ fab_barrier(/d' 's/fab_barrier(/&int more, /' 's/size_t fab_dtype_size/int fab_dtype_size/' \
        's/FAB_F64 = 13/FAB_F64 = 14/' 's/double timeout;/float timeout;/' 's/double timeout;/int more; &/' \
        '/const char \*algorithm;/d' 's/\(FAB_PERSISTENT *\)0x1U/\10x8U/' \
        "s/double timeout;/long timeout;/; $append"; do
        describe_edited new "$edit"
        ! only_grows old new >/dev/null || fail "this counted as growth: $edit"
    done
}

run_tests "$@"
