# shellcheck shell=bash
# What the tests of links share.
# shellcheck source=tests/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tap.sh"
# shellcheck source=tests/labs/lab.sh
. "$SOURCE/tests/labs/lab.sh"
# shellcheck source=tests/boot/common.sh
. "$SOURCE/tests/boot/common.sh"

random=$BUILD/tests/collectives/random

# launch ARGUMENT...: runs fabrun, from a folder that every host of a lab has.
launch() {
    run env -C / fabrun ${LAB:+--rsh "$LAB/on"} "$@"
    sed -i '/^fabrun: after .* still waiting/d' err
}

expect_quiet_success() {
    expect_status 0
    expect_equal "$(<err)" ""
}

# on_each HOST... -- COMMAND: the command sees the host's number as $h.
on_each() {
    local host
    for host in "${@:1:$#-2}"; do "$LAB/on" "$host" "set -e; h=${host#h}; ${!#}"; done
}

# sweeps TRANSPORTS MAX-BYTES FABRUN-FLAG...: every collective, against a plain reference.
sweeps() {
    launch "${@:3}" "$random" --sweep --max-bytes "$2"
    expect_quiet_success
    expect_match out "^transports $1$"
    expect_match out '^passed [1-9][0-9]+ cases'
}

# sent DEVICE: the bytes that all of netlab's hosts have sent from it.
sent() {
    local h
    for ((h = 1; h <= HOSTS; h++)); do
        "$LAB/on" "h$h" cat /proc/net/dev
    done | awk -v device="$1:" '$1 == device { bytes += $10 } END { printf "%.0f\n", bytes }'
}
