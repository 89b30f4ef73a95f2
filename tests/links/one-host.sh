#!/bin/bash
# Links within a host that is short of something, or that strangers can reach.
# shellcheck source=tests/links/common.sh
. "$(dirname "$0")/common.sh"

test_every_collective_on_shared_memory() { sweeps shm 3M -np 3; }

test_process_vm_readv_is_denied() { sweeps shm 3M -np 2 "$BUILD/tests/links/confined"; }

test_five_ranks_on_two_processors() {
    local two
    two=$(taskset -cp $$ | awk -F '[ ,]' '{
        for (i = 6; i <= NF; i++)
            for (c = +$i; c <= substr($i, index($i, "-") + 1) + 0; c++) print c
    }' | head -n 2 | paste -sd ,)
    taskset -cp "$two" $BASHPID
    sweeps shm 1M -np 5
    FABCOLL_TRANSPORT=tcp sweeps tcp 1M -np 5
    FABCOLL_LOG=info succeeds fabrun -np 5 "$sum"
    expect_match err 'up to [35] ranks to a core'
}

test_the_soft_descriptor_limit_is_raised() {
    local link
    for link in shm tcp; do
        FABCOLL_TRANSPORT=$link succeeds fabrun -np 24 prlimit --nofile=20: "$sum"
        expect_ranks 24 "over $link"
    done
}

# From too few to start, through too few for all the links, to enough.
test_the_hard_descriptor_limit_is_named() {
    local link limit
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 # the leak check needs descriptors itself
    for link in shm tcp; do
        for limit in 12 16 20 24 28 32; do
            FABCOLL_TRANSPORT=$link run fabrun -np 16 prlimit --nofile=$limit "$sum"
            expect_status 1
            expect_match err "^sum: .*the limit is $limit; raise it with ulimit -n"
            expect_no_match err 'FABCOLL_TIMEOUT'
        done
        FABCOLL_TRANSPORT=$link succeeds fabrun -np 16 prlimit --nofile=80 "$sum"
    done
}

all_wait() {
    [ "$(grep -c '^waiting ' out)" = "$1" ]
}

# pestered TRANSPORT SOCKETS [WRAPPER...]: the stranger comes before any link is made, and stays.
# Ranks that meet at MASTER_ADDR open both kinds of socket.
pestered() {
    local rank
    by_hand 3
    for rank in 0 1 2; do FABCOLL_TRANSPORT=$1 start "$rank" "${@:3}" "$sum" gate; done
    await all_wait 3
    # shellcheck disable=SC2046 # a list of numbers
    pester $(awk '{ print $2 }' out)
    expect_equal "$(awk 'NF == 2 { print $2 }' pestered | tr -d 6 | sort | xargs)" "$2"
    touch gate
    finish 0 0 1 2
    expect_ranks 3 "over ${1%,*}"
    expect_equal "$(cat err.*)" ""
}

test_strangers_beside_shared_memory() { pestered shm,tcp "tcp tcp tcp unix unix unix"; }
test_strangers_beside_tcp() { pestered tcp "tcp tcp tcp"; }

test_strangers_cannot_use_up_the_descriptors() {
    pestered shm,tcp "tcp tcp tcp unix unix unix" prlimit --nofile=64
}

run_tests "$@"
