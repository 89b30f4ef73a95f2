#!/bin/bash
# Binding: on this machine's processors, and as planned for described ones.
# shellcheck disable=SC2016 # for the ranks' shells to expand
# shellcheck source=tests/launcher/common.sh
. "$(dirname "$0")/common.sh"

show=(sh -c 'echo $RANK $(sed -n "s/^Cpus_allowed_list://p" /proc/self/status)')

# Sets $one and $other to two allowed processors, and $both to the pair as the kernel writes it.
pick_two_processors() {
    local ranges
    read -ra ranges < <(sed -n 's/^Cpus_allowed_list://p' /proc/self/status | tr , ' ')
    read -r one other _ < <(for range in "${ranges[@]}"; do seq "${range%-*}" "${range#*-}"; done | xargs)
    [ -n "$other" ] || skip "this machine has one processor"
    both=$(taskset -c "$one,$other" "${show[@]}")
}

# binds "0-1 2-3" ARGUMENT...: what --report-bindings says for each rank; "not" for an unbound one.
binds() {
    launch_ok --report-bindings "${@:2}" true
    expect_equal "$(sed -En 's/^fabrun: rank .* is (bound to processors (.*)|(not) bound)$/\2\3/p' err | xargs)" "$1"
}

# describe_host DEVICES...: a host whose packages have 4 cores and these devices each: g is a GPU,
# n an RDMA adapter, v a management chip's display. Bus numbers fall from package to package.
describe_host() {
    local package=0 devices core i bus
    local -A types=([g]='0302 [10de:2330]' [n]='0207 [15b3:1021]' [v]='0300 [1a03:2000]')
    sets() {
        printf 'cpuset="0x%x" complete_cpuset="0x%x" nodeset="0x%x" complete_nodeset="0x%x"' "$1" "$1" "$2" "$2"
    }
    {
        echo '<?xml version="1.0" encoding="UTF-8"?>'
        echo '<topology version="2.0">'
        echo "<object type=\"Machine\" $(sets $((16 ** $# - 1)) $((2 ** $# - 1)))>"
        for devices; do
            echo "<object type=\"Package\" $(sets $((15 << 4 * package)) $((1 << package)))>"
            echo "<object type=\"NUMANode\" os_index=\"$package\" $(sets $((15 << 4 * package)) $((1 << package)))/>"
            for ((core = 4 * package; core < 4 * package + 4; core++)); do
                echo "<object type=\"Core\" $(sets $((1 << core)) $((1 << package)))>"
                echo "<object type=\"PU\" os_index=\"$core\" $(sets $((1 << core)) $((1 << package)))/></object>"
            done
            for ((i = 0; i < ${#devices}; i++)); do
                bus=$((9 - package))$i
                echo "<object type=\"PCIDev\" pci_busid=\"0000:$bus:00.0\" pci_type=\"${types[${devices:i:1}]} [0000:0000] 00\">"
                [ "${devices:i:1}" != n ] || echo "<object type=\"OSDev\" name=\"mlx5_$bus\" osdev_type=\"3\"/>"
                echo "</object>"
            done
            echo "</object>"
            package=$((package + 1))
        done
        echo "</object></topology>"
    } >host.xml
    export HWLOC_XMLFILE=$PWD/host.xml
}

test_two_ranks_get_a_processor_each() {
    pick_two_processors
    succeeds taskset -c "$one,$other" fabrun -np 2 "${show[@]}"
    expect_lines "0 $one" "1 $other"
    succeeds taskset -c "$one,$other" fabrun -np 2 --bind-to none "${show[@]}"
    expect_lines {0,1}" $both"
}

test_binding_stays_inside_the_allowed_set() {
    pick_two_processors
    succeeds taskset -c "$other" fabrun -np 1 --bind-to socket "${show[@]}"
    expect_lines "0 $other"
}

test_crowded_ranks_are_not_bound() {
    pick_two_processors
    succeeds taskset -c "$one,$other" fabrun -np 5 "${show[@]}"
    expect_lines {0..4}" $both"
    succeeds taskset -c "$one,$other" fabrun -np 3 --bind-to core "${show[@]}"
    expect_match err "--bind-to has no effect"
}

hosts_on_the_same_cores() {
    succeeds taskset -c "$one,$other" fabrun --host h1,h2 --rsh "$LAB/on" "${show[@]}"
    expect_lines "0 $one" "1 $other"
    succeeds taskset -c "$one,$other" fabrun --host h1:2,h2:2 --rsh "$LAB/on" "${show[@]}"
    expect_lines {0..3}" $both"
}

test_hosts_on_the_same_cores_share_them() {
    pick_two_processors
    in_netlab 2 0 none hosts_on_the_same_cores
}

test_cores_are_shared_out() {
    export HWLOC_SYNTHETIC='package:2 [numa] l3:2 core:2 pu:2'
    binds "0-15" -np 1
    binds "0-7 8-15" -np 2
    binds "0-5 6-11 12-15" -np 3
    binds "0-1 2-3 4-5 6-7 8-9 10-11 12-13 14-15" -np 8
    binds "$(echo {0..15})" -np 16
    binds "$(printf 'not\n%.0s' {1..17} | xargs)" -np 17
    binds "0 8" -np 2 --bind-to hwthread
    binds "0-1 8-9" -np 2 --bind-to core
    binds "0-3 8-11" -np 2 --bind-to L3cache
    binds "0-7 0-7 8-15 8-15" -np 4 --bind-to numa
    binds "0-7 0-7 8-15 8-15" -np 4 --bind-to socket
}

test_one_thread_of_each_core_is_allowed() {
    describe_host "" ""
    # Cores 0-1, 2-3 and so on become one core of two threads, of which the second is allowed.
    sed -Ei -e 's/type="Machine"/& allowed_cpuset="0xaa" allowed_nodeset="0x3"/' \
        -e 's/(type="Core") cpuset="0x(1|10)" complete_cpuset="0x(1|10)"/\1 cpuset="0x@3\2" complete_cpuset="0x@3\2"/' \
        -e 's/(type="Core") cpuset="0x(4|40)" complete_cpuset="0x(4|40)"/\1 cpuset="0x@c\2" complete_cpuset="0x@c\2"/' \
        -e 's/@(.)./\1/g' -e '/type="Core" cpuset="0x[28]/d' -e '/type="PU" os_index="[0246]"/s,</object>,,' host.xml
    binds "1 3 5 7" -np 4 --bind-to core
    binds "1,3 5,7" -np 2
    binds "not not not not not" -np 5
}

test_ranks_sit_near_their_gpus() {
    describe_host vgg "" ggn
    binds "8-9 10-11 0-1 2-3" -np 4
    binds "8-9 10-11" -np 2
    binds "8 9 0 1 10 11 2 3" -np 8
    binds "0-3 8-11" -np 2 -x CUDA_VISIBLE_DEVICES=3,0
    binds "0-5 6-11" -np 2 -x CUDA_VISIBLE_DEVICES=GPU-1234
    binds "$(echo {0..11})" -np 12 # too many for the cores near the GPUs
}

test_without_gpus_ranks_sit_near_their_adapters() {
    describe_host v nn nn
    binds "4-7 8-11" -np 2
    binds "0-1 2-3 4-5 6-7 8-9 10-11" -np 6
}

test_recorded_machines() {
    local folder=$SOURCE/../shared/topologies/hwloc file
    [ -d "$folder" ] || omit "there are no recorded machines in $folder"
    for file in "$folder"/*.xml; do
        [[ $file != *-v3.xml ]] || continue # needs hwloc 3
        HWLOC_XMLFILE=$file launch_ok -np 4 --report-bindings true
        expect_equal "$file $(sed -n 's/.* is bound to processors //p' err | sort -u | wc -l)" "$file 4"
    done
}

run_tests "$@"
