#!/bin/bash
# Aggregators on loopback: the daemon, its protocol, the launcher's part and the fall-back.
# shellcheck source=tests/aggregators/common.sh
. "$(dirname "$0")/common.sh"

test_every_type_and_operation() {
    exact all 154 600K -np 5 --aggregators localhost
}

test_more_children_than_a_kernel_takes() {
    exact all 70 100K -np 11 --aggregators localhost
}

test_random_calls_among_other_algorithms() {
    launch -np 4 --aggregators localhost,localhost -x FABCOLL_ALGO=innetwork "$random" \
        --seed "$seed" --cases 120 --max-bytes 1M
    expect_quiet_success
    expect_match out '^algorithm innetwork ran [1-9]'
}

test_several_share_the_load() {
    start_fabagg localhost
    start_fabagg localhost
    launch -np 3 fabbench allreduce -m 4M:4M -i 2 --check --algo innetwork
    expect_quiet_success
    expect_match out ' ok +innetwork'
    expect_fabagg_status '.bytes_in > 3 * 4 * 1048576'
    FABCOLL_AGGREGATORS=localhost:$port expect_fabagg_status '.bytes_in > 3 * 4 * 1048576'
}

test_memory_does_not_grow_with_the_message() {
    start_fabagg localhost --slots 6
    launch -np 3 fabbench allreduce -m 48M:48M -i 1 --algo innetwork
    expect_quiet_success
    await status_is '.jobs == [] and .slots_used == 0 and .bytes_in > 3 * 48 * 1048576'
    [ -n "${SANITIZED:-}" ] || (($(awk '/^VmHWM/ { print $2 }' "/proc/$fabagg/status") < 32768))
    stop_fabagg
}

test_protocol() {
    local scenario
    # Only one of them is to be taken for stalled, however slow the machine.
    for scenario in order:600 isolation:600 fairness:600 stall:2; do
        FABCOLL_PATH_TIMEOUT=${scenario#*:} start_fabagg localhost --slots 16
        succeeds "$programs/guest" "$port" "${scenario%:*}"
        stop_fabagg
    done
}

test_malformed_input_drops_that_link_only() {
    start_fabagg localhost
    start_storm bystander "$seed" 100000 -np 2
    await grep -q running bystander/out
    succeeds "$programs/guest" "$port" malformed
    head -c 100000 /dev/urandom 2>/dev/null >"/dev/tcp/127.0.0.1/$port" || :
    expect_undisturbed bystander "$job"
    expect_fabagg_status '.links_dropped == 14'
    expect_match fabagg.err 'dropped a link from .*: piece 0 came out of turn'
    stop_fabagg
}

test_only_holders_of_the_key_get_in() {
    echo "another key" >key
    start_fabagg localhost --key-file key
    launch -np 3 fabbench allreduce -m 1K -i 1 --check --algo innetwork
    expect_status 0
    expect_no_match out innetwork
    expect_one_warning err 'falling back .* does not accept the key'
    run fabagg status "localhost:$port"
    expect_status 1
    succeeds fabagg status --key-file key "localhost:$port"
    expect_match out '^jobs +0 now, 0 in all'
}

test_a_full_aggregator_is_fallen_back_from() {
    start_fabagg localhost --slots 4
    start_storm first "$seed" 100000 -np 4 -x FABCOLL_TRANSPORT=tcp
    finish_storm first "$job"
    # Its second communicator did not fit.
    expect_one_warning first/err 'falling back .* is full: it has 4 slots'
    launch -np 5 fabbench allreduce -m 1M:1M -i 1 --check --algo innetwork
    expect_status 0
    expect_match out ' ok '
    expect_no_match out innetwork
    expect_one_warning err 'is full: it has 4 slots, this job needs 5'
}

rank_of() {
    local pid
    for pid in $(pgrep -x 'storm|lt-storm'); do
        [ "$(readlink "/proc/$pid/cwd")" != "$PWD/$1" ] || {
            echo "$pid"
            return
        }
    done
}

test_stalled_and_dead_jobs_free_their_slots() {
    local stalled dead victim
    start_fabagg localhost
    start_storm stalled 1 4000000 -np 3
    stalled=$job
    await grep -q running stalled/out
    victim=$(rank_of stalled)
    kill -STOP "$victim"
    await status_is '.jobs[0].slots == 0'

    start_storm dead 2 4000000 -np 3
    dead=$job
    start_storm healthy 3 100000 -np 2
    await grep -q running dead/out
    await grep -q running healthy/out
    expect_fabagg_status '.jobs_now == 3 and all(.jobs[]; .quota == 2730)'
    kill -KILL "$(rank_of dead)"
    ! wait "$dead" || fail "a job outlived its rank"
    await status_is '.jobs_now == 2'
    expect_undisturbed healthy "$job"

    kill -CONT "$victim"
    expect_undisturbed stalled "$stalled"
    await status_is '.jobs == [] and .slots_used == 0'
    stop_fabagg
}

test_a_stopped_aggregator_is_given_up() {
    [ -z "${SANITIZED:-}" ] || omit "it mostly waits, and then falls back as after a kill"
    start_fabagg localhost
    start_storm trial "$seed" 1000000 -np 3 -x FABCOLL_TIMEOUT=10
    await grep -q running trial/out
    kill -STOP "$fabagg"
    finish_storm trial "$job"
    expect_one_warning trial/err 'falling back .* has not answered for 5 s'
}

test_killing_it_at_random() {
    local trial
    for trial in 1 2 3 4; do
        unset FABCOLL_AGGREGATORS
        start_fabagg localhost
        start_storm trial "$seed$trial" 2000000 -np $((trial + 1))
        kill_at_random "$seed$trial" "$fabagg" "$job"
    done
}

test_ranks_that_disagree_are_told_how() {
    # shellcheck disable=SC2016 # for the ranks' shells
    launch -np 3 --aggregators localhost -x FABCOLL_ALGO=innetwork \
        sh -c 'exec fabbench allreduce -m $((RANK == 2 ? 64 : 32)):$((RANK == 2 ? 64 : 32))'
    expect_status 1
    expect_match err 'count (8|16)\b.*count (8|16)\b'
}

test_unreachable_aggregators_cost_one_warning() {
    start_fabagg localhost
    stop_fabagg
    launch -np 3 fabbench allreduce -m 1K -i 1 --check --algo innetwork
    expect_status 0
    expect_one_warning err "falling back .* localhost:$port cannot be used: Connection refused"

    start_fabagg localhost
    launch -np 3 fabbench allreduce -m 1K -i 1 --check --algo innetwork
    expect_match out ' ok +innetwork'
    expect_one_warning err 'going on without 1 of 2 aggregators'

    launch -np 3 --rsh false --aggregators elsewhere fabbench allreduce -m 1K -i 1 --algo innetwork
    expect_status 0
    expect_one_warning err 'going on without the aggregator on elsewhere'
}

test_fabrun_takes_its_aggregators_with_it() {
    local signal
    for signal in TERM KILL; do
        rm -f named
        # shellcheck disable=SC2016 # for the rank's shell
        fabrun -np 1 --aggregators localhost sh -c 'echo $FABCOLL_AGGREGATORS >named; exec sleep 60' &
        await test -s named
        port=$(cut -d : -f 2 named)
        is_listening "$port"
        kill -"$signal" $!
        wait $! || :
        await eval "! is_listening $port"
    done
}

test_mistakes_are_named() {
    launch -np 2 -x FABCOLL_ALGO=innetwork fabbench allreduce
    expect_status 1
    expect_match err 'innetwork, but no aggregator was named'
    run fabbench allreduce --algo innetwork
    expect_match err 'innetwork, but no aggregator was named'
    launch -np 2 -x FABCOLL_AGGREGATORS=localhost -x FABCOLL_AGGREGATOR_KEY= fabbench allreduce
    expect_match err 'needs FABCOLL_AGGREGATOR_KEY'
    launch -np 2 -x FABCOLL_AGGREGATORS=localhost:99999 fabbench allreduce
    expect_match err '"localhost:99999" is not an aggregator'
    launch -np 2 -x 'FABCOLL_AGGREGATORS=localhost:[1-65]' fabbench allreduce
    expect_match err 'more than 64'
    launch --aggregators -oProxyCommand true
    expect_status 2
    expect_match err '--aggregators: .* is not a host name'

    FABCOLL_AGGREGATOR_KEY='' run fabagg --port 0
    expect_status 2
    expect_match err 'there is no key'
    run fabagg --slots 1
    expect_match err '--slots is "1", but must be a number from 2'
    start_fabagg localhost
    run fabagg --port "$port"
    expect_status 1
    expect_match err "cannot listen on port $port: Address already in use"
}

run_tests "$@"
