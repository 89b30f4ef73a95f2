#!/bin/bash
# One program under other projects' real launchers, most of them across two hosts.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/labs/lab.sh
. "$SOURCE/tests/labs/lab.sh"
# shellcheck source=tests/boot/common.sh
. "$SOURCE/tests/boot/common.sh"
# shellcheck source=tests/boot/slurm.sh
. "$SOURCE/tests/boot/slurm.sh"

launchers=$SOURCE/build/launchers
torchrun=$launchers/pytorch/bin/torchrun
mpirun4=(mpirun.openmpi --allow-run-as-root --oversubscribe)

# in_lab 'LAUNCHER...' COMMAND...: on two hosts, with those launchers of get-launchers.
in_lab() {
    local name
    need_netlab
    for name in $1; do
        [ -e "$launchers/$name/complete" ] || skip "first run: tests/boot/get-launchers $name"
    done
    in_netlab 2 1 none "${@:2}"
}

# starts_ranks N LAUNCHER...: on two hosts.
starts_ranks() {
    succeeds "${@:2}" "$sum"
    expect_ranks "$1" "over shm tcp"
    succeeds "${@:2}" "$probe" in-turn 5
    expect_ranks "$1" "by PMIx"
}

fabrun_itself() { starts_ranks 4 fabrun --host h1:2,h2:2 --rsh "$LAB/on"; }

test_fabrun() { in_lab "" fabrun_itself; }

# ---- Open MPI and PRRTE ----

test_mpirun_4_on_one_host() {
    need mpirun.openmpi
    succeeds "${mpirun4[@]}" -np 3 "$probe" in-turn 20
    expect_ranks 3 "by PMIx on one host"
}

mpirun_4() { starts_ranks 4 "${mpirun4[@]}" --mca plm_rsh_agent "$LAB/on" -H h1:2,h2:2; }

test_mpirun_4() {
    need mpirun.openmpi
    in_lab "" mpirun_4
}

prrte() {
    starts_ranks 4 "$launchers/openmpi5/bin/$1" --allow-run-as-root --bind-to none \
        --prtemca plm_ssh_agent "$LAB/on" -H h1:2,h2:2 -np 4
}

test_mpirun_5() { in_lab openmpi5 prrte mpirun; }
test_prterun() { in_lab openmpi5 prrte prterun; }

# In a PID namespace for each host, the others cannot watch rank 0's process.
prrte_tells() {
    # shellcheck disable=SC2016 # for the script's shell to expand
    printf '#!/bin/sh\nh=$1; shift; exec "$LAB/on" $h unshare -pf --mount-proc "$@"\n' >rsh
    chmod +x rsh
    run "$launchers/openmpi5/bin/prterun" --allow-run-as-root --bind-to none \
        --runtime-options recoverable,notifyerrors --prtemca plm_ssh_agent ./rsh -H h1,h2 -np 2 \
        "$BUILD/tests/collectives/scenario" first_rank_dies
    expect_match out 'rank 0 on h1 was killed by signal 9 during allreduce #2$'
}

test_prterun_tells_how_a_rank_ended() { in_lab openmpi5 prrte_tells; }

test_beside_mpi_in_any_order() {
    local steps
    [ -x "$BUILD/tests/boot/with_mpi" ] || skip "Open MPI's headers are not installed"
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 # Open MPI's own
    for steps in MFfm FMmf MFmf FfMFfm MCfm; do
        succeeds "${mpirun4[@]}" -np 2 --mca pml ob1 --mca btl self,vader \
            "$BUILD/tests/boot/with_mpi" "$steps"
        expect_ranks 2
    done
}

test_pmix_times_out_when_a_rank_never_joins() {
    need mpirun.openmpi
    FABCOLL_TIMEOUT=1 run "${mpirun4[@]}" -np 1 "$probe" : -np 1 sleep 60
    expect_status 1
    expect_match err 'FAB_ERR_TIMEOUT: .*within 1 s.*has not called fab_init'
}

test_pmix_times_out_when_its_server_is_stopped() {
    need mpirun.openmpi
    # shellcheck disable=SC2016 # for the rank's shell to expand
    TMPDIR=$PWD FABCOLL_TIMEOUT=0.5 run "${mpirun4[@]}" -np 1 \
        bash -c 'kill -STOP $PPID; "$0" 2>said; kill -KILL $PPID' "$probe"
    expect_match said 'FAB_ERR_TIMEOUT: cannot reach .* PMIx server within 0.5 s'
}

# ---- Slurm ----

in_slurm() {
    start_slurm "$launchers/slurm"
    "$@"
}

srun_steps() {
    starts_ranks 5 srun --mpi=pmix -N 2 -n 5
    run srun -N 2 -n 3 "$probe"
    expect_status 1
    expect_equal "$(grep -c 'FAB_ERR_BOOTSTRAP: .*srun --mpi=pmix' err)" 3

    succeeds srun -n 1 "$probe"
    expect_ranks 1 "by no launcher on one host"
    succeeds salloc -n 4 "$probe"
    expect_ranks 1 "by no launcher on one host"
    succeeds sbatch --wait -n 4 --output batch --wrap "${probe@Q}"
    mv batch out
    expect_ranks 1 "by no launcher on one host"
}

test_srun() { in_lab slurm in_slurm srun_steps; }

# ---- torchrun ----

restarts() {
    cat >worker <<'WORKER'
#!/bin/bash
export PROBE_SALT=$TORCHELASTIC_RESTART_COUNT FABCOLL_SECRET=shared
case $TORCHELASTIC_RESTART_COUNT,$RANK in
0,*) "$1" >/dev/null && exit 1 ;;
1,0 | 2,2) sleep 0.5 && exit 1 ;;
3,0) sleep 0.3 ;;
esac
exec "$1" in-turn 3
WORKER
    succeeds "$torchrun" --standalone --nproc-per-node 3 --max-restarts 3 --no-python \
        bash worker "$probe"
    expect_ranks 3 "by MASTER_ADDR on one host"
}

# The store keeps a finished meeting, then one without rank 0, then one that rank 0 had to leave.
test_torchrun_restarts() { in_lab pytorch restarts; }

wrong_secret() {
    # shellcheck disable=SC2016 # for the rank's shell to expand
    run "$torchrun" --standalone --nproc-per-node 2 --no-python \
        bash -c 'FABCOLL_SECRET=mine$RANK exec "$0"' "$probe"
    expect_status 1
    expect_match err 'rank 1 cannot join: it has another FABCOLL_SECRET'
    expect_no_match out '^rank '
}

test_torchrun_with_a_wrong_secret() { in_lab pytorch wrong_secret; }

# Rank 2 never comes, and rank 1 gives up first.
absent_from_the_store() {
    cat >rank <<'SCRIPT'
#!/bin/sh
case $RANK in
0) FABCOLL_WARN_AFTER=1 exec "$1" ;;
1) until grep -q 'fab_init has been' err; do sleep 0.05; done && FABCOLL_TIMEOUT=1 exec "$1" ;;
esac
exec sleep 60
SCRIPT
    chmod +x rank
    run "$torchrun" --standalone --nproc-per-node 3 --no-python ./rank "$probe"
    expect_status 1
    expect_match err "warning: fab_init has been waiting 1 s: rank 1 has not come"
    expect_match err "^FAB_ERR_TIMEOUT: .*: rank 2 has not come to PyTorch's store$"
}

test_torchrun_with_a_missing_rank() { in_lab pytorch absent_from_the_store; }

beside_a_scripts_store() {
    cat >script.py <<'SCRIPT'
import os, subprocess, sys
import torch.distributed as dist

def probe():
    subprocess.run([sys.argv[1]], check=True)

probe()
rank = int(os.environ["RANK"])
store = dist.TCPStore("127.0.0.1", int(os.environ["MASTER_PORT"]), 2, is_master=rank == 0)
probe()
del store
probe()
SCRIPT
    by_hand 2
    for rank in 0 1; do start "$rank" "$launchers/pytorch/bin/python" script.py "$probe"; done
    finish 0 0 1
    expect_equal "$(grep -c '^rank [01] of 2 by MASTER_ADDR$' out)" 6
}

test_before_during_and_after_a_scripts_own_store() { in_lab pytorch beside_a_scripts_store; }

# ---- One launcher inside another ----

torchrun_on_each_node() {
    succeeds "$@" "$torchrun" --nnodes 2 --nproc-per-node 2 --rdzv-backend c10d \
        --rdzv-endpoint h1:29400 --no-python "$sum"
    expect_ranks 4 "over shm tcp"
}

test_torchrun_inside_srun() {
    in_lab "slurm pytorch" in_slurm torchrun_on_each_node srun --mpi=pmix -N 2 -n 2
}

fabrun_and_torchrun() {
    torchrun_on_each_node fabrun --host h1,h2 --rsh "$LAB/on"
    succeeds "$torchrun" --standalone --nproc-per-node 1 --no-python fabrun -np 3 "$probe"
    expect_ranks 3 "by PMIx on one host"
}

test_torchrun_inside_and_outside_fabrun() { in_lab pytorch fabrun_and_torchrun; }

test_mpirun_inside_torchruns_variables() {
    need mpirun.openmpi
    RANK=0 WORLD_SIZE=1 TORCHELASTIC_RUN_ID=outer succeeds "${mpirun4[@]}" -np 2 "$probe"
    expect_ranks 2 "by PMIx on one host"
}

test_variables_by_hand_inside_mpirun() {
    need mpirun.openmpi
    by_hand 2
    # shellcheck disable=SC2016 # for the rank's shell to expand
    succeeds "${mpirun4[@]}" -np 1 bash -c 'RANK=0 "$0" & RANK=1 "$0" && wait $!' "$probe"
    expect_ranks 2 "by MASTER_ADDR"
}

test_two_launchers_that_disagree() {
    need mpirun.openmpi
    run "${mpirun4[@]}" -np 2 env RANK=0 WORLD_SIZE=1 "$probe"
    expect_status 1
    expect_match err 'PMIx says that this is rank [01] of 2, but RANK and WORLD_SIZE'
}

run_tests "$@"
