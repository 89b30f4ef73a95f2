# shellcheck shell=bash
# Runs script tests inside the labs. Source it after tap.sh.
#
#   across_hosts() { succeeds fabrun -np 2 --host h1,h2 --rsh "$LAB/on" hostname; }
#   test_across_hosts() { in_netlab 2 1 none across_hosts; }
#
# A boot of rocelab is slow, so tests share one. This makes a test of each function named roce_*:
#
#   rocelab_tests 2 1 roce_ "$@"
#   run_tests "$@"
#
# A function runs on h1 under `set -e`. It has the script's functions, the variables that were set
# after this file was sourced, and the FABCOLL_* variables.

export LAB_TOOLS=$SOURCE/tests/labs

need_namespaces() {
    [ -z "${SANITIZED:-}" ] || omit "sanitizer runs repeat only the one-host tests"
    [ "$EUID" = 0 ] || skip "the labs need root"
    need ip unshare nsenter setpriv
    unshare --net --uts --mount --pid --mount-proc --fork ip link add br0 type bridge 2>/dev/null ||
        skip "this machine does not let root make namespaces and bridges"
}

need_netlab() {
    need_namespaces
    need tc
    unshare --net sh -c 'ip link add v0 type veth peer name v1 &&
        tc qdisc add dev v0 root tbf rate 1gbit burst 128kb latency 20ms' 2>/dev/null ||
        skip "this kernel lacks veth or tbf"
}

need_rocelab() {
    local reason
    need_namespaces
    [ "$(uname -m)" = x86_64 ] || skip "rocelab needs an x86-64 machine"
    need qemu-system-x86_64 busybox cpio depmod rdma socat apt-get
    unshare --net ip tuntap add t mode tap 2>/dev/null || skip "this machine has no tap devices"
    reason=$("$LAB_TOOLS/rocelab-image" 2>&1) || skip "${reason##*$'\n'}"
}

# lab_script COMMAND...: prints a script that carries this shell's state and runs the command.
lab_script() {
    local lab_name
    for lab_name in $(compgen -v); do
        case $lab_name in
        lab_* | BASH* | FUNCNAME | PIPESTATUS) continue ;;
        BUILD | SOURCE | LAB_TOOLS | CI | HWLOC_COMPONENTS | RUN_SECONDS | FABCOLL_*) ;;
        *) [[ $lab_inherited != *" $lab_name "* ]] || continue ;;
        esac
        declare -p "$lab_name"
    done
    declare -f
    echo 'set -e'
    printf '%q ' "$@"
}

# in_netlab HOSTS RAILS RATE COMMAND...: the command may be a function. It shares the test's folder.
in_netlab() {
    need_netlab
    lab_script "${@:4}" >lab-script
    timeout -k 5 "${NETLAB_SECONDS:-300}" "$LAB_TOOLS/netlab" "$1" "$2" "$3" bash lab-script
}

# in_rocelab HOSTS RAILS COMMAND...: the command may be a function. What it writes stays in the lab.
in_rocelab() {
    need_rocelab
    # shellcheck disable=SC2016 # for the lab's shell to expand
    { echo '[ "$HOST" = 1 ] || exit 0' && lab_script "${@:3}"; } >lab-script
    "$LAB_TOOLS/rocelab" "$1" "$2" lab-script
}

# lab_record FUNCTION...: runs each in its own folder, and prints its status and output on one line.
lab_record() {
    local lab_check lab_begun
    set +e
    for lab_check; do
        mkdir "$lab_check"
        lab_begun=$SECONDS
        (
            set -e
            cd "$lab_check"
            "$lab_check"
        ) >"$lab_check.log" 2>&1
        echo "lab-result $lab_check $? $(base64 -w 0 "$lab_check.log")"
        echo "# test took $((SECONDS - lab_begun)) s: rocelab $lab_check"
    done
}

# lab_replay FUNCTION LAB-STATUS LAB-OUTPUT: ends as the function did, or else as the lab did.
lab_replay() {
    local mark name status log
    while read -r mark name status log; do
        if [ "$mark $name" = "lab-result $1" ]; then
            base64 -d <<<"$log"
            exit "$status"
        fi
    done <<<"$3"
    grep -Ev '^(lab-result|# test took) ' <<<"$3" || :
    exit $(($2 == 77 ? 77 : 1))
}

# rocelab_tests HOSTS RAILS PREFIX [TEST...]: runs the functions named PREFIX* in one lab, in order
# of name, and defines test_PREFIX* to report each. If tests are named, only those run.
rocelab_tests() {
    local lab_check lab_checks=() lab_folder lab_output lab_status
    for lab_check in $(compgen -A function "$3"); do
        [[ $# -gt 3 && " ${*:4} " != *" test_$lab_check "* ]] || lab_checks+=("$lab_check")
    done
    [ ${#lab_checks[@]} -gt 0 ] || return 0

    lab_folder=$(mktemp -d)
    lab_output=$(cd "$lab_folder" && in_rocelab "$1" "$2" lab_record "${lab_checks[@]}" 2>&1)
    lab_status=$?
    rm -rf "$lab_folder"
    grep '^# test took ' <<<"$lab_output" || :
    for lab_check in "${lab_checks[@]}"; do
        eval "test_$lab_check() { lab_replay $lab_check $lab_status ${lab_output@Q}; }"
    done
}

lab_inherited=" $(compgen -v | tr '\n' ' ')"
