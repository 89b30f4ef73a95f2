#!/bin/bash
# The labs themselves: other tests trust what they promise.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/labs/lab.sh
. "$SOURCE/tests/labs/lab.sh"

greeting="it's \$here"

on_acts_like_ssh() {
    expect_equal "$(hostname)" h1
    expect_equal "$greeting" "it's \$here"
    expect_equal "$(echo hello | "$LAB/on" h2 'cat; hostname')" $'hello\nh2'
    run "$LAB/on" h2 $'echo trouble >&2\nexit 7'
    expect_status 7
    expect_equal "$(<out)/$(<err)" /trouble
    run "$LAB/on" h9 true
    expect_status 255
}

# reaches HOST ADDRESS: only a host that is really there refuses a connection.
reaches() {
    run "$LAB/on" "$1" "LC_ALL=C bash -c ': </dev/tcp/$2/9'"
    expect_match err 'Connection refused'
}

two_limited_rails() {
    on_acts_like_ssh
    reaches h2 10.1.0.1
    reaches h1 10.0.0.254
    succeeds "$LAB/on" h2 'tc qdisc show dev eth1; tc qdisc show dev ctl'
    expect_equal "$(grep -c 'tbf.*rate 100Mbit' out)" 1
    succeeds "$LAB/on" sw tc qdisc show dev h2-0
    expect_match out 'tbf.*rate 100Mbit'
}

test_netlab_has_hosts_and_limited_rails() {
    in_netlab 2 2 100mbit two_limited_rails
}

far_hosts_meet() {
    expect_equal "$("$LAB/on" h128 hostname)" h128
    reaches h128 10.0.0.64
    reaches h77 h128
}

test_netlab_has_128_hosts() {
    in_netlab 128 1 none far_hosts_meet
}

test_netlab_gives_the_status_and_refuses_nonsense() {
    need_netlab
    run "$LAB_TOOLS/netlab" 1 0 none sh -c 'exit 9'
    expect_status 9
    run "$LAB_TOOLS/netlab" 300 1 none true
    expect_status 125
    expect_match err "HOSTS must be a number from 1 to 253, not '300'"
    run "$LAB_TOOLS/netlab" 2 1 quick true
    expect_status 125
}

test_a_killed_lab_leaves_no_process() {
    need_netlab
    mkfifo held
    # shellcheck disable=SC2016 # for the lab's shell to expand
    "$LAB_TOOLS/netlab" 2 1 none bash -c '"$LAB/on" h2 "echo up; exec setsid sleep 100"' >held &
    exec 3<held
    read -r -t 60 -u 3
    kill -KILL $!
    timeout 20 cat <&3 || fail "a process of the lab still holds its output open"
}

roce_on_acts_like_ssh() {
    on_acts_like_ssh
}

roce_hosts_see_the_source_and_keep_their_writes() {
    succeeds "$LAB/on" h2 "ls ${SOURCE@Q}/configure.ac && touch /tmp/written-on-h2"
    [ ! -e /tmp/written-on-h2 ] || fail "h1 sees what h2 wrote"
}

roce_rails_carry_rdma() {
    need ibv_rc_pingpong
    timeout 60 "$LAB/on" h2 ibv_rc_pingpong -d rxe1 -g 1 -n 10 >server 2>&1 &
    timeout 60 "$LAB/on" h2 'until ss -ltn | grep -q :18515; do sleep 0.2; done'
    succeeds ibv_rc_pingpong -d rxe1 -g 1 -n 10 h2
    wait $!
    expect_match out 'remote address.*10\.1\.0\.2'
    expect_match out '^10 iters'
}

good() {
    echo fine
}

bad() {
    false
    echo "a failure must end the check"
}

test_a_shared_lab_reports_each_failure() {
    local output
    output=$(lab_record good bad)
    (lab_replay good 0 "$output") >out || fail "a check that passed was reported as failed"
    expect_equal "$(<out)" fine
    ! (lab_replay bad 0 "$output") || fail "a check that failed was reported as passed"
    ! (lab_replay absent 0 "$output") || fail "a check that never ran was reported as passed"
}

rocelab_tests 2 2 roce_ "$@"
run_tests "$@"
