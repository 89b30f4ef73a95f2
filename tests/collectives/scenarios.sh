#!/usr/bin/env bash
# Fixed uses of the public interface, over shared memory and over TCP.
# shellcheck source=tests/collectives/common.sh
. "$(dirname "$0")/common.sh"

# need_memory GIB
need_memory() {
    [ -z "${SANITIZED:-}" ] || omit "too large for the sanitizers"
    [ "$(awk '$1 == "MemAvailable:" { print int($2 / 1048576) }' /proc/meminfo)" -ge "$1" ] ||
        skip "less than $1 GiB of memory is free"
}

# ---- Faults that users of other libraries met ----

test_count_above_int_max() {
    need_memory 5
    play 2 count_above_int_max
}

test_offsets_above_int_max() {
    need_memory 8
    play 4 offsets_above_int_max
}

test_zero_counts() { play 3 zero_counts; }
test_one_rank_has_nothing_to_exchange() { play 4 one_rank_has_nothing_to_exchange; }
test_uneven_exchange_in_place() { play 3 uneven_exchange_in_place; }
test_cancelling_terms() { play 4 cancelling_terms; }
test_average_of_large_values() { play 3 average_of_large_values; }
test_nan_wins_on_any_rank() { play 3 nan_wins_on_any_rank; }
test_buffers_off_vector_alignment() { play 3 buffers_off_vector_alignment; }

test_small_terms_are_not_lost() {
    play 9 small_terms_are_not_lost flag
    FABCOLL_REPRODUCIBLE=1 play 9 small_terms_are_not_lost
}

uneven_slices() {
    FABCOLL_TIMEOUT=10 succeeds fabrun --host h1,h2 --rsh "$LAB/on" "$scenario" blocks_differ_in_slices
}
test_blocks_differ_in_slices() { in_netlab 2 1 none uneven_slices; }

test_reads_are_refused_later() { play 3 reads_are_refused_later; }

# ---- Buffers that neighbours use in place ----

share_one_cache() {
    taskset -pc "$(awk -F '[^0-9]+' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)" "$BASHPID"
}

# sums_with_views RANKS VIEWS [SCENARIO [ARGUMENT]]
sums_with_views() {
    succeeds fabrun -np "$1" "$scenario" "${3:-allocated_buffers_are_summed}" "${@:4}"
    [ "$(sort -u out)" = "views $2" ] || fail "each rank should have $2 views"
}

test_allocated_buffers_are_read_in_place() {
    share_one_cache
    sums_with_views 2 1
    sums_with_views 5 4
    FABCOLL_TRANSPORT=tcp sums_with_views 2 0
    FABCOLL_LOANS=0 sums_with_views 2 0
    ulimit -f 1000000
    sums_with_views 2 0
}

test_freed_memory_comes_back_as_zeros() { play 2 freed_memory_comes_back_as_zeros; }

test_a_result_may_land_on_a_lent_block() {
    share_one_cache
    play 2 a_result_may_land_on_a_lent_block
}

test_a_loan_is_recalled() {
    share_one_cache
    succeeds fabrun -np 2 "$scenario" a_loan_is_recalled
    expect_match out 'timed out after waiting 0.3 s for rank 1'
}

test_sums_are_delivered_to_whole_pages_only() {
    local flaw
    share_one_cache
    sums_with_views 2 1 sums_are_delivered
    sums_with_views 3 2 sums_are_delivered
    sums_with_views 10 9 sums_are_delivered
    for flaw in first last plain; do sums_with_views 3 0 sums_are_delivered $flaw; done
}

test_a_late_delivery_changes_nothing() {
    share_one_cache
    succeeds fabrun -np 3 "$scenario" a_late_delivery_changes_nothing
    expect_match out 'rank 0 .*abort'
    expect_match err 'rank 1 may be stopped while it writes to the buffer'
}

test_a_death_in_a_delivery_costs_no_pages() {
    share_one_cache
    run fabrun --keep-going -np 3 "$scenario" a_late_delivery_changes_nothing killed
    expect_status 0
    expect_equal "$(grep -c 'rank 1 .* killed by signal 9' out)" 2
    ! grep 'rank 1 may be stopped' err || fail "a dead rank writes no more"
}

# pulls RANKS SCENARIO
pulls() {
    ! grep -qs '[1-9]' /proc/sys/kernel/yama/ptrace_scope || omit "Yama keeps ranks from reading each other"
    share_one_cache
    FABCOLL_PULLS=1 succeeds fabrun -np "$1" "$scenario" "$2"
}

test_blocks_are_pulled() { pulls 3 blocks_are_pulled; }
test_any_pull_may_be_refused() { pulls 3 any_pull_may_be_refused; }

test_one_rank_can_decline_pulls() {
    share_one_cache
    # shellcheck disable=SC2016 # for each rank's shell to expand
    succeeds fabrun -np 3 sh -c 'FABCOLL_PULLS=$((RANK != 1)) exec "$0" nothing_is_pulled' "$scenario"
}

test_a_gathered_block_is_pulled_by_a_lone_reader() {
    pulls 2 a_gathered_block_is_pulled_by_a_lone_reader
    pulls 3 a_gathered_block_is_pulled_by_a_lone_reader
}

test_a_pull_is_recalled() {
    pulls 2 a_pull_is_recalled
    expect_match out 'timed out after waiting 0.3 s for rank 1'
}

# ---- Memory. The figures go to the test's log. ----

exec 3>&1

show_memory() {
    succeeds fabrun -np "$1" "$scenario" "$2"
    expect_match out '^allreduce .* ring: peak RSS'
    sed "s/^/# $FABCOLL_TRANSPORT, $1 ranks: /" out >&3
}

test_memory_at_100_mib() {
    need_memory 1
    on_each_link show_memory 3 memory_at_100_mib
}

test_memory_at_1_gib() {
    need_memory 3
    on_each_link show_memory 2 memory_at_1_gib
}

memory_across_hosts() {
    local name
    for name in memory_at_100_mib memory_at_1_gib; do
        succeeds fabrun --host h1:2,h2:1 --rsh "$LAB/on" "$scenario" "$name" hierarchical
        expect_match out '^allreduce .* hierarchical: peak RSS'
        sed 's/^/# 3 ranks on 2 hosts: /' out >>figures
    done
}

test_memory_of_the_hierarchical_forms() {
    need_memory 4
    in_netlab 2 1 none memory_across_hosts
    cat figures >&3
}

# ---- Concurrency ----

test_threads_on_their_own_communicators() {
    play 3 threads_on_their_own_communicators
    FABCOLL_PROGRESS_THREAD=1 play 2 threads_on_their_own_communicators
}

test_progress_without_calls() { FABCOLL_PROGRESS_THREAD=1 play 2 progress_without_calls; }
test_finished_calls_need_no_more_progress() { play 3 finished_calls_need_no_more_progress; }
test_thousands_of_requests() { play 3 thousands_of_requests; }
test_communicators_in_opposite_orders() { play 3 communicators_in_opposite_orders; }
test_short_calls_drive_other_requests() { play 2 short_calls_drive_other_requests; }
test_senders_run_far_ahead() { play 3 senders_run_far_ahead; }

# ---- Routines ----

test_each_rank_is_late_in_turn() {
    play 2 each_rank_is_late_in_turn
    play 5 each_rank_is_late_in_turn
}

late_on_hosts() {
    succeeds fabrun --host h1:2,h2:2,h3:1 --rsh "$LAB/on" "$scenario" each_rank_is_late_in_turn
    succeeds fabrun --host h1:3,h2:3 --map-by node --rsh "$LAB/on" "$scenario" each_rank_is_late_in_turn
}
test_each_rank_is_late_in_turn_across_hosts() { in_netlab 3 1 none late_on_hosts; }

test_routines_outrun_their_receiver() { play 2 routines_outrun_their_receiver; }

outrun_on_small_sockets() {
    echo 4096 32768 32768 >/proc/sys/net/ipv4/tcp_wmem
    succeeds fabrun --host h1,h2 --rsh "$LAB/on" "$scenario" routines_outrun_their_receiver
}
test_routines_fill_a_socket() { in_netlab 2 1 none outrun_on_small_sockets; }

# ---- Messages ----

to_self_and_others() {
    succeeds "$scenario" "$1"
    play 3 "$1"
}

test_message_order() { to_self_and_others short_messages_do_not_overtake_long_ones; }
test_message_tags() { to_self_and_others tags_and_communicators_keep_messages_apart; }
test_message_wildcards() { to_self_and_others wildcards_match_every_sender_in_order; }
test_message_truncation() { to_self_and_others truncation_is_reported_and_harmless; }
test_thousands_of_messages() { to_self_and_others thousands_of_messages; }
test_probes() { to_self_and_others probes_see_and_claim_messages; }
test_synchronous_sends() { to_self_and_others synchronous_sends_wait_for_their_receives; }
test_cancelling() { to_self_and_others only_unmatched_receives_are_cancelled; }

# ---- Subsets and records ----

test_subsets() { play 3 subsets_are_made_by_their_own_ranks; }
test_records() { play 4 records_are_never_cut; }
test_local_reductions() { succeeds "$scenario" local_reductions; }

# ---- Bad input ----

test_bad_arguments() { play 2 bad_arguments; }

test_without_a_launcher() {
    succeeds "$scenario" describe_world
    expect_match out '^rank 0 of 1 on host 0 of 1'
    expect_equal "$(<err)" ""
}

test_bad_settings() {
    local setting
    for setting in ALGO=rign TUNING=/no/such/file REPRODUCIBLE=maybe TRANSPORT=shm,udp TIMEOUT=-1 \
        TIMEOUT=0 TIMEOUT=soon PROGRESS_THREAD=2 LOG=loud; do
        run env "FABCOLL_$setting" fabrun -np 2 "$scenario" describe_world
        expect_status 1
        expect_match err "gave FAB_ERR_SETTING.*${setting#*=}"
    done
    run env "FABCOLL_DEVICES=$(printf '%2000s' x)" "$scenario" describe_world
    expect_match err 'gave FAB_ERR_SETTING.*FABCOLL_DEVICES is longer than'
}

test_settings_as_people_type_them() {
    succeeds env FABCOLL_ALGO=$' Ring\r' FABCOLL_TRANSPORT='SHM, tcp' FABCOLL_TIMEUOT=1 \
        fabrun -np 2 "$scenario" describe_world
    expect_match out '^rank 1 of 2 .* by ring$'
    expect_match err 'FABCOLL_TIMEUOT is not a setting'
}

run_tests "$@"
