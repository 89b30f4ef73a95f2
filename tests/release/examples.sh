#!/bin/bash
# Runs the manual's examples as they are written: its C, and its commands on 8 hosts of netlab.
# Others run the rest: distribution.sh those that install, and tests/torch those of torch.md.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/labs/lab.sh
. "$SOURCE/tests/labs/lab.sh"
# shellcheck source=tests/release/pages.sh
. "$SOURCE/tests/release/pages.sh"

export FABCOLL_TIMEOUT=60
pages=("$SOURCE/README.md" "$SOURCE"/docs/*.md)

# Makes pkg-config find the build tree, where the README has it look.
use_build() {
    [ -z "${SANITIZED:-}" ] || omit "only a sanitized program can use a sanitized library"
    need cc pkg-config
    export HOME=$PWD PKG_CONFIG_PATH=$PWD/.local/lib/pkgconfig
    mkdir -p "$PKG_CONFIG_PATH"
    sed "s|^libdir=.*|libdir=$BUILD/runtime/.libs|; s|^includedir=.*|includedir=$SOURCE/include|" \
        "$BUILD/fabcoll.pc" >"$PKG_CONFIG_PATH/fabcoll.pc"
}

# run_c FILE: a whole program, or else statements with perhaps a static function before them.
run_c() {
    local flags
    read -ra flags < <(pkg-config --cflags --libs fabcoll)
    if grep -q '^int main' "$1"; then
        cp "$1" program.c
    else
        sed -nE 's/^fab_status (\w+)\(.*/#define \1(...) checked(\1(__VA_ARGS__))/p' \
            "$SOURCE/include/fabcoll.h" >checks.inc
        sed -n '/^static/,/^}/p' "$1" >functions.inc
        sed '/^static/,/^}/d' "$1" >statements.inc
        cp "$SOURCE/tests/release/snippet.c.in" program.c
    fi
    succeeds fabcc -Wall -Wno-unused -Werror program.c "${flags[@]}" -lm -o program
    run fabrun -np 2 ./program
}

test_the_c_examples_run() {
    use_build
    local page number total=0
    for page in "${pages[@]}"; do
        for ((number = 1; ; number++, total++)); do
            fenced_block c "$number" "$page" >example || break
            echo "example $number of $page"
            run_c example
            expect_status 0
        done
    done
    ((total >= 6)) || fail "only $total examples were found"
}

test_a_failing_c_example_is_caught() {
    use_build
    echo 'fab_broadcast(comm, send, count, FAB_F32, size, NULL);' >example
    run_c example
    expect_status 1
    expect_match err 'the root is 2'
}

# stand_in NAME COMMAND
stand_in() {
    printf '#!/bin/bash\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

# What the examples expect to find. Benchmarks are cut short, since the last option wins.
# shellcheck disable=SC2016 # for the stand-ins to expand
furnish() {
    mkdir -p bin build
    stand_in ssh 'exec /run/lab/on "$@"'
    stand_in ibnetdiscover 'cat /run/lab/topology.conf'
    stand_in fabbench "exec ${BUILD@Q}/tools/fabbench \"\$@\" --sizes 1K --iterations 1"
    export PATH=$PWD/bin:$PATH
    ln -s "$BUILD" build/release
    ln -s "$SOURCE"/{examples,tests} .
    printf 'h%d\n' 1 5 2 6 >hosts
    echo 0123456789abcdef0123456789abcdef | tee .job-secret >fabagg.key
    fenced_block c 1 "$SOURCE/README.md" >app.c
}

has_listener() {
    "$LAB/on" "$1" ss -Hltn | grep -q .
}

# run_commands PAGE. What follows `$ fabtopo` must be in its output, and what follows `sw$ ` is a
# daemon on the switch. fabinfo may find fault with a busy lab.
run_commands() (
    local line exact=false lines
    local command='^([A-Z_]+=[^ ]* )*(cc|export|fab(agg|bench|cc|cxx|info|run|topo)|ibnetdiscover|\./app)( |$)'
    mapfile -t lines < <(shell_lines "$1")
    for line in "${lines[@]}"; do
        if [[ $line == 'sw$ '* ]]; then
            "$LAB/on" sw "${line#* }" >daemon.log 2>&1 &
            until has_listener sw; do
                kill -0 $! || fail "$line: $(<daemon.log)"
                sleep 0.1
            done
        elif [[ ${line#*'$ '} =~ $command ]]; then
            exact=false
            # That fabric is another project's file.
            [[ $line != *dgx-ndr-4rail.txt* ]] || continue
            [[ $line != '$ fabtopo'* ]] || exact=true
            echo "$line" >>ran
            eval "${line#*'$ '}" >out 2>err || [[ $? == 1 && $line == *fabinfo* ]] ||
                fail "$1: $line"$'\n'"$(tail out err)"
        elif $exact && [ "$line" != ... ]; then
            grep -qF -- "$line" out || fail "$1 shows '$line', but the output is"$'\n'"$(<out)"
        fi
    done
)

all_commands_run() {
    local page
    furnish
    for page in "${pages[@]}"; do
        # Measurements take long, and need the hosts that the page describes.
        [[ $page == */performance.md || $page == */torch.md ]] || run_commands "$page"
    done
    (($(wc -l <ran) >= 30)) || fail "only these ran: $(<ran)"

    echo '    fabrun -np 2 --no-such-flag ./app' >page
    ! run_commands page || fail "a wrong command passed"
    printf '    $ fabtopo predict allreduce --ranks 2\n    predicted time    none\n' >page
    ! run_commands page || fail "wrong output passed"
}

test_the_commands_run() {
    use_build
    NETLAB_LEAVES=2 in_netlab 8 1 none all_commands_run
}

run_tests "$@"
