# shellcheck shell=bash
# What the tests of fabinfo and the trace share.
# shellcheck source=tests/launcher/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../launcher/common.sh"

unset "${!FABCOLL_@}"
# shellcheck disable=SC2034 # for the scripts that source this
actor=$BUILD/tests/info/actor
