conformance_sources = \
	tests/mpi/conformance/collectives.c \
	tests/mpi/conformance/communicators.c \
	tests/mpi/conformance/datatypes.c \
	tests/mpi/conformance/main.c \
	tests/mpi/conformance/messages.c \
	tests/mpi/conformance/objects.c \
	tests/mpi/conformance/reductions.c \
	tests/mpi/conformance/report.h

check_PROGRAMS += tests/mpi/cases tests/mpi/conformance-fabcoll
tests_mpi_cases_CPPFLAGS = $(MPI_CPPFLAGS)
tests_mpi_cases_LDADD = bindings/mpi/libmpi_abi.la $(trial_libraries)
tests_mpi_cases_LDFLAGS = -no-install
tests_mpi_conformance_fabcoll_SOURCES = $(conformance_sources)
tests_mpi_conformance_fabcoll_CPPFLAGS = $(MPI_CPPFLAGS)
tests_mpi_conformance_fabcoll_LDADD = bindings/mpi/libmpi_abi.la -lm
tests_mpi_conformance_fabcoll_LDFLAGS = -no-install

if HAVE_OMPI
check_PROGRAMS += tests/mpi/conformance-openmpi
tests_mpi_conformance_openmpi_SOURCES = $(conformance_sources)
tests_mpi_conformance_openmpi_CPPFLAGS = $(AM_CPPFLAGS) $(OMPI_CFLAGS)
tests_mpi_conformance_openmpi_LDADD = $(OMPI_LIBS) -lm
endif

mpi_tests = tests/mpi/abi.sh tests/mpi/cases.sh tests/mpi/conformance.sh tests/mpi/wrappers.sh
TESTS += $(mpi_tests)
EXTRA_DIST += $(mpi_tests)
