#!/bin/bash
# fabbench tune, and the library's use of the file that it writes.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

# algorithms_used RANKS ARGUMENT...: prints the algorithm of each size.
algorithms_used() {
    succeeds fabrun -np "$1" fabbench "${@:2}" -i 1
    awk '!/^#/ { printf "%s ", $(NF - 1) }' out
}

test_the_library_follows_what_tune_measured() {
    local small large
    # Both ways round, so that one of them differs from what the library would choose itself.
    for small in ring tree; do
        [ $small = ring ] && large=tree || large=ring
        QUICK_SMALL=$small QUICK_LARGE=$large succeeds fabrun -np 2 \
            "$BUILD/tests/tools/fabbench-faulty" tune allreduce -m 8:8K -f 1024 -i 1 -o tuned
        expect_equal "$(grep -v '^#' tuned)" \
            "fabcoll-tuning 1"$'\n'"allreduce 2 1 0 $small"$'\n'"allreduce 2 1 256 $large"
        expect_equal "$(FABCOLL_TUNING=$PWD/tuned algorithms_used 2 allreduce -m 64:512)" \
            "$small $small $large $large "
    done
}

test_every_even_collective_gets_rules_that_the_library_takes() {
    local collective algorithm
    export FABCOLL_TUNING=$PWD/tuned
    succeeds fabrun -np 3 fabbench tune -m 8:8K -f 32 -i 1
    expect_equal "$(awk '$4 == "0" { print $1 }' tuned | sort | xargs)" \
        "allgather allreduce alltoall barrier broadcast exscan gather reduce reduce_scatter scan scatter"
    succeeds fabrun -np 3 fabbench all -m 8 -i 1 --check
    while read -r collective algorithm; do
        expect_equal "$(grep -A 2 "^# ${collective}[ ,]" out | awk 'END { print $(NF - 1) }')" \
            "$algorithm"
    done < <(awk '$4 == "0" { print $1, $5 }' tuned)
    expect_equal "$(echo *)" "err out tuned"
}

test_rules_for_other_jobs_are_kept() {
    printf '\xef\xbb\xbffabcoll-tuning 1\r\nallreduce 8 2 0 ring\r\nallreduce 2 1 77 ring\r\n' >real
    printf 'allgather  2 1 0 ring' >>real
    chmod 640 real
    ln -s real tuned
    succeeds fabrun -np 2 fabbench tune allreduce -m 8 -i 1 -o tuned
    expect_match real '^allreduce 8 2 0 ring$'
    expect_match real '^allgather +2 1 0 ring$'
    expect_match real '^allreduce 2 1 0 '
    expect_no_match real ' 77 '
    expect_equal "$(stat -c %a real)" 640
}

test_a_file_that_cannot_be_written_is_refused_at_once() {
    local path
    echo precious >notes
    mkfifo pipe
    for path in absent/tuned . pipe notes ''; do
        run fabrun -np 2 fabbench tune -o "$path"
        expect_status 1
        expect_equal "$(grep -c "cannot write the tuning file \"$path\"" err)/$(<out)" 1/
    done
    expect_equal "$(<notes) $(echo *)" "precious err notes out pipe"
}

test_an_interrupted_run_leaves_the_old_file() {
    printf 'fabcoll-tuning 1\nallreduce 2 1 0 ring\n' | tee tuned >before
    fabrun -np 2 fabbench tune -o tuned --time 1 >out 2>err &
    timeout 60 sh -c 'until grep -q ^allreduce out; do sleep 0.1; done'
    kill $!
    ! wait $! || fail "the run ended before it was interrupted"
    cmp before tuned
    expect_equal "$(echo *)" "before err out tuned"
}

run_tests "$@"
