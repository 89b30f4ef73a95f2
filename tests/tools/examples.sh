#!/bin/bash
# The examples.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

test_hello_adds_up_the_ranks() {
    succeeds fabrun -np 4 "$BUILD/examples/hello"
    expect_equal "$(sort out)" "$(printf 'rank %d of 4: the ranks add up to 6\n' 0 1 2 3)"
    succeeds "$BUILD/examples/hello"
    expect_equal "$(<out)" "rank 0 of 1: the ranks add up to 0"
}

test_training_on_many_ranks_learns_what_one_rank_does() {
    succeeds "$BUILD/examples/train"
    grep '^step' out >alone
    # Three ranks get unequal shares of the data.
    succeeds fabrun -np 3 "$BUILD/examples/train"
    expect_match out "^the weights match one rank's"
    expect_match out '^the weights are the same on every rank'
    grep '^step' out | paste alone - | awk '
        NR > 1 && $8 >= last || ($8 - $4) ^ 2 > 1e-10 { print "bad loss:", $0; bad = 1 }
        { last = $8 }
        END { exit bad || NR != 7 }'
}

learned='^the weights are 1.0000 2.0000 3.0000 4.0000 5.0000 6.0000 7.0000 8.0000$'

test_training_goes_on_without_a_lost_rank() {
    local victim
    for victim in 0 2; do
        succeeds fabrun -np 4 --keep-going "$BUILD/examples/checkpoint" "model$victim" "$victim" 130
        expect_match out "^rank $victim on .* (was killed by signal 9|was lost) during allreduce #133"
        expect_match out '^training on 3 ranks from step 100$'
        expect_match out "$learned"
    done
}

test_training_resumes_after_a_restart() {
    succeeds fabrun -np 3 --max-restarts 1 "$BUILD/examples/checkpoint" model 1 130
    expect_match out '^training on 3 ranks from step 100$'
    expect_match out "$learned"
    echo nonsense >model
    run "$BUILD/examples/checkpoint" model
    expect_status 1
    expect_match err 'model is not a checkpoint'
}

test_the_examples_explain_a_failure() {
    local example
    for example in hello train; do
        FABCOLL_TRANSPORT=pigeon run "$BUILD/examples/$example"
        expect_status 1
        expect_match err "^$example: .*pigeon"
    done
}

run_tests "$@"
