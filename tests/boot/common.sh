# shellcheck shell=bash
# What the tests of start-up and of links share. Source it after tap.sh.

# The tests may themselves run in a job.
unset RANK WORLD_SIZE "${!MASTER_@}" "${!TORCHELASTIC_@}" "${!PMIX_@}" "${!PMI_@}" "${!SLURM_@}"
export FABCOLL_TIMEOUT=60

probe=$BUILD/tests/boot/probe
# shellcheck disable=SC2034 # for the scripts
sum=$BUILD/tests/boot/sum

# expect_ranks N [SUFFIX]: the file out has the line "rank R of N SUFFIX" once for each rank.
expect_ranks() {
    expect_equal "$(grep '^rank ' out | sort -k 2n)" "$(seq -f "rank %g of $1${2:+ $2}" 0 $(($1 - 1)))"
}

# refused REGEX VARIABLE=VALUE...: the probe must fail so.
refused() {
    run env "${@:2}" "$probe"
    expect_status 1
    expect_match err "FAB_ERR_BOOTSTRAP: .*$1"
}

# await COMMAND...: until it succeeds.
await() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail "this never came true: $*"
        sleep 0.05
    done
}

# Ends what a test has left running in the background, however the test ends.
end_jobs_on_exit() {
    trap 'jobs -p | xargs -r kill -KILL 2>/dev/null || :' EXIT
}

is_listening() {
    cat /proc/net/tcp* | grep -Eq "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$1") [0-9A-F:]+ 0A "
}

# Sets up torchrun's variables for WORLD_SIZE ranks, with a port below those given out by chance.
by_hand() {
    export WORLD_SIZE=$1 MASTER_ADDR=127.0.0.1 MASTER_PORT=$((20000 + BASHPID % 9000))
    while is_listening "$MASTER_PORT"; do MASTER_PORT=$((MASTER_PORT + 1)); done
    end_jobs_on_exit
}

# start RANK COMMAND...: in the background. Output is added to the file out, errors go to err.RANK.
start() {
    RANK=$1 "${@:2}" >>out 2>"err.$1" &
    pids[$1]=$!
}

# finish STATUS RANK...: each must end with that status.
finish() {
    local rank status
    for rank in "${@:2}"; do
        status=0
        wait "${pids[rank]}" || status=$?
        [ "$status" = "$1" ] || fail "rank $rank ended with $status, expected $1:"$'\n'"$(tail err.*)"
    done
}

# pester PID... <OPENING: returns once a stranger has been at all of their sockets, and leaves its
# silent crowd there. The file pestered lists the sockets.
pester() {
    "$BUILD/tests/boot/stranger" "$@" <&0 >pestered 2>&1 &
    await grep -Eqs '^(done|stranger:)' pestered
    expect_match pestered '^done'
}
