# These programs use the public interface alone.
check_LTLIBRARIES += tests/collectives/libtrial.la
tests_collectives_libtrial_la_SOURCES = \
	tests/collectives/buffers.c \
	tests/collectives/call.c \
	tests/collectives/check.c tests/collectives/check.h \
	tests/collectives/draw.c \
	tests/collectives/options.c tests/collectives/options.h \
	tests/collectives/trial.h \
	tests/collectives/values.c
trial_libraries = tests/collectives/libtrial.la tests/reduce/libreference.la runtime/libfabcoll.la

check_PROGRAMS += tests/collectives/random tests/collectives/scenario
tests_collectives_random_SOURCES = tests/collectives/random.c
tests_collectives_random_LDADD = $(trial_libraries)
tests_collectives_scenario_SOURCES = \
	tests/collectives/arguments.c \
	tests/collectives/concurrency.c \
	tests/collectives/faults.c \
	tests/collectives/loans.c \
	tests/collectives/memory.c \
	tests/collectives/messages.c \
	tests/collectives/pulls.c \
	tests/collectives/recovery.c \
	tests/collectives/reported.c \
	tests/collectives/routines.c \
	tests/collectives/scenario.c tests/collectives/scenario.h \
	tests/collectives/subsets.c
tests_collectives_scenario_LDADD = $(trial_libraries)

if HAVE_OMPI
check_PROGRAMS += tests/collectives/against_mpi
tests_collectives_against_mpi_SOURCES = tests/collectives/against_mpi.c
tests_collectives_against_mpi_CPPFLAGS = $(AM_CPPFLAGS) $(OMPI_CFLAGS)
tests_collectives_against_mpi_LDADD = $(trial_libraries) $(OMPI_LIBS)
endif

TESTS += tests/collectives/failures.sh tests/collectives/random.sh tests/collectives/scenarios.sh
EXTRA_DIST += tests/collectives/common.sh tests/collectives/failures.sh
EXTRA_DIST += tests/collectives/random.sh tests/collectives/scenarios.sh
