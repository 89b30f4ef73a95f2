# shellcheck shell=bash
# What netlab and rocelab share.

export PATH=$PATH:/usr/sbin:/sbin

die() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 125
}

# check_number NAME VALUE LEAST MOST
check_number() {
    if ! [[ $2 =~ ^(0|[1-9][0-9]{0,8})$ ]] || (($2 < $3 || $2 > $4)); then
        die "$1 must be a number from $3 to $4, not '$2'"
    fi
}

# isolate ARGUMENT...: runs this script again as process 1 of new namespaces, with $LAB on a private
# /run. Labs therefore cannot collide, and however one ends, SIGKILL included, the kernel takes
# its processes, devices and files with it.
isolate() {
    if [ "${LAB_ISOLATED:-}" != 1 ]; then
        [ "$EUID" = 0 ] || die "only root can make a lab"
        # Not exec: unshare ignores SIGTERM, and this shell does not.
        LAB_ISOLATED=1 setpriv --pdeathsig KILL \
            unshare --net --uts --mount --pid --mount-proc --kill-child "$0" "$@"
        exit
    fi
    unset LAB_ISOLATED
    trap 'exit 130' INT
    export LAB=/run/lab
    mount -t tmpfs -o mode=755 run /run
    mkdir -m 1777 "$LAB"
}

# Prints /etc/hosts for a lab of $HOSTS hosts.
hosts_file() {
    local h
    echo 127.0.0.1 localhost
    for ((h = 1; h <= HOSTS; h++)); do echo "10.99.0.$h h$h"; done
}
