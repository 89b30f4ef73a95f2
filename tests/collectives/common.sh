# shellcheck shell=bash
# What the scripts that play scenarios share.
# shellcheck source=tests/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tap.sh"
# shellcheck source=tests/labs/lab.sh
. "$SOURCE/tests/labs/lab.sh"

export FABCOLL_TIMEOUT=60
scenario=$BUILD/tests/collectives/scenario
LINKS=(shm tcp)

# on_each_link COMMAND...: each run has its own folder, since ranks signal through files.
on_each_link() {
    local link
    for link in "${LINKS[@]}"; do
        echo "over $link: $*"
        (cd "$(mktemp -d -p .)" && FABCOLL_TRANSPORT=$link "$@")
    done
}

# play RANKS SCENARIO [ARGUMENT]
play() {
    on_each_link succeeds fabrun -np "$1" "$scenario" "${@:2}"
}
