#!/bin/bash
# The NIC that each rank chooses.
# shellcheck source=tests/topo/common.sh
. "$(dirname "$0")/common.sh"

HOST=$SOURCE/tests/topo/host.xml CHOOSE=$BUILD/tests/topo/choose
unset CUDA_VISIBLE_DEVICES HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES

# chooses EXPECTED HOST-FILE RANKS NIC...
chooses() {
    succeeds "$CHOOSE" "${@:2}"
    expect_equal "$(sed 's/mlx5_//g' out)" "$1"
}

test_a_rank_gets_the_usable_nic_nearest_its_gpu() {
    chooses '2 9 10' "$HOST" 3 mlx5_10 mlx5_9 mlx5_2 mlx5_1
    chooses '9 10 9' "$HOST" 3 mlx5_9 mlx5_10
    chooses 'rxe1' "$HOST" 1 rxe0/other rxe1/eth1
}

test_a_port_that_has_come_up_since_the_file_was_made_is_used() {
    chooses '0 9 10 0 9 10' "$HOST" 6 mlx5_{0,2,9,10}
}

test_visible_devices_say_which_gpu() {
    local nics=(mlx5_{2,9,10})
    CUDA_VISIBLE_DEVICES='2, 0' chooses '9 2' "$HOST" 2 "${nics[@]}"
    CUDA_VISIBLE_DEVICES=1 chooses '9 9' "$HOST" 2 "${nics[@]}"
    CUDA_VISIBLE_DEVICES=2 chooses '10 10' "$HOST" 2 "${nics[@]}"
    ROCR_VISIBLE_DEVICES=1 chooses '2 9' "$HOST" 2 "${nics[@]}"
    sed 's/10de:/1002:/; s/"cuda/"rsmi/' "$HOST" >amd.xml
    ROCR_VISIBLE_DEVICES=2,0 HIP_VISIBLE_DEVICES=1,0 chooses '2 9' amd.xml 2 "${nics[@]}"
}

test_without_a_gpu_a_rank_gets_the_nic_nearest_its_cores() {
    { taskset -c 0 true && taskset -c 1 true; } || skip "processors 0 and 1 are not both allowed"
    local nics=(a b c d)
    echo '<system><cpu affinity="00000000,00000001"><nic><net name="a"/><net name="b"/></nic></cpu>
        <cpu affinity="00000000,00000002"><nic><net name="c"/><net name="d"/></nic></cpu></system>' >cpus.xml
    # Ranks 0 and 1 differ, and so do 0 and 2: either pair may share a socket.
    succeeds taskset -c 0 "$CHOOSE" cpus.xml 4 "${nics[@]}"
    expect_equal "$(cat out)" 'a b b a'
    succeeds taskset -c 1 "$CHOOSE" cpus.xml 4 "${nics[@]}"
    expect_equal "$(cat out)" 'c d d c'
    succeeds taskset -c 0,1 "$CHOOSE" cpus.xml 5 "${nics[@]}"
    expect_equal "$(cat out)" 'a b c d a'
    CUDA_VISIBLE_DEVICES=GPU-d397 succeeds taskset -c 1 "$CHOOSE" "$HOST" 1 mlx5_2 mlx5_9
    expect_equal "$(cat out)" mlx5_9
}

test_nics_that_are_not_placed_take_turns_by_name() {
    chooses 'rxe2 rxe10 rxe2' live 3 rxe10 rxe2
    chooses 'v0 v1 v0 v1' "$HOST" 4 /v1 /v0
}

test_a_file_without_names_is_matched_by_bus_address() {
    unshare --mount true || skip "making up a sysfs needs root"
    echo '<system><cpu><pci busid="0001:00:00.0" class="0x030200"/><pci busid="0102:00:00.0" class="0x020700"/></cpu>
        <cpu><pci busid="0002:00:00.0" class="0x030200"/><pci busid="0101:00:00.0" class="0x020700"/></cpu></system>' >cloud.xml
    mkdir -p class/infiniband 010{1,2}:00:00.0
    ln -s "$PWD/0101:00:00.0" class/infiniband/mlx5_0
    ln -s "$PWD/0102:00:00.0" class/infiniband/mlx5_1
    # shellcheck disable=SC2016 # for the inner shell to expand
    succeeds unshare --mount sh -c 'mount --bind class /sys/class && "$0" cloud.xml 2 mlx5_0 mlx5_1' "$CHOOSE"
    expect_equal "$(cat out)" 'mlx5_1 mlx5_0'
}

test_libxml2_is_not_loaded_at_the_start_of_every_rank() {
    succeeds ldd "$BUILD/runtime/.libs/libfabcoll.so"
    expect_match out libibverbs
    expect_no_match out libxml2
}

run_tests "$@"
