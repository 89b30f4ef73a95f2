#!/bin/bash
# The verbs link on Soft-RoCE devices. The hosts are emulated, so all that runs here is short.
# shellcheck source=tests/links/roce.sh
. "$(dirname "$0")/roce.sh"
# shellcheck source=tests/links/cuts.sh
. "$(dirname "$0")/cuts.sh"

seed=${SEED:-1}

# Prints how many packets each host's devices have received.
received() {
    local h sum="awk '{ sum += \$1 } END { print sum }' /sys/class/infiniband/*/ports/1/hw_counters/rcvd_pkts"
    eval "$sum"
    for ((h = 2; h <= HOSTS; h++)); do
        "$LAB/on" "h$h" "$sum"
    done
}

# cross_verbs TRANSPORTS FABRUN-FLAG...: whatever the algorithm, each call brings each host at least
# 1 MiB, which is 256 packets.
cross_verbs() {
    local collective before after calls h
    mapfile -t after < <(received)
    for collective in allreduce allgather alltoall; do
        before=("${after[@]}")
        launch "${@:2}" fabbench "$collective" -m 1M:1M -i 2 --check
        mapfile -t after < <(received)
        expect_quiet_success
        expect_match out "^ +1048576 .* ok .* $1$"
        calls=$(awk '!/^#/ { print $2 }' out)
        for ((h = 0; h < HOSTS; h++)); do
            ((calls > 0 && after[h] - before[h] >= 256 * calls)) ||
                fail "$calls x $collective: h$((h + 1)) got $((after[h] - before[h])) packets"
        done
    done
}

two_hosts_cross_verbs() {
    cross_verbs verbs -np 2 --host h1,h2
}

two_hosts_run_every_collective() {
    sweeps verbs 300K -np 2 --host h1,h2
}

# Three ranks, so that two on one host use verbs between them as well.
two_hosts_run_random_cases() {
    launch --host h1:2,h2:1 -x FABCOLL_TRANSPORT=verbs "$random" --seed "$seed" --cases 25 --max-bytes 200K
    expect_quiet_success
    expect_match out '^transports verbs$'
    expect_match out '^passed 25 cases'
}

# tapped INTERFACE FABRUN-ARGUMENT...: sets $sends, $writes, $source_ports and $class.
tapped() {
    succeeds "$BUILD/tests/links/wiretap" "$1" env -C / fabrun --rsh "$LAB/on" --host h1,h2 "${@:2}"
    read -r _ _ sends _ writes _ source_ports _ class < <(grep '^wire: ' out)
}

# 8 calls bring h1 2048 full packets.
two_hosts_stripe_over_rails_and_queue_pairs() {
    local before=("$(packets 0)" "$(packets 1)") rail
    tapped eth1 "$sums" 1024 8 plain
    for rail in 0 1; do
        (($(packets "$rail") - before[rail] >= 256)) || fail "rail $rail was hardly used"
    done
    expect_equal "$writes $source_ports $class" "0 2 106"
}

# With a rank for each rail, none stripes. Each call brings each of h1's 256 KiB, or 64 packets.
two_hosts_of_two_ranks_use_both_rails() {
    local before=("$(packets 0)" "$(packets 1)") rail
    launch --host h1,h2 -N 2 -x FABCOLL_ALGO=hierarchical fabbench allreduce -m 512K -i 1 --check
    expect_quiet_success
    expect_match out ' ok .*verbs$'
    for rail in 0 1; do
        (($(packets "$rail") - before[rail] >= 64)) || fail "rail $rail was hardly used"
    done
}

two_hosts_obey_the_settings_of_ports() {
    local before
    before=$(packets 0)
    tapped eth1 -x FABCOLL_DEVICES=eth1 -x FABCOLL_QUEUE_PAIRS=3 -x FABCOLL_TRAFFIC_CLASS=0x22 \
        -x FABCOLL_GID_INDEX=1 -x FABCOLL_ACK_TIMEOUT=17 -x FABCOLL_SERVICE_LEVEL=3 \
        -x FABCOLL_PKEY=0xffff -x FABCOLL_LOG=info "$sums" 1024 6 plain
    expect_equal "$source_ports $class $(packets 0)" "3 34 $before"
    expect_match err 'FABCOLL_DEVICES leaves out rxe0:1'
    expect_match err 'rxe1:1 is RoCE .*GID 1 .10.1.0.2: as set.*level 3 and ACK time-out 17'

    launch --host h1,h2 -x FABCOLL_TRANSPORT=verbs -x FABCOLL_PKEY=0x8005 "$sums" 1 1 plain
    expect_status 1
    expect_match err 'rxe0:1 is not in the partition FABCOLL_PKEY=0x8005'
}

# What a rank gathers is written in place: 128 packets a call, on the one rail that is allowed.
two_hosts_place_data_in_registered_memory() {
    local kind
    for kind in allocated persistent; do
        tapped eth0 -x FABCOLL_DEVICES=rxe0:1 -x FABCOLL_ALGO=ring "$sums" 1024 3 "$kind"
        ((writes >= 256)) || fail "$kind memory got $writes writes and $sends sends"
    done
}

two_hosts_survive_forks_and_new_pages_at_old_addresses() {
    launch --host h1,h2 -x FABCOLL_ALGO=ring "$sums" 512 3 \
        forked{,-registered} remapped{,-registered,-persistent}
    expect_quiet_success
    expect_equal "$(grep -c '^call .* verbs$' out)" 15
}

# On h2 a routable IPv6 address takes the index that the IPv4 one has on h1.
two_hosts_pick_their_own_routable_gids() {
    trap 'on_each h2 -- "ip address flush dev eth0 scope global; ip address add 10.0.0.2/24 dev eth0"' EXIT
    on_each h2 -- "ip address delete 10.0.0.2/24 dev eth0
        until ! grep -qs ffff:0a00 $gids/1; do sleep 0.1; done
        ip address add fd00::2/64 dev eth0 nodad
        until grep -qs ^fd00 $gids/1; do sleep 0.1; done
        ip address add 10.0.0.2/24 dev eth0
        until grep -qs ffff:0a00 $gids/2; do sleep 0.1; done
        grep -q ^fe80 $gids/0"
    launch --host h1,h2 -x FABCOLL_DEVICES=rxe0 -x FABCOLL_LOG=info "$sums" 64 1 plain
    expect_status 0
    expect_match err 'rxe0:1 is RoCE .*GID 1 .10.0.0.1'
    expect_match err 'rxe0:1 is RoCE .*GID 2 .10.0.0.2'
    expect_match out '^call .* verbs$'
}

# expect_one_warning REGEX
expect_one_warning() {
    [ "$(grep -c "^fabcoll: " err)" = 1 ] || fail "there is not just one warning: $(<err)"
    expect_match err "warning: .*TCP.*$1"
}

# fabrun's PMIx server admits only its own user, so these ranks meet by torchrun's variables. The
# capability lets the user into the build folder, and has no bearing on locked memory.
two_hosts_name_the_limit_on_locked_memory() {
    by_hand 2
    start 0 fabbench allreduce -m 64K -i 1 --check
    start 1 "$LAB/on" h2 "RANK=1 WORLD_SIZE=2 MASTER_ADDR=h1 MASTER_PORT=$MASTER_PORT" \
        "LD_LIBRARY_PATH=${LD_LIBRARY_PATH@Q}" \
        prlimit --memlock=65536 setpriv --reuid 65534 --regid 65534 --clear-groups \
        --inh-caps +dac_override --ambient-caps +dac_override \
        fabbench allreduce -m 64K -i 1 --check
    finish 0 0 1
    cat err.0 err.1 >err
    expect_one_warning 'h2 .*needs [0-9]+ KiB of locked memory.*ulimit -l.* 64 KiB'
    expect_match out ' ok .* tcp$'
}

# These two are last by name, because they take devices away. The rail that is left has another
# position on each host.
two_hosts_without_one_rail_on_one() {
    local before=("$(packets 0)" "$(packets 1)")
    "$LAB/on" h2 rdma link delete rxe0
    launch --host h1,h2 "$sums" 1024 2 plain
    expect_quiet_success
    expect_equal "$(packets 0)" "${before[0]}"
    (($(packets 1) - before[1] >= 512)) || fail "the common rail was not used"
}

two_hosts_without_verbs_on_one() {
    "$LAB/on" h2 'rdma link delete rxe0 2>/dev/null; rdma link delete rxe1'
    launch --host h1:2,h2:2 fabbench alltoall -m 64K -i 1 --check
    expect_status 0
    expect_one_warning 'h2 cannot use verbs because it has no RDMA device'
    expect_match out ' ok .*tcp$'

    launch --host h1,h2 -x FABCOLL_TRANSPORT=shm,verbs fabbench alltoall -m 64K -i 1
    expect_status 1
    expect_match err 'h2 .*no RDMA device.*FABCOLL_TRANSPORT does not allow tcp'
}

four_hosts_of_two_ranks_cross_verbs() {
    cross_verbs shm.verbs -np 8 --host h1,h2,h3,h4
}

# h4 only aggregates. Each of its three guests has at least two calls of 256 packets for it.
four_hosts_aggregate_over_verbs() {
    local before after
    local job=(--host 'h1:2,h2:2,h3:1' --aggregators h4 -x 'FABCOLL_TRANSPORT=shm,verbs'
        -x FABCOLL_PATH_TIMEOUT=60)
    mapfile -t before < <(received)
    launch "${job[@]}" fabbench allreduce -m 1M:1M -i 1 --check --algo innetwork
    mapfile -t after < <(received)
    expect_quiet_success
    expect_match out ' ok +innetwork +shm.verbs$'
    ((after[3] - before[3] >= 3 * 2 * 256)) || fail "h4 got $((after[3] - before[3])) packets"

    launch "${job[@]}" "$BUILD/tests/aggregators/.libs/exact" --seed "$seed" --cases 28 --max-bytes 100K
    expect_quiet_success
    expect_match out '^([1-9][0-9]*) of \1 calls ran innetwork'
}

rocelab_tests 2 2 two_hosts_ "$@"
rocelab_tests 4 1 four_hosts_ "$@"
run_tests "$@"
