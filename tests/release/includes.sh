#!/bin/bash
# Includes point one way, as the file `layers` lays down.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

folders=(base bindings coll examples include launcher runtime tools topo)

# Prints FILE HEADER for each include in the tree here. A system header keeps its first bracket.
list_includes() {
    grep -rE --include='*.[ch]' --include='*.[ch]pp' '^ *# *include *["<]' "${folders[@]}" |
        sed -E 's/: *# *include *"?/ /; s/[">].*//'
}

wrong_includes() {
    list_includes | awk '
        function layer(path,    name, best) {
            for (name in below)
                if (index(path "/", name "/") == 1 && length(name) > length(best)) best = name
            return best
        }
        function reaches(from, to,    lower, n) {
            for (n = split(below[from], lower); n > 0; n--)
                if (reaches(lower[n], to)) return 1
            return from == to
        }
        function within(path, list,    folder, n) {
            for (n = split(list, folder); n > 0; n--)
                if (index(path, folder[n] "/") == 1) return 1
        }
        NR == FNR {
            name = $1; $1 = ""
            if (name ~ /^</) users[name] = $0
            else if (name ~ /^[a-z]/) below[name] = $0
            next
        }
        !layer($1) { print $1 " is in no layer"; next }
        {
            for (name in users)
                if (index($2, name) == 1 && !within($1, users[name])) print $1 " may not include " $2 ">"
            if (sub(/^</, "", $2) && !layer($2) || $2 !~ /\//) next
            if ($2 ~ /\.\./ || !reaches(layer($1), layer($2))) print $1 " may not include " $2
        }' "$SOURCE/tests/release/layers" -
    { list_includes | tsort >/dev/null; } 2>&1
}

test_includes_point_one_way() {
    cd "$SOURCE"
    expect_equal "$(wrong_includes 2>&1)" ""
}

# caught FILE HEADER REGEX: in a tree where that file includes that header.
caught() {
    mkdir -p "${folders[@]}" "${1%/*}"
    echo "#include $2" >"$1"
    wrong_includes >out || :
    expect_match out "$3"
    rm "$1"
}

test_wrong_includes_are_caught() {
    caught base/a.c '"topo/layout.h"' 'base/a.c may not include topo/layout.h'
    caught coll/a.c '<runtime/os/lock.h>' 'may not include'
    caught coll/a.c '"coll/../runtime/os/lock.h"' 'may not include'
    caught launcher/a.c '"coll/plan.h"' 'may not include'
    caught bindings/mpi/type/a.c '"base/status.h"' 'may not include'
    caught tools/a.c '"tests/unit/unit.h"' 'may not include'
    caught runtime/link/a.c '<infiniband/verbs.h>' 'may not include <infiniband/verbs.h>'
    caught runtime/new/a.c '<stdio.h>' 'is in no layer'
    echo '#include "base/a.h"' >base/b.h
    caught base/a.h '"base/b.h"' 'loop'
}

run_tests "$@"
