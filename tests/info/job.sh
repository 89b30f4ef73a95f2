#!/bin/bash
# fabinfo job. Each test asks about its own job by name, since others may be running.
# shellcheck disable=SC2016 # for jq and the ranks' shells to expand
# shellcheck source=tests/info/common.sh
. "$(dirname "$0")/common.sh"

STATES='.jobs[0].ranks | map(.state) | join(" ")'

# begin FABRUN-FLAG... -- COMMAND...: starts a job, and sets $name.
begin() {
    local flags=()
    while [ "$1" != -- ]; do flags+=("$1") && shift; done
    rm -f name go
    start "${flags[@]}" sh -c '[ $RANK != 0 ] || echo $TORCHELASTIC_RUN_ID >name; exec "$@"' sh "${@:2}"
    trap 'kill $job 2>/dev/null || :' EXIT
    eventually test -s name
    name=$(<name)
}

end() {
    touch go
    finish
    expect_status 0
}

# shows FILTER EXPECTED [FLAG...]: leaves the answer in the file answer.
shows() {
    "${asker[@]}" fabinfo job ${name:+"$name"} --json "${@:3}" >answer 2>>err || :
    [ "$(jq -c "$1" answer 2>&1)" = "$2" ]
}
asker=()

# holds STATE...: `actor hold` has come to rest. A rank that is slow to start is a culprit too, so
# the culprits alone do not show that.
holds() {
    local state expected=()
    for state; do
        expected+=("$state in allreduce #$([ "$state" = waiting ] && echo 6 || echo 5)")
    done
    shows '.jobs[0].ranks | map("\(.state) in \(.call.name)") | join(" ")' "\"${expected[*]}\""
}

pid_of() {
    jq ".jobs[0].ranks[$1].pid" answer
}

test_late_ranks_are_named_while_they_compute_or_are_stopped() {
    begin -np 4 -- "$actor" hold 1 3
    eventually holds waiting computing waiting computing
    eventually shows '.jobs[0] | [.waiting, .culprits]' '[2,[1,3]]' --calls 2
    expect_json "$STATES" 'waiting computing waiting computing' answer
    expect_json '.jobs[0].ranks[:2] | map([.call.name, .recent[].number])' \
        '[["allreduce #6",5,6],["allreduce #5",4,5]]' answer

    kill -STOP "$(pid_of 0)" "$(pid_of 1)"
    eventually shows "$STATES" '"stopped stopped waiting computing"'
    fabinfo job "$name" >table
    expect_match table '^  0 .* stopped +in allreduce #6 \(2 f32, sum\)$'
    expect_match table '^  2 .* waiting +in allreduce #6 \(2 f32, sum\), for [0-9.]+ s, on rank'
    expect_match table "^rank 1 on $HOSTNAME \(pid $(pid_of 1)\) keeps the others waiting: it is stopped after allreduce #5"
    kill -CONT "$(pid_of 0)" "$(pid_of 1)"
    end
    run fabinfo job "$name"
    expect_status 1
    expect_match err 'no such job'
}

# Ranks 0 and 2 have finished, and wait for all in fab_finalize. Rank 1 is only passing the wait on.
# Rank 3 also starts late, and until then all wait for it elsewhere.
test_waits_are_followed_across_communicators() {
    begin -np 4 -- sh -c '[ $RANK != 3 ] || sleep 0.5; exec "$0" halves 3' "$actor"
    eventually shows "[($STATES), (.jobs[0] | .waiting, .culprits, [.ranks[].call.comm == \"world\"])]" \
        '["waiting waiting waiting computing",3,[3],[true,false,true,false]]'
    end
}

test_a_rank_that_has_not_called_init_is_named() {
    begin -np 3 -- sh -c 'while [ $RANK = 1 ] && [ ! -e go ]; do sleep 0.02; done; exec "$0"' "$actor"
    eventually shows "[($STATES), .jobs[0].culprits]" '["starting missing starting",[1]]'
    end
}

test_a_deadlock_is_shown() {
    begin -np 3 -- "$actor" circle
    eventually shows '.jobs[0] | [.culprits, .deadlock]' '[[],[0,1,2]]'
    expect_match <(fabinfo job "$name") \
        '^A deadlock: rank 0 waits for rank 1, which waits for rank 2, which waits for rank 0$'
    kill "$job"
    finish
}

test_a_large_job_takes_few_lines() {
    [ -z "${SANITIZED:-}" ] || omit "too slow under the sanitizers"
    begin -np 40 -- "$actor" hold 17
    local states=() rank
    for rank in {0..39}; do states[rank]=waiting; done
    states[17]=computing
    eventually holds "${states[@]}"
    eventually shows '.jobs[0] | [.waiting, .culprits]' '[39,[17]]'
    expect_equal "$(fabinfo job "$name" | awk 'NR > 2 { print $1 }' | xargs)" "0-16 17 18-39 rank"
    end
}

test_mistakes_are_refused() {
    local mistake
    for mistake in '--calls 65' '--timeout 0' 'a b' '--rsh=' 'none --host h[1'; do
        # shellcheck disable=SC2086 # several words
        run fabinfo job $mistake
        expect_status 2
    done
}

# The capability only lets the user into the build folder.
as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups --inh-caps +dac_read_search
    --ambient-caps +dac_read_search)

only_the_owner_may_ask() {
    begin -np 2 -- "$actor" hold 1
    eventually holds waiting computing
    eventually shows "[($STATES), .jobs[0].culprits]" '["waiting computing",[1]]'
    run "${as_nobody[@]}" fabinfo job
    expect_equal "$status $(<out)" "1 "
    run "${as_nobody[@]}" cat "$(find "/proc/$(pid_of 1)/fd" -lname '*journal*')"
    expect_match err 'Permission denied'
    end

    "${as_nobody[@]}" "$actor" hold 0 &
    name=''
    asker=("${as_nobody[@]}")
    rm go
    eventually shows "$STATES" '"computing"'
    run fabinfo job
    expect_status 1
}
test_only_the_owner_may_ask() { in_netlab 1 0 none only_the_owner_may_ask; }

# The lab's hosts share a table of processes. This hides a rank from all hosts but its own.
# shellcheck disable=SC2317 # the ranks run it
hide() {
    local host
    for host in h1 h2 h3; do
        [ "$host" = "$(hostname)" ] || "$LAB/on" "$host" "mount -t tmpfs hidden /proc/$$"
    done
    exec "$@"
}

other_hosts_are_asked() {
    begin --rsh "$LAB/on" --host h2:2,h3:1 -- bash -c "$(declare -f hide); hide $actor hold 2"
    name=''
    eventually holds waiting waiting computing
    eventually shows '.jobs[0] | [.waiting, .culprits, [.ranks[].host]]' '[2,[2],["h2","h2","h3"]]'
    kill -STOP "$(pid_of 2)"
    eventually shows "$STATES" '"waiting waiting stopped"'
    kill -CONT "$(pid_of 2)"

    printf '#!/bin/bash\necho welcome; [ $1 != h3 ] || sleep 300; exec %q "$@"\n' "$LAB/on" >rsh
    chmod +x rsh
    eventually shows "[($STATES), .jobs[0].culprits, .silent_hosts]" \
        '["waiting waiting missing",[2],["h3"]]' --rsh ./rsh --timeout 1
    end
}
test_other_hosts_are_asked() { in_netlab 3 1 none other_hosts_are_asked; }

# From h3, which learns of h1 from its own rank, and of h2 from rank 0.
another_launchers_job_is_followed() {
    local rank
    for rank in 0 1 2; do
        "$LAB/on" "h$((rank + 1))" "$(declare -f hide); LAB=$LAB RANK=$rank WORLD_SIZE=3" \
            "MASTER_ADDR=h1 MASTER_PORT=29500 hide $actor hold 1" &
    done
    name=''
    asker=("$LAB/on" h3)
    eventually shows "[($STATES), .jobs[0].culprits]" '["waiting computing waiting",[1]]' --rsh "$LAB/on"
}
test_another_launchers_job_is_followed() { in_netlab 3 1 none another_launchers_job_is_followed; }

run_tests "$@"
