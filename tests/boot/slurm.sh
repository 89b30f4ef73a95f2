# shellcheck shell=bash
# A private Slurm on the hosts of a netlab. Its daemons and files end with the lab.

# configure_slurm HOME PLUGINS
configure_slurm() {
    local home=$1 plugins=$2
    cat >"$SLURM_CONF" <<CONF
ClusterName=lab
SlurmctldHost=h1
SlurmUser=root
PluginDir=$plugins
AuthInfo=socket=$home/munge
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/%n
SlurmctldPidFile=$home/controller.pid
SlurmdPidFile=$home/%n.pid
TmpFS=$home/%n
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
ReturnToService=2
MailProg=/bin/true
NodeName=h[1-$HOSTS] CPUs=8
PartitionName=all Nodes=ALL Default=YES
CONF
    # No cgroup is used, but slurmd stops if it has to guess their version and finds none.
    echo CgroupPlugin=cgroup/v1 >"$home/cgroup.conf"
}

slurm_is_idle() {
    [ "$(sinfo --noheader --format '%D %t')" = "$HOSTS idle" ]
}

# start_slurm FOLDER: the folder holds the packages that get-launchers unpacked.
start_slurm() {
    local home=$LAB/slurm plugins h
    plugins=$(echo "$1"/usr/lib/*/slurm-wlm)
    export PATH=$1/usr/bin:$1/usr/sbin:$PATH LD_LIBRARY_PATH=$plugins SLURM_CONF=$home/slurm.conf
    mkdir -m 755 "$home" "$home/state"
    configure_slurm "$home" "$plugins"

    (umask 077 && head -c 64 /dev/urandom >"$home/key")
    munged --foreground --force --key-file "$home/key" --socket "$home/munge" \
        --pid-file "$home/munge.pid" --seed-file "$home/seed" &
    await test -S "$home/munge"
    slurmctld-wlm -D &
    await is_listening 6817
    for ((h = 1; h <= HOSTS; h++)); do
        "$LAB/on" "h$h" slurmd-wlm -D -d "${1@Q}/usr/sbin/slurmstepd-wlm" &
    done
    await slurm_is_idle
}
