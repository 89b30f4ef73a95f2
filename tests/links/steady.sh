# shellcheck shell=bash
# A job of checked collectives that goes on in a lab while its cables are cut.

# start_job FABRUN-ARGUMENT...
start_job() {
    timeout -k 5 120 fabrun --rsh "$LAB/on" "$@" >out 2>err &
    job=$!
}

# begin_job BYTES FABRUN-FLAG...
begin_job() {
    rm -f stop rounds
    start_job "${@:2}" "$BUILD/tests/links/steady" "$1"
    goes_on
}

rounds() {
    cat rounds 2>/dev/null || echo 0
}

# run_on_until COMMAND...: while the job runs.
run_on_until() {
    until "$@"; do
        kill -0 "$job" 2>/dev/null || fail "the job ended before: $*"$'\n'"$(cat out err)"
        sleep "${look_period:-0.05}"
    done
}

has_done() {
    (($(rounds) >= $1))
}

# Waits for a round that began after now.
goes_on() {
    run_on_until has_done $(($(rounds) + 2))
}

# shellcheck disable=SC2034 # for expect_status
await_job() {
    status=0
    wait "$job" || status=$?
}

end_job() {
    touch stop
    await_job
    expect_status 0
}

# The switch's port swallows everything, and the host sees no change.
# drop_silently HOST RAIL, mend HOST RAIL
drop_silently() {
    "$LAB/on" sw ip link set "$1-$2" nomaster
}

mend() {
    "$LAB/on" sw ip link set "$1-$2" master "br$2"
}
