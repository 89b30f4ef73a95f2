#!/bin/bash
# Runs the yardstick's AllReduce on fabcoll and its peers by turns, with one rank on each host of a
# lab: over TCP in netlab, or over Soft-RoCE in rocelab. Run it as root on a quiet machine.
set -euo pipefail
self=$(realpath "$0")
# shellcheck source=tests/bench/contenders.sh
. "${self%/*}/contenders.sh"
# shellcheck source=tests/bench/turns.sh
. "$BENCH/turns.sh"

usage="usage: tests/bench/networks.sh tcp|roce [--hosts N] [--rate none|1gbit|...] [--rounds N]
    [--passes N] [--seconds S] [--sizes 8,1K,...] [--contenders fabcoll,fabcoll:ring,openmpi5,...]"

die() {
    printf '%s\n' "$*" >&2
    exit 2
}

# The peers take each host of netlab for a machine of its own. Left alone they would bind all ranks
# to one core and spin there, and UCX would find the memory that the hosts share.
launch_over_tcp() {
    local open_mpi=(--allow-run-as-root -H "$host_list" --bind-to none --mca mpi_yield_when_idle 1
        --mca pml ob1 --mca btl 'tcp,self' --mca btl_tcp_if_include eth0)
    local ucc=(--mca coll_ucc_enable 1 --mca coll_ucc_priority 100
        -x 'UCX_TLS=tcp,self' -x UCX_NET_DEVICES=eth0)
    local prrte=("$PEERS/openmpi5/bin/mpirun" --prtemca plm_ssh_agent "$LAB/on")
    case $1 in
    openmpi4) mpirun.openmpi --mca plm_rsh_agent "$LAB/on" "${open_mpi[@]}" "${@:2}" ;;
    openmpi5) "${prrte[@]}" "${open_mpi[@]}" "${@:2}" ;;
    openmpi5-ucc) "${prrte[@]}" "${open_mpi[@]}" "${ucc[@]}" "${@:2}" ;;
    mpich5)
        "$PEERS/mpich/bin/mpiexec" -launcher rsh -launcher-exec "$LAB/on" -hosts "$host_list" \
            -genv UCX_TLS tcp,self -genv UCX_NET_DEVICES eth0 -genv FI_PROVIDER tcp \
            -genv FI_TCP_IFACE eth0 "${@:2}"
        ;;
    esac
}

launch_over_roce() {
    [ "$1" = openmpi5 ] || die "of the peers, only openmpi5 runs on Soft-RoCE"
    "$PEERS/openmpi5/bin/mpirun" --allow-run-as-root --prtemca plm_ssh_agent "$LAB/on" \
        -H "$host_list" --mca pml ucx --mca btl self --mca opal_common_ucx_tls any \
        --mca opal_common_ucx_devices any -x UCX_TLS=rc_verbs,ud_verbs,self \
        -x UCX_NET_DEVICES=rxe0:1 -x UCX_IB_GID_INDEX=1 "${@:2}"
}

launch() {
    local job=(-np "$HOSTS" "$(yardstick_of "$1")") fabrun=("$BUILD/launcher/fabrun")
    [[ $1 != fabcoll:* ]] || fabrun+=(-x "FABCOLL_ALGO=${1#*:}")
    [[ $1 != fabcoll-mem ]] || job+=(--alloc-mem)
    job+=("${@:2}")
    if [[ $1 == fabcoll* ]]; then
        "${fabrun[@]}" --rsh "$LAB/on" --host "$host_list" "${job[@]}"
    else
        "launch_over_$network" "$1" "${job[@]}"
    fi
}

# Soft-RoCE counts packets, which hold up to 4 KiB.
bytes_on_rail() {
    if [ "$network" = tcp ]; then
        cat /sys/class/net/eth0/statistics/tx_bytes
    else
        echo $((4096 * $(</sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts)))
    fi
}

# The yardstick makes at least 10 calls in a turn, and each must send the vector once.
watch_turn() {
    local before
    before=$(bytes_on_rail)
    "${@:3}"
    (($(bytes_on_rail) - before >= 10 * $2)) || die "$1 did not use $network on the rail"
}

# Each host of rocelab has files of its own, and so a gate of its own.
# shellcheck disable=SC2317 # for turns.sh to call
make_gates_apart() {
    make_gate() {
        local host
        for host in ${host_list//,/ }; do "$LAB/on" "$host" "mkdir -p ${1%/*} && mkfifo $1"; done
    }
    feed_gate() {
        local from=${2:-1}
        ((from <= HOSTS)) || { cat >/dev/null && return; }
        tee >("$LAB/on" "h$from" "cat >$1") | feed_gate "$1" $((from + 1))
    }
    ranks_per_gate=1
}

# On h1.
measure() {
    host_list=$(seq -s , -f h%g "$HOSTS") ranks_per_gate=$HOSTS
    [ "$network" = tcp ] || make_gates_apart
    take_turns allreduce
}

network=${1:-} rate=none rounds=3 passes=5
case $network in
tcp)
    hosts=4 seconds=0.05 sizes=8,1K,16K,100000,256K,1M,4M,16M
    contenders=fabcoll,openmpi4,openmpi5,openmpi5-ucc,mpich5
    ;;
roce) hosts=2 seconds=0.3 sizes=8,200,1K,5000,16K,100000,256K,1M contenders=fabcoll,openmpi5 ;;
-h | --help) echo "$usage" && exit ;;
*) die "$usage" ;;
esac
shift
while [ $# -gt 0 ]; do
    case $1 in
    --hosts) pattern='^([2-9]|1[0-6])$' ;;
    --rate) pattern='^(none|[1-9][0-9]*[kmg]bit)$' ;;
    --rounds | --passes) pattern='^[1-9][0-9]{0,3}$' ;;
    --seconds) pattern='^[0-9]*\.?[0-9]+$' ;;
    --sizes) pattern='^([0-9]+[KMG]?(,|$))+$' ;;
    --contenders) pattern='^((fabcoll(-mem|:[a-z]+)?|openmpi(4|5|5-ucc)|mpich5)(,|$))+$' ;;
    *) die "'$1' is not an option"$'\n'"$usage" ;;
    esac
    [[ ${2:-} =~ $pattern ]] || die "'${2:-}' is no value for $1"$'\n'"$usage"
    printf -v "${1#--}" %s "$2"
    shift 2
done
[[ $network == tcp || $rate == none ]] || die "rocelab has no --rate"
IFS=, read -ra size_list <<<"$sizes"
mapfile -t bytes < <(numfmt --from=iec "${size_list[@]}")

field=()
for name in ${contenders//,/ }; do
    if prepare_contender "$name"; then field+=("$name"); else echo "Leaving out $name" >&2; fi
done
[ ${#field[@]} -gt 0 ] || die "no contender could be built"

script=$(mktemp)
trap 'rm -f "$script"' EXIT
{
    declare -p BUILD PEERS LC_ALL HWLOC_COMPONENTS network rounds passes seconds bytes field
    declare -f
    # shellcheck disable=SC2016 # for the lab's shell to expand
    echo 'set -euo pipefail; [ "${HOST:-1}" != 1 ] || measure'
} >"$script"
if [ "$network" = tcp ]; then
    lab=(netlab "$hosts" 1 "$rate" bash) title="$hosts hosts of netlab over TCP, rate $rate"
else
    lab=(rocelab "$hosts" 1) title="$hosts hosts of rocelab over Soft-RoCE"
fi
times=$(ROCELAB_SECONDS=${ROCELAB_SECONDS:-1800} "$BENCH/../labs/${lab[0]}" "${lab[@]:1}" "$script") ||
    die "$times"
"$BENCH/report.py" --plot "$BUILD/bench-$network.svg" "$title, on $(nproc) CPUs" <<<"$times"
