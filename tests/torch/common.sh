# shellcheck shell=bash
# Finds a Python that has torch, for the tests and the benchmark. SOURCE and BUILD must be set.

export PYTHONPATH=$BUILD/torch/site:$SOURCE/examples PYTHONDONTWRITEBYTECODE=1 OMP_NUM_THREADS=1

# shellcheck disable=SC2034 # for the scripts
torch_advice="torch is not installed; run tests/boot/get-launchers pytorch, or set PYTHON to a Python that has it"

find_python() {
    local python candidates=("$SOURCE/build/launchers/pytorch/bin/python" python3)
    [ -z "${PYTHON:-}" ] || candidates=("$PYTHON")
    for python in "${candidates[@]}"; do
        "$python" -c 'import importlib.util as u; exit(not u.find_spec("torch"))' 2>/dev/null &&
            command -v "$python" && return
    done
}
