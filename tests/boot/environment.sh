#!/bin/bash
# Which environments make a job of one, and which are refused.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=tests/boot/common.sh
. "$SOURCE/tests/boot/common.sh"

# alone VARIABLE=VALUE...
alone() {
    succeeds env "$@" "$probe" at-once 2
    expect_ranks 1 "by no launcher on one host"
}

test_no_launcher() {
    alone
    alone RANK= WORLD_SIZE=' ' PMIX_NAMESPACE=
    alone MASTER_ADDR=127.0.0.1 MASTER_PORT=29500
    alone RANK=0 WORLD_SIZE=1
    alone RANK=captain
    alone PMI_RANK=0 PMI_SIZE=1
}

test_slurm_shells_are_jobs_of_one() {
    alone SLURM_JOB_ID=7 SLURM_NTASKS=4
    alone SLURM_JOB_ID=7 SLURM_NTASKS=4 SLURM_PROCID=0
    alone SLURM_NTASKS=4 SLURM_PROCID=0 SLURM_STEP_ID=4294967290
    alone SLURM_NTASKS=4 SLURM_PROCID=0 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1
    alone SLURM_PROCID=0 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=4000
}

test_slurm_steps_are_not() {
    local fix='.*srun --mpi=pmix'
    refused "SLURM_STEP_NUM_TASKS=4$fix" SLURM_PROCID=0 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=4
    refused "SLURM_NTASKS=4$fix" SLURM_PROCID=0 SLURM_STEPID=2 SLURM_NTASKS=4
    refused "SLURM_PROCID=3$fix" SLURM_PROCID=3 SLURM_NTASKS=4
    alone SLURM_PROCID=3 SLURM_NTASKS=4 RANK=0 WORLD_SIZE=1
}

test_mpi_launchers_without_pmix() {
    refused 'PMI_SIZE=2.*use fabrun' PMI_RANK=0 PMI_SIZE=2
    refused 'OMPI_COMM_WORLD_SIZE=2.*PMIX_\*' OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2
    refused 'PMIX_RANK=1' PMIX_RANK=1
}

test_stray_pmix_variables() {
    refused 'PMIx server.*unset PMIX_NAMESPACE' PMIX_NAMESPACE=gone PMIX_RANK=0
    refused 'PMIx server.*unset PMIX_NAMESPACE' PMIX_NAMESPACE=gone
}

test_some_of_torchruns_variables() {
    refused 'WORLD_SIZE=2.*set all of RANK' WORLD_SIZE=2
    refused 'RANK=1.*set all of RANK' RANK=1
    refused 'MASTER_ADDR is not set' RANK=0 WORLD_SIZE=2 MASTER_PORT=29500
    refused 'MASTER_PORT is not set' RANK=0 WORLD_SIZE=2 MASTER_ADDR=127.0.0.1
}

test_bad_values_of_torchruns_variables() {
    by_hand 2
    refused 'RANK is "2", but must be a number from 0 to 1' RANK=2
    refused 'RANK is "-1"' RANK=-1
    refused 'WORLD_SIZE is "0"' RANK=0 WORLD_SIZE=0
    refused 'WORLD_SIZE is "99999999999999999999"' RANK=0 WORLD_SIZE=99999999999999999999
    refused 'at most [0-9]+ ranks' RANK=0 WORLD_SIZE=1000000
    refused 'MASTER_PORT is "65536"' RANK=0 MASTER_PORT=65536
    refused 'MASTER_PORT is "http"' RANK=0 MASTER_PORT=http
}

run_tests "$@"
