# shellcheck shell=bash
# Lets the contenders take turns at each size. Source this file.
#
# A shared machine's speed changes from second to second, so times can be compared only if they are
# taken within moments of each other. All the contenders' jobs therefore run at once, and sleep at a
# gate: a FIFO from which each rank reads one byte before each size.
#
# The caller sets $field, $bytes, $rounds, $passes, $seconds and $ranks_per_gate, and defines
# `launch NAME ARGUMENT...`, which runs the yardstick. It may replace the next three.
# shellcheck disable=SC2154

make_gate() { mkfifo "$1"; }
feed_gate() { cat >"$1"; }

# watch_turn NAME BYTES COMMAND...
watch_turn() { "${@:3}"; }

# hear TURN WORD: prints the job's next line that starts with WORD. Others are a library's remarks.
hear() {
    local line
    while read -r -u "${outputs[$1]}" line; do
        [[ $line != "$2"* ]] || { echo "${field[$1]} $line" && return; }
        echo "$line" >&2
    done
    die "${field[$1]} failed"
}

let_through() {
    printf "%${ranks_per_gate}s" '' >&"${feeds[$1]}"
}

take_turn() {
    let_through "$1"
    hear "$1" "$2"
}

# One set of jobs, in which each size comes $passes times. If this shell ends early, the gates close
# and the jobs end too.
run_round() {
    local collective=$1 gates steps=() feeds=() outputs=() jobs=() turn step descriptor
    gates=$(mktemp -d)
    # shellcheck disable=SC2064 # the name is local
    trap "rm -r ${gates@Q}" EXIT
    for ((step = 0; step < passes; step++)); do steps+=("${bytes[@]}"); done
    for turn in "${!field[@]}"; do
        make_gate "$gates/$turn"
        exec {descriptor}< <(launch "${field[turn]}" --gate "$gates/$turn" "${@:2}" "$collective" \
            "$seconds" "${bytes[0]}" "${steps[@]}" </dev/null)
        outputs+=("$descriptor") jobs+=($!)
        hear "$turn" ready >/dev/null
        exec {descriptor}> >(feed_gate "$gates/$turn")
        feeds+=("$descriptor")
        # A turn that does not count. Starting a feed can take the CPU from whoever runs meanwhile.
        take_turn "$turn" "$collective" >/dev/null
    done
    for step in "${!steps[@]}"; do
        # Shuffled, so that none always runs after the same one.
        for turn in $(shuf -e "${!field[@]}"); do
            watch_turn "${field[turn]}" "${steps[step]}" take_turn "$turn" "$collective"
        done
    done
    for turn in "${!field[@]}"; do
        let_through "$turn"
        wait "${jobs[turn]}" || die "${field[turn]} failed"
    done
}

# take_turns COLLECTIVE [OPTION...]: prints lines of "NAME collective bytes microseconds".
take_turns() {
    local round
    for ((round = 1; round <= rounds; round++)); do
        echo "$1: round $round of $rounds" >&2
        (run_round "$@") || exit
    done
}
