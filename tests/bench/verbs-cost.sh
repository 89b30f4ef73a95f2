#!/bin/bash
# Prints the instructions that an 8-byte send and its receive take on the verbs link, and through
# the public API. Callgrind counts them on the fake device, whose own share is left out; the C
# library's is not. The status is 1 if the link takes more than 600. It needs valgrind.
#   usage: tests/bench/verbs-cost.sh [FOLDER]      (keeps callgrind's files in FOLDER)
set -euo pipefail
BUILD=$(realpath "${BUILD:-$(dirname "$0")/../../build/release}")
LINK_MOST=600
folder=${1:-$(mktemp -d)}
[ $# -gt 0 ] || trap 'rm -rf "$folder"' EXIT

make -s -C "$BUILD" tests/bench/verbs_cost >/dev/null

# count SCENARIO: the mean for a message. In callgrind's file, the line after a call has its cost.
count() {
    local output
    rm -f "$folder/$1".*
    output=$(valgrind -q --tool=callgrind --toggle-collect='counted_*' --compress-strings=no \
        --callgrind-out-file="$folder/$1.%p" "$BUILD/tests/bench/verbs_cost" "$1") ||
        { echo "$output" >&2 && return 1; }
    awk -v messages="$(sed -n 's/^# messages //p' <<<"$output")" '
        /^totals:/ { total += $2 }
        /^cfn=fake_(post_send|post_recv|post_srq_recv|poll_cq)$/ { getline; getline; fake += $2 }
        END {
            if (!fake) exit 1
            printf "%.0f\n", (total - fake) / messages
        }' "$folder/$1".*
}

to_and_fro=$(count link_to_and_fro)
one_way=$(count link_one_way)
api=$(count api_to_and_fro)
allreduce=$(count api_allreduce)
echo "| An 8-byte send and its receive | Instructions |"
echo "|---|--:|"
echo "| On the verbs link, to and fro | $to_and_fro |"
echo "| On the verbs link, one way | $one_way |"
echo "| \`fab_send()\` and \`fab_recv()\`, to and fro | $api |"
echo "| \`fab_allreduce()\` on 2 hosts | $allreduce |"
((to_and_fro <= LINK_MOST && one_way <= LINK_MOST))
