#!/usr/bin/env bash
# The long chaos run: 540 trials, and how soon all ranks heard of each kind of fault. Needs root.
#   usage: tests/bench/chaos.sh [SEED]
CHAOS_SCALE=12 CHAOS_SEED=${1:-1} exec "$(dirname "$0")/../chaos/chaos.sh"
