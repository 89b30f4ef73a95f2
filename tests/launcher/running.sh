#!/bin/bash
# What ranks on one host are given, and what becomes of their output.
# shellcheck disable=SC2016 # for the ranks' shells to expand
# shellcheck source=tests/launcher/common.sh
. "$(dirname "$0")/common.sh"

test_pmix_clients_wire_up() {
    local ranks
    for ranks in 1 2 7; do
        launch_ok -np $ranks "$client"
        expect_lines "ok $ranks"
        expect_equal "$(cat err)" ""
    done
}

test_a_rank_may_run_two_clients_in_turn() {
    launch_ok -np 3 sh -c '"$0" && "$0"' "$client"
    expect_lines "ok 3" "ok 3"
}

test_fabrun_runs_within_a_job() {
    launch_ok -np 2 fabrun -np 3 "$client"
    expect_lines "ok 3" "ok 3"
}

test_inherited_variables_are_overwritten() {
    local names=(RANK LOCAL_RANK ROLE_RANK OMPI_COMM_WORLD_{RANK,LOCAL_RANK,NODE_RANK} PMI_RANK
        MPI_LOCALRANKID PMIX_RANK SLURM_{PROCID,LOCALID} WORLD_SIZE LOCAL_WORLD_SIZE LOCAL_SIZE
        OMPI_COMM_WORLD_{SIZE,LOCAL_SIZE} PMI_SIZE MPI_LOCALNRANKS SLURM_NTASKS GROUP_RANK NODE_RANK
        CROSS_RANK SLURM_NODEID TORCHELASTIC_RESTART_COUNT CROSS_SIZE MASTER_ADDR)
    export "${names[@]/%/=77}" PMI_FD=5 TORCHELASTIC_USE_AGENT_STORE=True
    launch_ok -np 2 sh -c 'echo $(printenv "$@")' sh "${names[@]}" PMI_FD TORCHELASTIC_USE_AGENT_STORE
    expect_lines {"0 0 0 0 0 0 0 0 0 0 0","1 1 1 1 1 1 1 1 1 1 1"}" 2 2 2 2 2 2 2 2 0 0 0 0 0 1 127.0.0.1"
}

test_variables_that_are_left_alone() {
    local show='echo "${OMP_NUM_THREADS-unset} ${CUDA_VISIBLE_DEVICES-unset} ${SLURM_PROCID-unset}"'
    launch_ok -np 2 sh -c "$show"
    expect_lines "1 unset unset"{,}
    launch_ok -np 1 sh -c "$show"
    expect_lines "unset unset unset"
    OMP_NUM_THREADS=4 CUDA_VISIBLE_DEVICES=2,3 launch_ok -np 2 sh -c "$show"
    expect_lines "4 2,3 unset"{,}
}

test_setting_variables() {
    B=outer launch_ok -x A=1=2 -x B -genv C 'c c' -genv D=4 -x A=5=6 --master_port 1234 \
        sh -c 'echo "$A|$B|$C|$D|$MASTER_PORT"'
    expect_lines "5=6|outer|c c|4|1234"
}

test_finding_the_program() {
    mkdir sub
    echo 'echo "$PWD"' >sub/where
    chmod +x sub/where
    launch_ok --wdir sub where
    expect_lines "$PWD/sub"

    launch -np 3 no-such-program
    expect_status 127
    expect_equal "$(cat err)" "fabrun: on $HOSTNAME: cannot run no-such-program: command not found"
    launch -np 3 ./sub
    expect_status 126
    expect_match err "cannot run ./sub: Is a directory"
    echo '#!/no/such/shell' >sub/where
    launch -np 3 sub/where
    expect_status 127
    expect_match err "cannot run sub/where or its interpreter"
    launch --wdir nowhere true
    expect_status 125
    expect_match err "cannot enter the directory .*/nowhere"
}

test_lines_stay_whole() {
    launch_ok -np 4 sh -c 'printf "a$RANK"; sleep 0.2; head -c 300000 /dev/zero | tr "\0" $RANK; echo z'
    tr -s 0-3 <out | sort >squeezed
    expect_equal "$(xargs <squeezed) $(wc -c <out)" "a0z a1z a2z a3z $((4 * 300004))"
}

test_no_output_is_lost_to_a_slow_reader() {
    local rank
    fabrun -np 4 --tag-output sh -c 'seq 200000; seq 3 >&2' 2>err | { sleep 1 && cat; } >out
    for rank in 0 1 2 3; do
        sed -n "s/^\[$rank\] //p" out | cmp - <(seq 200000)
    done
    expect_equal "$(grep -c '^\[[0-3]\] [1-3]$' err)" 12
}

test_last_words_arrive() {
    launch_ok -np 3 sh -c 'printf "no newline $RANK"'
    expect_lines "no newline "{0,1,2}
    launch -np 2 sh -c '[ $RANK = 0 ] || { seq 50000; exit 3; }'
    expect_status 3
    cmp out <(seq 50000)
    launch_ok -np 2 sh -c '(sleep 0.1; echo late) &'
    expect_lines late late
}

test_rank_0_gets_standard_input() {
    head -c 3000000 /dev/urandom >data
    launch_ok -np 3 cat <data
    cmp data out
    launch_ok -np 2 sh -c 'echo $RANK $(wc -c)' < <(cat data)
    expect_lines "0 3000000" "1 0"
    launch_ok -np 2 sh -c 'read -r line; echo "$RANK$line"' < <(yes)
    expect_lines 0y 1
}

test_closed_standard_streams() {
    succeeds sh -c 'exec fabrun -np 2 sh -c "cat; echo out; echo err >&2; touch \$RANK" <&- >&- 2>&-'
    expect_equal "$(ls 0 1)" $'0\n1'
}

test_a_reader_that_leaves_ends_the_job() {
    "${traced[@]}" timeout 60 fabrun -np 2 yes 2>err | head -n 1 >out
    expect_equal "${PIPESTATUS[0]} $(cat out err)" "141 y"
    expect_nothing_left
}

test_a_full_disk_is_an_error() {
    run sh -c 'exec fabrun -np 2 echo hello >/dev/full'
    expect_status 125
    expect_match err "cannot write the job's output: No space left"
}

test_few_descriptors() {
    [ -z "${SANITIZED:-}" ] || omit "64 sanitized ranks take too long"
    (ulimit -Sn 128 && launch_ok -np 64 "$client")
    expect_lines "ok 64"
    (ulimit -n 128 && launch -np 64 "$client" && expect_status 125)
    local needed
    needed=$(sed -En 's/.*64 ranks need ([0-9]+) open files, but the hard limit is 128.*/\1/p' err)
    (ulimit -n "$needed" && launch_ok -np 64 "$client")
    expect_lines "ok 64"
}

test_unusual_temporary_folders() {
    local folder long
    long=$PWD/$(printf 'long%.0s' {1..60})/$(printf 'long%.0s' {1..60})
    mkdir -p "$long" "a b:c,d;'\$e" relative
    for folder in "$long" "$PWD/a b:c,d;'\$e" relative; do
        TMPDIR=$folder succeeds fabrun -np 3 --wdir / "$client"
        expect_equal "$(cat out err)$(ls -A "$folder")" "ok 3"
    done
    for folder in "" /nowhere /proc /dev/null; do
        TMPDIR=$folder succeeds fabrun -np 3 "$client"
        expect_equal "$(cat out err)" "ok 3"
    done
}

test_open_mpi_programs_run_as_one_job() {
    [ -x "$BUILD/tests/launcher/mpi_sum" ] || skip "Open MPI is not installed"
    [ -z "${SANITIZED:-}" ] || omit "Open MPI leaks"
    launch_ok -np 3 "$BUILD/tests/launcher/mpi_sum"
    expect_lines "ok 3"
}

run_tests "$@"
