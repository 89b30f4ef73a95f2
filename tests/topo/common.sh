# shellcheck shell=bash
# What the topology tests share.
# shellcheck source=tests/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tap.sh"

# Files from real machines. They belong to other projects, so they are not in this repository.
SAMPLES=${SAMPLES:-$SOURCE/../shared/topologies}

need_samples() {
    [ -d "$SAMPLES" ] || omit "the files from real machines are not in ../shared/topologies"
}

# refuses STATUS REGEX COMMAND...: it must print nothing but a message that matches.
refuses() {
    run "${@:3}"
    expect_status "$1"
    expect_match err "$2"
    expect_equal "$(cat out)" ""
}
