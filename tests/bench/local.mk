# Built with the tests so that they stay correct, but run only by `./dev bench`.
EXTRA_DIST += tests/bench/compare tests/bench/rails.sh tests/bench/reproducible.sh tests/bench/topology.sh
EXTRA_DIST += tests/bench/aggregators.sh
EXTRA_DIST += tests/bench/failover.sh tests/bench/networks.sh tests/bench/contenders.sh tests/bench/turns.sh tests/bench/report.py

check_PROGRAMS += tests/bench/limit
tests_bench_limit_CFLAGS = $(AM_CFLAGS) -ftree-vectorize

check_PROGRAMS += tests/bench/yardstick-fabcoll
tests_bench_yardstick_fabcoll_SOURCES = tests/bench/yardstick.c
tests_bench_yardstick_fabcoll_CPPFLAGS = $(MPI_CPPFLAGS)
tests_bench_yardstick_fabcoll_LDADD = bindings/mpi/libmpi_abi.la

EXTRA_DIST += tests/bench/recording.sh
check_PROGRAMS += tests/bench/recording
tests_bench_recording_LDADD = runtime/libfabcoll.la
tests_bench_recording_LDFLAGS = -no-install -export-dynamic

EXTRA_DIST += tests/bench/timing.h tests/bench/work.h
check_PROGRAMS += tests/bench/choice tests/bench/cliffs tests/bench/kernels
tests_bench_choice_LDADD = runtime/libfabcoll.la
tests_bench_cliffs_LDADD = runtime/libfabcoll.la -lm
tests_bench_kernels_LDADD = runtime/libfabcoll.la

check_PROGRAMS += tests/bench/mpi_overhead
tests_bench_mpi_overhead_CPPFLAGS = $(MPI_CPPFLAGS)
tests_bench_mpi_overhead_LDADD = bindings/mpi/libmpi_abi.la runtime/libfabcoll.la

if HAVE_OMPI
check_PROGRAMS += tests/bench/yardstick-openmpi
tests_bench_yardstick_openmpi_SOURCES = tests/bench/yardstick.c
tests_bench_yardstick_openmpi_CPPFLAGS = $(AM_CPPFLAGS) $(OMPI_CFLAGS)
tests_bench_yardstick_openmpi_LDADD = $(OMPI_LIBS)
endif
