#!/bin/bash
# fabinfo on made-up copies of /sys, and on this host.
# shellcheck source=tests/info/common.sh
. "$(dirname "$0")/common.sh"

# put FOLDER NAME=VALUE...
put() {
    local pair
    for pair in "${@:2}"; do
        mkdir -p "$(dirname "$1/${pair%%=*}")"
        echo "${pair#*=}" >"$1/${pair%%=*}"
    done
}

# adapter NAME NAME=VALUE...: a healthy InfiniBand adapter, but for those files of its port.
adapter() {
    put "sys/class/infiniband/$1" fw_ver=20.39.1002 device/numa_node=1 \
        device/{current,max}_link_{width=16,speed='16.0 GT/s PCIe'}
    put "sys/class/infiniband/$1/ports/1" link_layer=InfiniBand state='4: ACTIVE' \
        phys_state='5: LinkUp' rate='200 Gb/sec (4X HDR)' lid=0x1a sm_lid=0x1 \
        gids/0=fe80:0000:0000:0000:0c42:a103:0001:0002 gids/1=fe80:0000:0000:0000:0000:0000:0000:0000 \
        counters/{symbol_error=0,link_downed=1,port_xmit_wait=77,port_xmit_data=9} "${@:2}"
}

# roce NAME INTERFACE NAME=VALUE...
roce() {
    adapter "$1" link_layer=Ethernet gids/1=0000:0000:0000:0000:0000:0000:0000:0000 \
        gids/3=0000:0000:0000:0000:0000:ffff:0a00:0001 gid_attrs/types/{0='IB/RoCE v1',3='RoCE v2'} \
        gid_attrs/ndevs/{0,3}="$2" hw_counters/{np_cnp_sent=5,packet_seq_err=6,lifespan=10} "${@:3}"
    put "sys/class/net/$2" operstate=up mtu=9000 speed=200000 ecn/roce_{n,r}p/enable/{0=0,3=1}
}

# finds STATUS PROBLEM...: a problem is SEVERITY:KIND. The tree is then taken away.
finds() {
    run fabinfo --root . --json
    expect_status "$1"
    expect_equal "$(jq -r '[.problems[] | select(.kind != "memlock" and (.fix | length) > 15) |
        "\(.severity):\(.kind)"] | join(" ")' out)" "${*:2}"
    rm -r sys
}

# Root may lock any amount. Others need a limit that does not make a fault of every tree.
[ "$EUID" = 0 ] || ulimit -Sl 8192

test_healthy_adapters_are_described() {
    adapter mlx5_10
    roce mlx5_2 ens2
    succeeds fabinfo --root .
    local line
    for line in 'Port mlx5_10:1' 'link layer +InfiniBand' 'state +ACTIVE \(LinkUp\)' 'LID +26' \
        'rate +200 Gb/sec' 'subnet manager +LID 1' 'GID 3 +::ffff:10.0.0.1 \(RoCE v2\)' 'MTU +4096' \
        'ECN +on for priority 3' 'PFC +not exposed' 'congestion +port_xmit_wait=77 np_cnp_sent=5' \
        'retransmits +packet_seq_err=6' 'memlock' 'FABCOLL_TIMEOUT +1800 +1800'; do
        expect_match out "^ *$line"
    done
    finds 0
    expect_json '[.format, (.ports[] | [.name, .interface, .rate_gbps, [.gids[].index]])]' \
        '[1,["mlx5_2:1","ens2",200,[0,3]],["mlx5_10:1",null,200,[0]]]'
}

test_each_problem_comes_with_its_fix() {
    adapter a state='1: DOWN' phys_state='2: Polling' && finds 1 fault:port_down
    adapter a state='2: INIT' sm_lid=0x0 && finds 1 fault:no_subnet_manager
    expect_match out opensm
    adapter a && adapter b rate='100 Gb/sec (2X HDR)' && finds 0 warning:slow_port
    expect_match out 'b:1 runs at 100 Gb/sec .* but a:1 at 200'
    adapter a rate='50 Gb/sec (1X HDR)' && finds 0 warning:slow_port
    adapter a ../../device/current_link_width=8 && finds 0 warning:slow_pci
    adapter a ../../device/current_link_width=8 rate='100 Gb/sec (4X EDR)' && finds 0
    adapter a counters/symbol_error=4000 && finds 0 warning:link_errors

    roce a e0 state='1: DOWN' phys_state='3: Disabled' && finds 1 fault:port_down
    expect_match out 'ip link set e0 up'
    roce a e0 gids/3=:: && finds 0 warning:no_routable_gid
    roce a e0 gids/{0,3}=:: && finds 1 fault:no_gid
    roce a e0 && put sys/class/net/e0 mtu=1500 && finds 0 warning:small_mtu
    expect_match out 'MTU of 1024'
    roce a e0 && put sys/class/net/e0 ecn/roce_rp/enable/3=0 && finds 0 warning:no_ecn
}

test_settings_decide_what_is_a_fault() {
    mkdir -p sys/class && finds 0 warning:no_device
    mkdir -p sys/class && FABCOLL_TRANSPORT=shm,verbs finds 1 fault:no_device
    adapter a && adapter b state='1: DOWN' && FABCOLL_DEVICES=^b finds 0
    roce a e0 && FABCOLL_DEVICES=^e0 finds 0 warning:no_device
    adapter a && FABCOLL_TIMEUOT=1 finds 0 warning:unknown_setting
    local setting
    for setting in TIMEOUT ALGO TUNING TOPOLOGY; do
        (export "FABCOLL_$setting=nonsense" && adapter a && finds 1 fault:bad_setting)
        expect_match out "correct FABCOLL_$setting"
    done
}

test_a_low_limit_on_locked_memory_is_a_fault() {
    local unprivileged=()
    [ "$EUID" != 0 ] || unprivileged=(setpriv --bounding-set -ipc_lock)
    adapter a
    run prlimit --memlock=65536 "${unprivileged[@]}" fabinfo --root .
    expect_status 1
    expect_match out '^fault: locked memory .* 64 KiB$'
    expect_match out '^  fix: .*limits.conf'
}

test_odd_files_do_no_harm() {
    adapter $'q"\xff' rate=$'1e999 \xff' lid=-1 gids/x=y counters/symbol_error='N/A (no PMA)'
    adapter 'a"%s' state= rate=$'nan\xff' gids/7=z counters/link_downed=99999999999999999999999
    mkfifo 'sys/class/infiniband/a"%s/ports/1/gids/2'
    mkdir -p sys/class/infiniband/{empty,half/ports/{1,x}}
    run fabinfo --root .
    expect_status 1
    run fabinfo --root . --json
    expect_json '.ports[0].name' 'a"%s:1'
}

test_this_host_and_every_setting() {
    FABCOLL_SECRET=hush FABCOLL_TRANSPORT=tcp succeeds fabinfo --json
    expect_no_match out hush
    expect_equal "$(jq -r '.settings[] | "`\(.name)` | \(.default | if . == "" then "none" else . end)"' out | sort)" \
        "$(grep -o '^| `FABCOLL_[^|]*|[^|]*[^| ]' "$SOURCE/docs/settings.md" | cut -c 3- | sort)"
    expect_json '[.host, .tcp.segments_retransmitted >= 0]' "[\"$HOSTNAME\",true]"
}

test_the_command_line() {
    succeeds fabinfo --help
    expect_match out '^  check '
    succeeds fabinfo job --help
    expect_match out '^  --calls N'
    succeeds fabinfo --version
    expect_match out '^fabinfo [0-9]+\.[0-9]+\.[0-9]+$'
    local mistake
    for mistake in chek --jsno '--root nowhere' check 'check --min-rate fast'; do
        # shellcheck disable=SC2086 # several words
        run fabinfo $mistake
        expect_status 2
        expect_match err '^fabinfo: '
    done
}

run_tests "$@"
