# shellcheck shell=bash
# What the launcher's tests share.
# shellcheck source=tests/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tap.sh"
# shellcheck source=tests/labs/lab.sh
. "$SOURCE/tests/labs/lab.sh"

# shellcheck disable=SC2034 # for the scripts that source this
client=$BUILD/tests/launcher/client
unset "${!SLURM_@}" PBS_NODEFILE LSB_MCPU_HOSTS OMP_NUM_THREADS CUDA_VISIBLE_DEVICES

# A prefix for fabrun. All its descendants inherit a lock, and its temporary files go to ./tmp.
# shellcheck disable=SC2016
traced=(bash -c 'mkdir -p tmp && exec 9>lock && flock -s 9 && TMPDIR=$PWD/tmp exec "$@"' traced)

# No process or file of a traced job remains.
expect_nothing_left() {
    flock -n lock true || fail "a process of the job is still there"
    expect_equal "$(ls -A tmp)" ""
}

expect_nothing_left_soon() {
    flock -w 30 lock true || :
    expect_nothing_left
}

# launch ARGUMENT...: as `run fabrun ARGUMENT...`, and the job must leave nothing behind.
launch() {
    run "${traced[@]}" fabrun "$@"
    expect_nothing_left
}

launch_ok() {
    launch "$@"
    expect_status 0
}

# start ARGUMENT...: a traced fabrun in the background, whose process is $job. It gets SIGHUP even
# where the tests run under nohup.
start() {
    env --default-signal=HUP "${traced[@]}" fabrun --timeout 100 "$@" >out 2>err &
    job=$!
}

# Waits for the started job, and sets $status.
finish() {
    status=0
    wait "$job" || status=$?
}

# eventually COMMAND...
eventually() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail "never came true: $*"$'\n'"$(tail -n 30 out err)"
        sleep 0.05
    done
}

# has_lines COUNT REGEX: in the file out.
has_lines() {
    [ "$(grep -Ecs -- "$2" out)" = "$1" ]
}

# expect_lines LINE...: the file out holds these, in any order.
expect_lines() {
    expect_equal "$(sort out)" "$(printf '%s\n' "$@" | sort)"
}

# A rank that is hard to get rid of: it ignores signals, and leaves detached descendants.
# shellcheck disable=SC2034
stubborn=(sh -c 'trap "" TERM HUP INT; (setsid sleep 300 &); sh -c "sleep 300; :" & echo up; wait')

# Arguments and values that any shell on the way would change.
# shellcheck disable=SC2016,SC2034
awkward=('two words' '' '$HOME' '`touch ran`' '$(touch ran)' '*' "it's" '"' "\\" $'new\nline' $'\t'
    '; touch ran' '~' '-np' $'\xff\xfe' 'é' '!!')
