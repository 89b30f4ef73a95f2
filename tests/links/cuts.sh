# shellcheck shell=bash
# The tests of verbs.sh that cut rails under running sums. tests/bench/failover.sh times such cuts.

two_hosts_ride_out_a_cable_pulled_briefly_and_then_for_good() {
    start_sums plain
    await_traffic 0
    "$LAB/on" h2 'ip link set eth0 down; sleep 2; ip link set eth0 up'
    await_calls 2 verbs
    await_traffic 0

    pull_cables 0
    await_calls 3 verbs
    end_sums
    expect_match err 'warning: .* on h[12] is reached through rxe1:1 .*rxe0:1'
    expect_no_match out 'tcp$'
}

# One way only, so that fragments arrive whose acknowledgements are lost. The memory is written in
# place, where a late or second copy would spoil a sum.
two_hosts_leave_a_silent_rail_and_come_back_to_it() {
    start_sums allocated
    await_traffic 0
    drop_packets 100% 0
    await_calls 3 verbs
    mend_rails
    await_traffic 0
    end_sums
    expect_no_match out 'tcp$'
}

two_hosts_fall_back_to_tcp_and_return_to_verbs() {
    start_sums persistent
    pull_cables 0 1
    await_calls 3 tcp
    mend_rails
    await_calls 2 verbs
    end_sums
    expect_match err 'warning: falling back to TCP for rank [01] on h[12] because .*rxe[01]:1'
}

# expect_no_path: each rank must name the other's host, and a port.
expect_no_path() {
    await_job
    # shellcheck disable=SC2154 # await_job sets it
    ((status != 0 && status != 124)) || fail "exit status $status"
    expect_match err ' rank 0: .*h2.*rxe[01]:1'
    expect_match err ' rank 1: .*h1.*rxe[01]:1'
}

# In the first job the ranks can still greet each other on the control network.
two_hosts_name_host_and_port_when_no_path_is_left() {
    start_sums plain --keep-going -x FABCOLL_TRANSPORT=verbs -x FABCOLL_PATH_TIMEOUT=1
    pull_cables 0 1
    expect_no_path
    mend_rails
    await_ports

    start_sums allocated --keep-going -x FABCOLL_DEVICES=eth0,eth1 -x FABCOLL_PATH_TIMEOUT=1
    drop_packets 100% 0 1
    expect_no_path
}

# Its device still takes frames, until it has no receives left.
two_hosts_wait_for_a_stopped_rank() {
    # shellcheck disable=SC2016 # for the rank's shell to expand
    start_sums plain sh -c 'echo $$ >/run/rank.pid; exec "$@"' rank
    kill -STOP "$(</run/rank.pid)"
    sleep 4
    kill -CONT "$(</run/rank.pid)"
    await_calls 2 verbs
    end_sums
    expect_no_match err '^fabcoll: '
}

two_hosts_lose_a_packet_in_a_hundred() {
    local retries=/sys/class/infiniband/rxe0/ports/1/hw_counters/completer_retry_err before
    before=$(<"$retries")
    start_sums registered
    drop_packets 1% 0 1
    await_calls 10 verbs
    end_sums
    (($(<"$retries") > before)) || fail "nothing was lost"
    expect_no_match out 'tcp$'
}
