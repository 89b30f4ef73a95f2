#!/bin/bash
# The verbs link on Soft-RoCE devices. The hosts are emulated, so all that runs here is short.
# shellcheck source=tests/links/common.sh
. "$(dirname "$0")/common.sh"

unset FABCOLL_TIMEOUT
seed=${SEED:-1}

# libtool's wrapper scripts take an emulated host seconds to run.
export PATH=$BUILD/tools/.libs:$PATH LD_LIBRARY_PATH=$BUILD/runtime/.libs
random=$BUILD/tests/collectives/.libs/random

# Prints how many packets each host's device has received.
received() {
    local h counter=/sys/class/infiniband/rxe0/ports/1/hw_counters/rcvd_pkts
    cat "$counter"
    for ((h = 2; h <= HOSTS; h++)); do
        "$LAB/on" "h$h" cat "$counter"
    done
}

# cross_verbs TRANSPORTS FABRUN-FLAG...: whatever the algorithm, each call brings each host at least
# 1 MiB, which is 256 packets.
cross_verbs() {
    local collective before after calls h
    mapfile -t after < <(received)
    for collective in allreduce allgather alltoall; do
        before=("${after[@]}")
        launch "${@:2}" fabbench "$collective" -m 1M:1M --check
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

# expect_one_warning REGEX
expect_one_warning() {
    expect_equal "$(grep -c '^fabcoll: ' err)" 1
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

# Last by name, because it takes the device away.
two_hosts_without_verbs_on_one() {
    "$LAB/on" h2 rdma link delete rxe0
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

rocelab_tests 2 1 two_hosts_ "$@"
rocelab_tests 4 1 four_hosts_ "$@"
run_tests "$@"
