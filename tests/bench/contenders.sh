# shellcheck shell=bash
# The libraries that run the yardstick: how each builds it and starts it. Source this file.
#
#   fabcoll        default settings, through the MPI layer
#   fabcoll-mem    the same with buffers from MPI_Alloc_mem, which is fab_mem_alloc
#   fabcoll:NAME   with FABCOLL_ALGO=NAME
#   openmpi4       Debian's Open MPI
#   openmpi5       conda-forge's, and openmpi5-ucc the same with UCC's collectives
#   mpich5         conda-forge's
export LC_ALL=C HWLOC_COMPONENTS=-gl
BENCH=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
BUILD=$(realpath -m "${BUILD:-$BENCH/../../build/release}")
PEERS=$(realpath -m "$BENCH/../../build/launchers")

yardstick_of() {
    case $1 in
    fabcoll*) echo "$BUILD/tests/bench/yardstick-fabcoll" ;;
    openmpi4) echo "$BUILD/tests/bench/yardstick-openmpi" ;;
    *) echo "$BUILD/tests/bench/yardstick-${1%-ucc}" ;;
    esac
}

# build_against NAME PEER: with a library from conda-forge, whose own mpicc wants conda's compiler.
build_against() {
    "$BENCH/../boot/get-launchers" "$2" &&
        cc -O2 -I "$PEERS/$2/include" "$BENCH/yardstick.c" -o "$(yardstick_of "$1")" \
            -L "$PEERS/$2/lib" -Wl,-rpath,"$(realpath "$PEERS/$2/lib")" -lmpi
}

prepare_contender() {
    local program
    program=$(yardstick_of "$1")
    case $1 in
    fabcoll | fabcoll-mem | fabcoll:* | openmpi4) make -s -C "$BUILD" "${program#"$BUILD"/}" ;;
    openmpi5 | openmpi5-ucc) build_against "$1" openmpi5 ;;
    mpich5) build_against "$1" mpich ;;
    *) echo "there is no contender called '$1'" && false ;;
    esac >&2
}

# Open MPI gives a rank to each core, not each hardware thread, unless it is told otherwise.
openmpi_placement() {
    if (($1 > $(nproc))); then
        echo --oversubscribe
    elif (($1 > $(lscpu --parse=socket,core | grep -v '^#' | sort -u | wc -l))); then
        echo --use-hwthread-cpus
    fi
}

# run_contender NAME RANKS ARGUMENT...: on this host.
run_contender() {
    local name=$1 ranks=$2 launcher options=()
    case $name in
    fabcoll*) launcher=("$BUILD/launcher/fabrun") ;;
    openmpi4) launcher=(mpirun.openmpi) ;;
    openmpi5*) launcher=("$PEERS/openmpi5/bin/mpirun") ;;
    mpich5) launcher=("$PEERS/mpich/bin/mpiexec" -launcher fork -hosts 127.0.0.1 -bind-to hwthread) ;;
    esac
    [[ $name != openmpi* ]] ||
        mapfile -t -O 1 launcher < <(printf "%s\n" --allow-run-as-root --mca btl ^tcp && openmpi_placement "$ranks")
    case $name in
    fabcoll-mem) options=(--alloc-mem) ;;
    fabcoll:*) launcher=(env "FABCOLL_ALGO=${name#*:}" "${launcher[@]}") ;;
    openmpi5-ucc) launcher+=(--mca coll_ucc_enable 1 --mca coll_ucc_priority 100) ;;
    esac
    "${launcher[@]}" -np "$ranks" "$(yardstick_of "$name")" "${options[@]}" "${@:3}"
}
