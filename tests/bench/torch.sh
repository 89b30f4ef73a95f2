#!/bin/bash
# Times the PyTorch backend against Gloo, on two ranks of this host. It takes --help, and fails if
# all_reduce misses its target. FLAGS replaces fabrun's flags: by default the ranks are not bound,
# as under torchrun, which suits Gloo's threads.
set -euo pipefail
SOURCE=$(realpath "$(dirname "$0")/../..")
BUILD=$(realpath "${BUILD:-$SOURCE/build/release}")
# shellcheck source=tests/torch/common.sh
. "$SOURCE/tests/torch/common.sh"

python=$(find_python) || { echo "$torch_advice" >&2 && exit 1; }
"$SOURCE/tests/torch/install" "$python" "$BUILD"
read -ra flags <<<"${FLAGS---bind-to none}"
exec "$BUILD/launcher/fabrun" -np 2 "${flags[@]}" "$python" "$SOURCE/tests/bench/torch_against_gloo.py" "$@"
