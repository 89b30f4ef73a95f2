#!/bin/bash
# Host lists, hostfiles, allocations and flags, seen through --dry-run.
# shellcheck source=tests/launcher/common.sh
. "$(dirname "$0")/common.sh"

# places "h1 h1 h2" ARGUMENT...: the ranks' hosts, in order.
places() {
    local host rank=0
    succeeds fabrun --dry-run --rsh false "${@:2}"
    expect_equal "$(cat out)" "$(for host in $1; do echo "$((rank++)) $host"; done)"
}

# refuses REGEX ARGUMENT...
refuses() {
    RUN_SECONDS=20 run fabrun --dry-run "${@:2}"
    expect_status 2
    expect_match err "^fabrun: .*$1"
    expect_equal "$(cat out)" ""
}

# file_places HOSTS TEXT [ARGUMENT...]
file_places() {
    printf '%b' "$2" >hostfile
    places "$1" --hostfile hostfile "${@:3}"
}

# line_refused REGEX LINE: the message gives the file, the line's number and its text.
line_refused() {
    printf '# hosts\nn0\n%s\n' "$2" >hostfile
    refuses "hostfile:3: .*$1" --hostfile hostfile
    grep -qF -- "\"$2\"" err || fail "the line's text is missing from: $(cat err)"
}

test_this_host_is_the_default() {
    places "$HOSTNAME $HOSTNAME" -np 2
    places "localhost localhost localhost" --host "localhost,127.0.0.1,$HOSTNAME"
}

test_host_lists() {
    places "n1 n1 n2" --host n1:2,n2:1
    places "n1 n1 n2" --host ' n1 : 2 , n2 ,'
    places "n1 n1 n2" -H n1 -H n2 -H N1
    places "n1 n1" -np 2 --host n1:2,n2:2
    places "n1.example.org my_alias" --host n1.example.org,ann@my_alias
    places "fd00::1 fd00::1 fd00::2 fe80::3%eth0" --host '[fd00::1]:2,fd00::2,ann@[fe80::3%eth0]'
}

test_hosts_without_counts_share_the_ranks() {
    places "n1 n1 n2 n2" -np 4 --host n1,n2
    places "n1 n1 n2 n2 n3" -np 5 --host n1,n2,n3
    places "n1 n1 n1 n1 n2 n2" -np 6 --host n1,n1,n2
    places "n1 n2 n2 n2" -np 4 --host n1:1,n2
}

test_counts_are_limits_unless_oversubscribed() {
    refuses "5 ranks do not fit in the hosts' 4 slots; --oversubscribe" -np 5 --host n1:2,n2:2
    places "n1 n1 n1 n2 n2 n2" -np 6 --host n1:2,n2:2 --oversubscribe
    file_places "n1 n1 n2 n2 n2" 'n1 slots=1 max_slots=2\nn2 slots=1' -np 5 --oversubscribe
    refuses "max_slots" -np 3 --host 'n1 slots=1 max-slots=2' --oversubscribe
}

test_slurm_ranges() {
    places "node01 node02 node03" --host 'node[01-03]'
    places "b04-09 b04-10" --host 'b04-[09-10]'
    places "a b001 b003 c" --host 'a,b[001,003],c'
    places "n9 n9 n10 n10" --host 'n[ 9 - 10 ]:2'
    places "r1n1.x r1n2.x r2n1.x r2n2.x" --host 'r[1-2]n[1,2].x'
    local range
    for range in 'n[1-' 'n[]' 'n[1-2' 'n[a-b]' 'n[1,,2]' 'n[[1]]' 'n[1-99999999999999999999]'; do
        refuses "needs a range" --host "$range"
    done
    refuses "runs backwards" --host 'n[4-1]'
    refuses "without a" --host 'n1]'
}

test_limits_are_refused_at_once() {
    succeeds fabrun --dry-run --host 'n[1-65536]:16'
    expect_equal "$(tail -n 1 out)" "1048575 n65536"
    refuses "limit of 65536 names" --host 'n[1-999999999999]'
    refuses "limit of 65536 names" --host 'a[1-60000]b[1-60000]c[1-60000]d[1-60000]e[1-60000]'
    refuses "limit of 65536" --host 'a[1-60000],b[1-60000]'
    refuses "limit of 1048576 ranks" --host 'n[1-65536]:17'
    refuses "limit of 255 characters" --host "$(printf 'n%.0s' {1..254})[1-10]"
    refuses "from 1 to 1048576" -np 99999999999999999999
    refuses "limit of 65535" -np 70000
    refuses "larger than the limit" --hostfile /dev/zero
}

test_hostfile_dialects() {
    file_places "n1 n1 n2" 'n1 slots=2 max_slots=8\nn2 slots=1 max-slots=8\n'
    file_places "n1 n1 n2" 'n1:2 user=ann binding=rr\nn2\n'
    expect_match err "binding= .*has no effect"
    file_places "n1 n1 n2 n2" 'n1\nn2\nn1\nn2\n'
    file_places "n1 n1 n2" 'n1 2\nn2 1\n'
    file_places "n01 n02 n02x n02x" 'n[01-02]\nann@n02x max_slots=2'
    file_places "fd00::1 fd00::1 fd00::2:8 fd00::2:8" '[fd00::1]:2\nfd00::2:8 slots=2\n'
}

test_hostfiles_as_people_save_them() {
    local text
    for text in 'n1 slots=2\r\nn2 slots=1\r\n' '\xef\xbb\xbfn1 slots=2\nn2 slots=1' \
        '# a rack\n\n\tn1\tSLOTS = 2   # two GPUs\n  \nn2 Slots=1  \n\n' 'n1\xc2\xa0slots=2\rn2\r'; do
        file_places "n1 n1 n2" "$text"
    done
    printf 'n1 slots=2\r\nn2\r\n' | iconv -t UTF-16 >hostfile
    places "n1 n1 n2" -f hostfile
}

test_bad_lines_are_named() {
    line_refused "two counts, 8 and 4" 'n1:4 slots=8'
    line_refused "two counts" 'n1 slots=2 slots=3'
    line_refused "two users" 'ann@n1 user=bob'
    line_refused "another user" 'ann@n0'
    line_refused "commas between hosts" 'n1 n2'
    line_refused '"slts" is not slots' 'n1 slts=2'
    line_refused "more than its max_slots" 'n1 slots=9 max_slots=8'
    line_refused "name is missing" ':8'
    local line
    for line in 'n1 slots=' 'n1 slots=0' 'n1 slots=-1' 'n1 slots=2.5' 'n1:eight' 'n1:99999999999'; do
        line_refused "not a number of slots" "$line"
    done
    for line in '-oProxyCommand' 'n1;reboot' 'n1:2:3' 'slots=2' 'n1,8'; do
        line_refused "not a host name" "$line"
    done
    line_refused "not a user name" '-x@n1'
}

test_a_missing_or_empty_hostfile_is_fatal() {
    refuses "cannot open the hostfile nowhere" --hostfile nowhere
    refuses "cannot read the hostfile" --hostfile .
    echo '# none' >hostfile
    refuses "names no host" --hostfile hostfile
    refuses "names no host" --host ''
    refuses "not both" --hostfile hostfile --host n1
}

test_slurm_allocation() {
    export SLURM_JOB_NODELIST='a[1-3],b'
    places "a1 a2 a3 b"
    SLURM_JOB_CPUS_PER_NODE='1(x3),2' places "a1 a2 a3 b b"
    export SLURM_TASKS_PER_NODE='2(x3),1' SLURM_JOB_CPUS_PER_NODE='64(x4)'
    places "a1 a1 a2 a2 a3 a3 b"
    places "a1 a1 a2" -np 3
    places "a1 a2 a3 b" -N 1
    places "n1" --host n1
    SLURM_TASKS_PER_NODE='2(x2),1' refuses "more hosts than SLURM_TASKS_PER_NODE"
    SLURM_TASKS_PER_NODE='2(x5)' refuses "fewer hosts than SLURM_TASKS_PER_NODE"
    SLURM_TASKS_PER_NODE='2(4' refuses "must read like"
    SLURM_JOB_NODELIST='a[1-' refuses "SLURM_JOB_NODELIST"
}

test_pbs_and_lsf_allocations() {
    printf 'n1\nn1\nn2\n' >nodes
    PBS_NODEFILE=nodes places "n1 n1 n2"
    PBS_NODEFILE=nodes refuses "do not fit" -np 4
    PBS_NODEFILE=gone refuses "PBS_NODEFILE: cannot open"
    LSB_MCPU_HOSTS='n1 2 n2 1 ' places "n1 n1 n2"
    LSB_MCPU_HOSTS='n1 2 n2' refuses "LSB_MCPU_HOSTS: n2 has no count"
}

test_include_and_exclude() {
    local hosts=(--host 'n[1-3]:3')
    places "n1 n1 n3 n3 n3" "${hosts[@]}" --include n1:0,1@n3
    expect_equal "$(cat err)" ""
    places "n2 n2 n3 n3 n3" "${hosts[@]}" --exclude n1@n2:2
    places "n1" "${hosts[@]}" --include n1:2
    expect_match err "CUDA_VISIBLE_DEVICES picks GPUs"
    refuses "n4 is not among" "${hosts[@]}" --include n4
    refuses "n1 has no slot 3" "${hosts[@]}" --include n1:3
    refuses "no host is left" "${hosts[@]}" --exclude 'n[1-3]'
}

test_pasted_flags() {
    local flag
    printf 'n1\nn2\n' >hostfile
    for flag in '-np 4' '-n 4' '--np=4' '-N 2' '-ppn 2' '--npernode 2' '--map-by ppr:2:node' \
        '--nproc_per_node=2' '--nproc-per-node 2' '-np 4 -map-by slot -bind-to none -l'; do
        # shellcheck disable=SC2086 # a flag and its value
        places "n1 n1 n2 n2" $flag -machinefile hostfile
        expect_equal "$(cat err)" ""
    done
    places "n1 n2 n1 n2 n2" --map-by node --host n1:2,n2:3
    places "n1 n2" -np 2 --map-by node --host n1:8,n2:8
    places "n1 n1" --nnodes 1 -N 2 -hosts n1,n2
    refuses "asks for 3 hosts" --nnodes 3 -hosts n1,n2
    refuses "do not fit" -np 5 -N 2 -hosts n1,n2
}

test_flags_without_effect_say_so() {
    places n1 -H n1 --allow-run-as-root --mca btl ^openib --map-by socket -x NEVER_SET \
        --map-by ppr:1:node:PE=4
    expect_match err "^fabrun: --allow-run-as-root has no effect"
    expect_match err "^fabrun: --mca btl \^openib has no effect"
    expect_match err "^fabrun: --map-by socket has no effect"
    expect_match err "^fabrun: -x NEVER_SET has no effect"
    expect_match err "PE=4.* has no effect"
}

test_bad_flags() {
    refuses "there is no option --frobnicate" --frobnicate
    refuses "there is no option -" -
    refuses "-np needs a value" -np
    refuses "--mca needs a name and a value" --mca btl
    refuses '-np is "0"' -np 0
    refuses '-np is "two"' -np two
    refuses "takes no value" --tag-output=yes
    refuses "positive number of seconds" --timeout -1
    refuses "must be auto, none" --bind-to moon
    refuses "ppr:N:node" --map-by ppr:2:socket
    refuses "NAME or NAME=value" -x =1
    refuses "--rsh" --rsh "ssh 'unclosed"
    run fabrun -np 2
    expect_status 2
    expect_match err "no program to run"
}

test_help_and_manual_list_the_same_flags() {
    local flag
    succeeds fabrun --version
    expect_match out '^fabrun \(fabcoll\) [0-9]'
    succeeds fabrun --help
    grep -Eo -- '--[a-z-]+' out >flags
    expect_match flags "^--hostfile$"
    while read -r flag; do
        grep -qF -- "${flag//-/\\-}" "$SOURCE/launcher/fabrun.1" || fail "fabrun.1 lacks $flag"
    done <flags
}

run_tests "$@"
