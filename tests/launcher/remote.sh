#!/bin/bash
# Jobs on several hosts: in netlab, through a real sshd, and in rocelab.
# shellcheck disable=SC2016 # for the ranks' shells to expand
# shellcheck source=tests/launcher/common.sh
. "$(dirname "$0")/common.sh"

# lab_test NAME HOSTS: makes a test of a function, which finds the remote shell's flag in $on.
lab_test() {
    eval "test_$1() { in_netlab $2 0 none with_rsh $1; }"
}

with_rsh() {
    on=--rsh=$LAB/on
    "$1"
}

# rsh_script TEXT: a remote shell that runs TEXT first, with the host in $1.
rsh_script() {
    printf '#!/bin/bash\n%s\nexec %q "$@"\n' "$1" "$LAB/on" >rsh
    chmod +x rsh
}

daemons_start_each_other() {
    rsh_script 'echo "$HOSTNAME>$1" >>starts'
    launch_ok --rsh ./rsh --fanout 2 --host 'h[1-3]:2,h[4-7]' "$client"
    expect_lines "ok 10"
    expect_equal "$(sort starts | xargs)" "h1>h2 h1>h5 h2>h3 h2>h4 h5>h6 h5>h7"
    launch_ok "$on" --fanout 1 --host 'h[2-4]:2' "$client"
    expect_lines "ok 6"
    launch_ok "$on" --map-by node --host h3:3,10.99.0.1:1,h2:2 "$client"
    expect_lines "ok 6"
}
lab_test daemons_start_each_other 7

ranks_know_their_place() {
    launch_ok "$on" --host h2:1,h1:2,h3:2 sh -c 'echo $(hostname) $RANK/$WORLD_SIZE \
        $LOCAL_RANK/$LOCAL_WORLD_SIZE $NODE_RANK $CROSS_RANK/$CROSS_SIZE $MASTER_ADDR'
    expect_lines "h2 0/5 0/1 0 0/3 h2" "h1 1/5 0/2 1 1/3 h2" "h1 2/5 1/2 1 0/2 h2" \
        "h3 3/5 0/2 2 2/3 h2" "h3 4/5 1/2 2 1/2 h2"

    # As torch does: rank 0 listens on MASTER_PORT, and the other finds it at MASTER_ADDR.
    need socat
    launch_ok "$on" --host localhost,h2 sh -c 'if [ $RANK = 0 ]
        then socat -u TCP-LISTEN:$MASTER_PORT -
        else echo met | socat -u - TCP:$MASTER_ADDR:$MASTER_PORT,retry=300,interval=0.1; fi'
    expect_lines met
}
lab_test ranks_know_their_place 3

streams_cross_the_tree() {
    seq 300000 >data
    launch_ok "$on" --fanout 1 --host h2,h1,h3 --tag-output \
        sh -c 'case $RANK in 0) cat ;; 1) cat >&2 ;; 2) cat data >&2 ;; esac' <data
    sed 's/^\[0\] //' out | cmp - data
    sed 's/^\[2\] //' err | cmp - data
}
lab_test streams_cross_the_tree 3

a_slow_reader_is_not_a_silent_host() {
    fabrun "$on" --fanout 1 --host h2,h3 --host-timeout 3 seq 1000000 | { sleep 5 && wc -l; } >out
    expect_equal "${PIPESTATUS[0]} $(cat out)" "0 2000000"
}
lab_test a_slow_reader_is_not_a_silent_host 3

remote_failures_are_named() {
    local hosts=("$on" --fanout 1 --timeout 60 --host 'h[1-3]:2') misdeed
    launch "${hosts[@]}" "$client" 5 init 3
    expect_status 3
    expect_equal "$(cat err)" "fabrun: rank 5 on h3 exited with status 3"
    for misdeed in 'start 0' 'init 0' 'fence finalize'; do
        # shellcheck disable=SC2086 # two arguments
        launch "${hosts[@]}" "$client" 3 $misdeed
        expect_status 125
        expect_match err "^fabrun: rank 3 on h2 exited with status 0 while other ranks waited for it"
    done
}
lab_test remote_failures_are_named 3

no_rank_starts_unless_all_can() {
    mkdir bin
    cp "$(type -P touch)" bin/mark
    "$LAB/on" h3 mount -t tmpfs empty bin
    launch "$on" --host 'h[1-3]' bin/mark started
    expect_status 127
    expect_match err "^fabrun: on h3: cannot run bin/mark: No such file"
    launch "$on" --host h1,h2,nowhere bin/mark started
    expect_status 125
    expect_match err "the lab has no host 'nowhere'"
    expect_match err "^fabrun: cannot start .*fabrun on nowhere through"
    launch --rsh no-such-rsh --host h1,h2 bin/mark started
    expect_status 125
    expect_match err "^fabrun: cannot reach h2: cannot run no-such-rsh: command not found"
    [ ! -e started ] || fail "a rank ran"
}
lab_test no_rank_starts_unless_all_can 3

a_slow_start_names_the_missing_hosts() {
    rsh_script '[ "$1" != h3 ] || sleep 300'
    launch --rsh ./rsh --host 'h[1-3]' --host-timeout 5 true
    expect_status 125
    expect_match err "^fabrun: after [0-9]+ s, still waiting for 1 of 3 hosts: h3$"
    expect_match err "^fabrun: cannot start .* on h3 .*no answer for 5 s"
}
lab_test a_slow_start_names_the_missing_hosts 3

a_frozen_host_is_given_up() {
    start "$on" --host h1,h2 --host-timeout 3 sh -c 'echo $RANK $PPID; sleep 300'
    eventually has_lines 2 .
    kill -STOP "$(sed -n 's/^1 //p' out)"
    finish
    expect_status 125
    expect_match err "^fabrun: lost the daemon on h2: no answer for 3 s"
    expect_nothing_left
}
lab_test a_frozen_host_is_given_up 2

sigkill_anywhere_leaves_nothing() {
    local victim
    for victim in fabrun daemon; do
        start "$on" --fanout 1 --kill-after 0 --host 'h[1-3]' \
            sh -c '[ $RANK != 1 ] || echo $PPID >daemon; exec "$@"' sh "${stubborn[@]}"
        echo "$job" >fabrun
        eventually has_lines 3 up
        kill -KILL "$(cat $victim)"
        finish
        expect_nothing_left_soon
        rm out
    done
    expect_status 125
    expect_match err "^fabrun: lost the daemon on h2"
}
lab_test sigkill_anywhere_leaves_nothing 3

odd_remote_shells_and_paths() {
    local folder="$PWD/it's a \$(touch ran) folder"
    mkdir "$folder"
    cp "$(command -v fabrun)" "$folder"
    rsh_script '[ "$1 $2" = "-o two words" ] || exit; shift 2; printf "Welcome!\nno newline"'
    succeeds "$folder/fabrun" --rsh "./rsh -o 'two words'" --host h2,h1 "$client"
    expect_lines "ok 2"
    expect_match err "^fabrun: h2 says: Welcome!$"
    [ ! -e ran ] || fail "a shell expanded the path"
}
lab_test odd_remote_shells_and_paths 2

names_that_resolve_badly() {
    printf '127.0.1.1 h1 h2\n' >/etc/hosts
    rsh_script 'set -- h2 "$2"'
    launch_ok --rsh ./rsh --host alias.invalid:2,h1:2 sh -c 'echo $MASTER_ADDR; exec "$0"' "$client"
    expect_lines "ok 4" h2 h2 h2 h2
}
lab_test names_that_resolve_badly 2

no_room_for_files() {
    local folder
    cp "$client" "$(command -v fabrun)" /run
    cd /run
    for folder in /tmp /var/tmp /dev/shm; do
        "$LAB/on" h2 mount -t tmpfs -o size=4k small $folder
    done
    succeeds env -u TMPDIR ./fabrun "$on" --host h1:2,h2:3 ./client
    expect_equal "$(cat out err)" "ok 5"
}
lab_test no_room_for_files 2

loopback_is_down() {
    "$LAB/on" h2 'ip link set lo down && ip address flush lo && ip address flush ctl'
    launch "$on" --host h1,h2 "$client"
    expect_status 125
    expect_match err "^fabrun: on h2: .*loopback"
}
lab_test loopback_is_down 2

# Gives each lab host an IPv6 address in place of its IPv4 one, and an sshd. Sets $ssh.
start_sshd() {
    local h
    ssh-keygen -q -t ed25519 -N '' -f host-key
    ssh-keygen -q -t ed25519 -N '' -f user-key
    mkdir /run/sshd
    for h in 1 2 3; do
        "$LAB/on" h$h "ip -4 address flush ctl && ip address add fd00::$h/64 dev ctl nodad &&
            $(command -v sshd) -f /dev/null -h $PWD/host-key -o PidFile=none -o StrictModes=no \
            -o ListenAddress=fd00::$h -o AuthorizedKeysFile=$PWD/user-key.pub \
            -o 'SetEnv TMPDIR=$PWD/tmp HOME=$PWD'"
        echo "fd00::$h $(cat host-key.pub)" >>known-hosts
    done
    echo 'echo Welcome' >.bashrc
    ssh="--rsh=ssh -F /dev/null -i $PWD/user-key -o UserKnownHostsFile=$PWD/known-hosts"
}

no_rank_or_daemon() {
    ! pgrep '^fab-' >/dev/null && ! pgrep -f '^sleep 300' >/dev/null
}

through_ssh() {
    start_sshd
    local hosts=("$ssh" --fanout 1 --host 'root@[fd00::2]:2,fd00::3')
    launch_ok "${hosts[@]}" "$client"
    expect_lines "ok 3"

    local value="${awkward[*]}" folder="a \$dir'"
    mkdir "$folder"
    FABCOLL_ALGO=$value PYTHONPATH=/py LD_LIBRARY_PATH=/ld PRIVATE=1 PASSED=$value launch_ok "$ssh" \
        --host fd00::2 --wdir "$folder" -x PASSED -x "GIVEN=$value" sh -c 'printf "%s|" "$(pwd)" \
        "$PATH" $PYTHONPATH $LD_LIBRARY_PATH $PRIVATE "$FABCOLL_ALGO" "$PASSED" "$GIVEN" "$@"' \
        sh "${awkward[@]}"
    printf '%s|' "$PWD/$folder" "$PATH" /py /ld "$value"{,,} "${awkward[@]}" | cmp - out

    launch "$ssh -o IdentityAgent=none" --host nobody@fd00::2 true
    expect_status 125
    expect_match err "Permission denied"

    start "${hosts[@]}" "${stubborn[@]}"
    eventually has_lines 3 up
    kill -KILL "$job"
    eventually no_rank_or_daemon
    expect_nothing_left_soon
}

test_through_ssh_over_ipv6() {
    need_netlab
    need sshd ssh ssh-keygen
    in_netlab 3 0 none through_ssh
}

# Its remote shell carries neither standard error nor an exit status, and is slow to notice an end.
# Its files are on overlayfs, as in a container.
roce_slow_hosts() {
    launch_ok --rsh "$LAB/on" --host h1:2,h2:2 --wdir / "$client"
    expect_lines "ok 4"
    launch --rsh "$LAB/on" --host h1,h2 --wdir / sh -c 'echo $RANK >&2; exit $((RANK * 3))'
    expect_status 3
    expect_match err "^1$"
    launch --rsh "$LAB/on" --host h1,nowhere --wdir / true
    expect_status 125
    expect_match err "cannot start .* on nowhere .*closed"
}
rocelab_tests 2 1 roce_ "$@"

run_tests "$@"
