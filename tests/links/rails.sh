#!/bin/bash
# Striping, pacing and fail-over on TCP. tests/bench/rails.sh measures their speed.
# shellcheck source=tests/links/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=tests/links/steady.sh
. "$(dirname "$0")/steady.sh"

export FABCOLL_TRANSPORT=shm,tcp
MIB=$((1 << 20))

# Sets `share` to the percentage of the job's next rounds that goes on eth0 and not eth1.
measure_share() {
    local first second
    goes_on
    first=$(sent eth0) second=$(sent eth1)
    run_on_until has_done $(($(rounds) + 3))
    first=$(($(sent eth0) - first)) second=$(($(sent eth1) - second))
    share=$((100 * first / (first + second)))
}

limit_eth1() {
    on_each h1 h2 -- "tc qdisc replace dev eth1 root tbf rate $1 burst 128kb latency 200ms"
}

striping_follows_speed() {
    begin_job $((2 * MIB)) --host h1,h2
    measure_share
    ((share >= 40 && share <= 60)) || fail "one of two equal rails carried $share%"
    limit_eth1 30mbit
    measure_share
    ((share >= 65 && share <= 85)) || fail "a rail of three times the speed carried $share%"
    end_job
    (($(sent ctl) < MIB)) || fail "data went over the control network"
    expect_equal "$(<err)" ""
}
test_striping_follows_speed() { in_netlab 2 2 90mbit striping_follows_speed; }

# The limit on one host's rail counts for all, and that on another of its NICs for none.
the_choice_heeds_a_limit_on_the_rate() {
    local device
    for device in ctl:doubling eth0:halving; do
        on_each h3 -- "tc qdisc replace dev ${device%:*} root tbf rate 500mbit burst 128kb latency 20ms"
        launch --host 'h[1-4]' fabbench allreduce -m 16K:16K -i 2 --check --json
        expect_quiet_success
        expect_equal "$(jq -r '.results[0].algorithm' out)" "${device#*:}"
    done
}
test_the_choice_heeds_a_limit_on_the_rate() { in_netlab 4 1 none the_choice_heeds_a_limit_on_the_rate; }

devices_choose_the_rails() {
    begin_job $MIB --host h1,h2 -x FABCOLL_DEVICES=^eth1 -x FABCOLL_LOG=info
    end_job
    (($(sent eth0) > MIB && $(sent eth2) > MIB / 4 && $(sent eth1) < MIB / 16)) ||
        fail "the rails carried $(sent eth0), $(sent eth1) and $(sent eth2) bytes"
    expect_match err "to h2, the route to 10.2.0.2 through eth2 carries this rank's data"
    expect_match err 'to h2, the route to 10.99.0.2 through ctl stands by, being no rail'
}
test_devices_choose_the_rails() { in_netlab 2 3 200mbit devices_choose_the_rails; }

has_sent() {
    (($(sent "$1") >= $2))
}

is_used_again() {
    run_on_until has_sent "$1" $(($(sent "$1") + 4 * MIB))
}

rails_fail_and_return() {
    begin_job $MIB --host h1,h2,h3 "$@" -x FABCOLL_PATH_TIMEOUT=0.8
    "$LAB/on" h2 ip link set eth0 down
    goes_on
    run_on_until grep -q 'warning: rank . on h. is reached through eth1 because .* through eth0' err
    "$LAB/on" h2 ip link set eth0 up
    is_used_again eth0

    drop_silently h3 1
    goes_on
    mend h3 1
    is_used_again eth1
    end_job
}
test_rails_fail_and_return() { in_netlab 3 2 400mbit rails_fail_and_return; }
test_ranks_borrow_each_others_rails() { in_netlab 3 2 400mbit rails_fail_and_return -N 2; }

another_network_stands_in() {
    begin_job $MIB --host h1,h2 -x FABCOLL_PATH_TIMEOUT=0.8
    drop_silently h2 0
    goes_on
    run_on_until grep -q 'warning: rank . on h. is reached through ctl because' err
    mend h2 0
    is_used_again eth0
    end_job
}
test_another_network_stands_in() { in_netlab 2 1 400mbit another_network_stands_in; }

the_only_rail_is_waited_for() {
    begin_job $MIB --host h1,h2 -x FABCOLL_DEVICES=eth0
    "$LAB/on" h2 ip link set eth0 down
    sleep 2
    "$LAB/on" h2 ip link set eth0 up
    goes_on
    end_job
}
test_the_only_rail_is_waited_for() { in_netlab 2 1 400mbit the_only_rail_is_waited_for; }

no_path_names_the_host_and_rails() {
    begin_job $MIB --host h1,h2 --keep-going -x FABCOLL_DEVICES=eth0,eth1 -x FABCOLL_PATH_TIMEOUT=0.5
    drop_silently h2 0
    drop_silently h2 1
    await_job
    ((status != 0 && status != 124)) || fail "exit status $status"
    expect_equal "$(grep -Ec 'on h[12] .*10\.0\.0\.[12] through eth0.*10\.1\.0\.[12] through eth1' err)" 2
}
test_no_path_names_the_host_and_rails() { in_netlab 2 2 400mbit no_path_names_the_host_and_rails; }

# Rank 0 sees rank 1's process, which gives up and exits long before rank 0 would.
a_cut_off_rank_does_not_blame_those_that_left() {
    # shellcheck disable=SC2016 # for the rank's shell to expand
    begin_job $MIB --host h1,h2,h3 --keep-going -x FABCOLL_DEVICES=eth0 \
        sh -c 'FABCOLL_PATH_TIMEOUT=$((RANK == 0 ? 15 : 2)) exec "$@" 2>"err.$RANK"' rank
    drop_silently h1 0
    await_job
    expect_match err.0 'rank 0 on h1 was lost .*cut off from all others \(rank 1 on h2 did not answer'
    expect_match err.1 'rank 0 on h1 was lost'
}

test_a_cut_off_rank_does_not_blame_those_that_left() {
    in_netlab 3 1 400mbit a_cut_off_rank_does_not_blame_those_that_left
}

# Rank 2 waits for rank 1, and meanwhile sees rank 0 exit. That does not make the sides equal.
a_cut_off_rank_counts_those_that_left() {
    # shellcheck disable=SC2016 # for the rank's shell to expand
    start_job --host h1,h2,h3 --keep-going -x FABCOLL_DEVICES=eth0 \
        sh -c 'FABCOLL_PATH_TIMEOUT=$((RANK == 2 ? 3 : 2)) exec "$0"' "$BUILD/tests/links/relay"
    run_on_until grep -qs going out
    drop_silently h3 0
    await_job
    expect_status 0
    expect_match out '^2 heard: rank 2 on h3 was lost .*cut off from all others'
    expect_equal "$(grep -E 'goes on|refused' out | sort | paste -sd,)" \
        "0 goes on among 2,1 goes on among 2,2 is refused"
}

test_a_cut_off_rank_counts_those_that_left() {
    in_netlab 3 1 400mbit a_cut_off_rank_counts_those_that_left
}

a_rail_that_drops_long_packets_is_never_used() {
    "$LAB/on" sw ip link set h2-1 mtu 1500
    "$LAB/on" sw ip link set h1-1 mtu 1500
    # A bridge lets through whatever the sender has not yet cut into packets.
    on_each h1 h2 -- 'ip link set eth1 gso_max_segs 1'
    begin_job $MIB --host h1,h2 -x FABCOLL_PATH_TIMEOUT=0.4 -x FABCOLL_LOG=debug
    run_on_until has_done 30
    end_job
    expect_match err 'is reached at .* through eth0'
    expect_no_match err 'is reached at .* through eth1|warning'
}

test_a_rail_that_drops_long_packets_is_never_used() {
    in_netlab 2 2 400mbit a_rail_that_drops_long_packets_is_never_used
}

a_stopped_rank_is_no_cut_cable() {
    # shellcheck disable=SC2016 # for the rank's shell to expand
    begin_job $MIB --host h1,h2 -x FABCOLL_PATH_TIMEOUT=0.3 sh -c 'echo $$ >"pid.$RANK"; exec "$@"' rank
    kill -STOP "$(<pid.1)"
    sleep 3
    kill -CONT "$(<pid.1)"
    goes_on
    end_job
    expect_equal "$(<err)" ""
}
test_a_stopped_rank_is_no_cut_cable() { in_netlab 2 2 400mbit a_stopped_rank_is_no_cut_cable; }

# drops_in_gather PACING
drops_in_gather() {
    local before
    before=$("$LAB/drops")
    launch --host h1,h2,h3,h4,h5 -x FABCOLL_PACING="$1" fabbench gather --algo pairwise -m 1M -i 2 --check
    expect_quiet_success
    drops=$(($("$LAB/drops") - before))
}

pacing_spares_the_switch() {
    local unpaced
    drops_in_gather 0
    unpaced=$drops
    drops_in_gather 1
    ((4 * drops < unpaced)) || fail "the switch dropped $drops packets, and $unpaced without pacing"
}
test_pacing_spares_the_switch() { NETLAB_QUEUE=256kb in_netlab 5 1 400mbit pacing_spares_the_switch; }

run_tests "$@"
