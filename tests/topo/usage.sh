#!/bin/bash
# fabtopo's command line.
# shellcheck source=tests/topo/common.sh
. "$(dirname "$0")/common.sh"

test_help_and_version() {
    succeeds fabtopo --help
    expect_match out '^usage: fabtopo COMMAND'
    succeeds fabtopo --version
    expect_match out '^fabtopo [0-9]+\.[0-9]+\.[0-9]+$'
}

test_a_wrong_command_line_is_refused() {
    refuses 2 'name a command' fabtopo
    refuses 2 '"hots" is not a command' fabtopo hots
}

run_tests "$@"
