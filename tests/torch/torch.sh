#!/bin/bash
# The PyTorch backend.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/labs/lab.sh
. "$SOURCE/tests/labs/lab.sh"
# shellcheck source=tests/torch/common.sh
. "$SOURCE/tests/torch/common.sh"

here=$SOURCE/tests/torch
python=$(find_python)
RUN_SECONDS=600
NETLAB_SECONDS=600
kept=$(mktemp -d)
trap 'rm -rf "$kept"' EXIT

need_backend() {
    [ -z "${SANITIZED:-}" ] || omit "only a sanitized program can use a sanitized library"
    [ -n "$python" ] || skip "$torch_advice"
    succeeds "$here/install" "$python" "$BUILD"
}

test_calls_under_fabrun() {
    need_backend
    succeeds fabrun -np 3 --oversubscribe "$python" "$here/calls.py"
    expect_match out '^all passed$'
    expect_no_match err fabcoll
}

test_faults() {
    need_backend
    succeeds "$python" "$here/faults.py"
    expect_match out '^all passed$'
}

expect_training() {
    expect_equal "$(grep -c ', under Gloo ' out)" 4
    expect_equal "$(grep -c '^weights of ' out)" 2
}

# The job runs the example first, so its second group meets in a store that has been used.
train_on_one_host() {
    [ ! -e "$kept/weights" ] || return 0
    succeeds "$python" -m torch.distributed.run --standalone --nproc-per-node 4 \
        "$here/training.py" --steps 10
    expect_match out '^step  10: loss [1-3]\.'
    expect_training
    grep '^weights of ' out >"$kept/weights"
}

test_training_under_torchrun() {
    need_backend
    train_on_one_host
}

across_hosts() {
    succeeds fabrun -np 4 --host h1:1,h2:3 --rsh "$LAB/on" -x GLOO_SOCKET_IFNAME=eth0 \
        -x PYTHONDONTWRITEBYTECODE "$python" "$here/training.py"
}

test_training_across_hosts_gives_the_same_bits() {
    need_backend
    need_netlab
    train_on_one_host
    in_netlab 2 1 none across_hosts
    expect_training
    expect_equal "$(grep '^weights of ' out)" "$(<"$kept/weights")"
}

run_tests "$@"
