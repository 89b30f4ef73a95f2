# shellcheck shell=bash
# What the scripts share that run jobs in rocelab, and cut their rails.
# shellcheck source=tests/links/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=tests/links/steady.sh
. "$SOURCE/tests/links/steady.sh"

unset FABCOLL_TIMEOUT
# On a busy machine an emulated host stands still for seconds, which looks like a cut. Only the jobs
# whose rails are cut keep the default.
export FABCOLL_PATH_TIMEOUT=10
# Each look starts a process, which is slow in an emulated host and holds up the job.
# shellcheck disable=SC2034 # for steady.sh
look_period=0.3
export ROCELAB_SECONDS=${ROCELAB_SECONDS:-1200} RUN_SECONDS=${RUN_SECONDS:-300}

# libtool's wrapper scripts take an emulated host seconds to run.
export PATH=$BUILD/tools/.libs:$PATH LD_LIBRARY_PATH=$BUILD/runtime/.libs
random=$BUILD/tests/collectives/.libs/random
sums=$BUILD/tests/links/.libs/sums
# shellcheck disable=SC2034 # for the scripts
gids=/sys/class/infiniband/rxe0/ports/1/gids

# packets RAIL: how many h1's device has received.
packets() {
    echo "$(<"/sys/class/infiniband/rxe$1/ports/1/hw_counters/rcvd_pkts")"
}

# pull_cables RAIL...: only h2 sees it.
pull_cables() {
    local rail
    for rail; do echo "link set eth$rail down"; done | "$LAB/on" h2 ip -batch -
}

# drop_packets SHARE RAIL...: of those that h1 sends. Neither host sees it.
drop_packets() {
    local rail
    for rail in "${@:2}"; do tc qdisc add dev "eth$rail" root netem loss "$1"; done
}

mend_rails() {
    tc qdisc delete dev eth0 root 2>/dev/null || :
    tc qdisc delete dev eth1 root 2>/dev/null || :
    "$LAB/on" h2 'ip link set eth0 up; ip link set eth1 up'
}

# A job that starts sooner would do without them.
await_ports() {
    ip neighbour flush all
    # shellcheck disable=SC2016 # for h2 to expand
    "$LAB/on" h2 'for port in /sys/class/infiniband/*/ports/1; do
        until grep -q ACTIVE $port/state && grep -qs ffff:0a $port/gids/[0-3]; do sleep 0.1; done
    done'
}

clean_up() {
    local status=$?
    [ "$status" = 0 ] || tail -n 40 out err
    kill "$job" 2>/dev/null || :
    wait
    mend_rails
    await_ports
}

# start_sums KIND FABRUN-FLAG...: checked in-place sums run in the background until end_sums.
# A ring both reduces what arrives and has it written in place.
start_sums() {
    : >out
    timeout -k 5 300 env -C / -u FABCOLL_PATH_TIMEOUT FABCOLL_ALGO=ring fabrun --rsh "$LAB/on" \
        --host h1,h2 "${@:2}" "$sums" 1024 "$PWD/stop" "$1" >out 2>err &
    job=$!
    trap clean_up EXIT
    await_calls 2 verbs
}

end_sums() {
    : >stop
    await_job
    rm stop
    expect_status 0
}

has_calls() {
    local calls
    mapfile -t calls <out
    ((${#calls[@]} >= $1)) && [[ ${calls[-1]} == *" $2" ]]
}

# await_calls COUNT TRANSPORT: so many more, with the last on that transport.
await_calls() {
    local calls
    mapfile -t calls <out
    run_on_until has_calls $((${#calls[@]} + $1)) "$2"
}

has_packets() {
    (($(packets "$1") >= $2))
}

# await_traffic RAIL: far more than probes and pings would be.
await_traffic() {
    run_on_until has_packets "$1" $(($(packets "$1") + 256))
}
