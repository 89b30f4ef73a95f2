#!/bin/bash
# Connections to a job's PMIx port from processes that do not know its secret.
# shellcheck disable=SC2016 # for the ranks' shells to expand
# shellcheck source=tests/launcher/common.sh
. "$(dirname "$0")/common.sh"

# Starts a job whose rank 0 has yet to connect, and reads its port from that rank's variables.
start_waiting_job() {
    start -np 2 sh -c '[ $RANK = 1 ] || env | grep ^PMIX_ >variables; exec "$0" 0 start pause' "$client"
    eventually test -e paused
    port=$(sed -n 's/^PMIX_SERVER_URI4=.*127\.0\.0\.1://p' variables)
    secret=$(sed -n 's/^PMIX_NAMESPACE=//p' variables)
    [[ $port && $secret =~ [0-9a-f]{32} ]] || fail "no port or secret in: $(cat variables)"
}

expect_job_unharmed() {
    touch go
    finish
    expect_status 0
    expect_equal "$(cat out err)" "ok 2"
}

# hold BYTES: connects, sends them, and keeps the connection open.
hold() {
    local connection
    exec {connection}<>"/dev/tcp/127.0.0.1/$port"
    # The shell writes line by line, and the daemon may rightly hang up after the first.
    [ -z "$1" ] || (printf '%b' "$1" >&"$connection") || :
}

test_silence_stalls_nothing() {
    ulimit -n 300
    start_waiting_job
    for _ in 1 2 3; do # more connections than the daemon has descriptors
        (
            for _ in {1..200}; do hold ''; done
            touch "held.$BASHPID"
            eventually test -e out.done
        ) &
        eventually test -e "held.$!"
    done
    expect_job_unharmed
    touch out.done
    wait
}

test_bytes_crash_nothing() {
    start_waiting_job
    local header='\0\0\0\0\0\0\0\0\x10\0\0\0\0\0\0\0' # announces 16 bytes
    hold 'x'
    hold 'GET / HTTP/1.0\r\n\r\n'
    hold "$header"
    hold "${header}native\0\x3f\xff\xff\xff....." # a credential far longer than the message
    head -c 1000000 /dev/zero 2>/dev/null >"/dev/tcp/127.0.0.1/$port" || :
    expect_job_unharmed
}

test_a_client_without_the_secret_cannot_join() {
    start_waiting_job
    local variables
    mapfile -t variables <variables
    env "${variables[@]}" PMIX_NAMESPACE="${secret%?}x" timeout 60 "$client" 2>refused &&
        fail "the stranger joined"
    expect_match refused "init failed"
    expect_job_unharmed
}

test_the_secret_is_not_on_show() {
    start_waiting_job
    local keeper first_secret=$secret
    keeper=$(pgrep -P "$job")
    ps -ww -o args= -p "$job" -s "$keeper" >commands
    expect_match commands "client 0 start pause"
    expect_no_match commands "${secret#fabrun-}"
    expect_no_match <(ls -A tmp /dev/shm) "${secret#fabrun-}"
    expect_equal "$(stat -c %a tmp/*)" 700
    expect_job_unharmed

    launch_ok printenv PMIX_NAMESPACE
    expect_no_match out "$first_secret"
}

run_tests "$@"
