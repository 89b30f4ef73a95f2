# shellcheck shell=bash
# The harness of the script tests. A script defines functions named test_*, then calls run_tests.
# Each runs under `set -e` in its own subshell and empty folder. Arguments to the script pick
# tests by name. BUILD names the build folder; SOURCE is set here.

SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export SOURCE BUILD=${BUILD:-$SOURCE/build/release}
export PATH=$BUILD/launcher:$BUILD/tools:$PATH:/usr/sbin:/sbin
export HWLOC_COMPONENTS=-gl

fail() {
    printf '%s\n' "$*" >&2
    exit 1
}

# Gives up on a test that this machine cannot run. CI must be able to run them all.
skip() {
    [ -z "${CI:-}" ] || fail "cannot run in CI: $*"
    omit "$@"
}

# Leaves out a test that does not apply to this run, in CI too.
omit() {
    printf '%s\n' "$*"
    exit 77
}

need() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

# run COMMAND...: leaves its exit status in $status and its output in the files out and err.
run() {
    status=0
    timeout -k 5 "${RUN_SECONDS:-120}" "$@" >out 2>err || status=$?
}

expect_status() {
    [ "$status" = "$1" ] || fail "exit status $status, expected $1:"$'\n'"$(tail -n 30 out err)"
}

# succeeds COMMAND...: as run, and the status must be 0.
succeeds() {
    run "$@"
    [ "$status" = 0 ] || fail "exit status $status from: $*"$'\n'"$(tail -n 30 out err)"
}

# expect_match FILE REGEX
expect_match() {
    grep -Eq -- "$2" "$1" || fail "no line of $1 matches '$2':"$'\n'"$(tail -n 30 "$1")"
}

# expect_no_match FILE REGEX
expect_no_match() {
    ! grep -E -- "$2" "$1" || fail "a line of $1 matches '$2'"
}

# expect_equal ACTUAL EXPECTED
expect_equal() {
    [ "$1" = "$2" ] || fail "got '$1', expected '$2'"
}

# expect_json FILTER EXPECTED [FILE]: what jq makes of the file, by default out, on one line.
expect_json() {
    expect_equal "$(jq -c -r "$1" "${3:-out}")" "$2"
}

run_tests() {
    local names=("$@") number=0 failures=0 name folder begun
    [ $# -gt 0 ] || mapfile -t names < <(compgen -A function test_)
    echo "1..${#names[@]}"
    for name in "${names[@]}"; do
        number=$((number + 1))
        folder=$(mktemp -d) begun=$SECONDS
        (
            set -e
            cd "$folder"
            "$name"
        ) >"$folder.log" 2>&1 </dev/null
        case $? in
        0) echo "ok $number - ${name#test_}" ;;
        77) echo "ok $number - ${name#test_} # SKIP $(tail -n 1 "$folder.log")" ;;
        *)
            echo "not ok $number - ${name#test_}"
            sed 's/^/# /' "$folder.log"
            failures=$((failures + 1))
            ;;
        esac
        rm -rf "$folder" "$folder.log"
        ((SECONDS - begun < 2)) || echo "# test took $((SECONDS - begun)) s: ${0##*/} $name"
    done
    [ "$failures" = 0 ]
}
