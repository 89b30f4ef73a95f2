check_PROGRAMS += tests/launcher/client tests/launcher/sum
tests_launcher_client_SOURCES = tests/launcher/client.c tests/launcher/memory.h
tests_launcher_client_CPPFLAGS = $(AM_CPPFLAGS) $(PMIX_CFLAGS)
tests_launcher_client_LDADD = $(PMIX_LIBS)
tests_launcher_sum_LDADD = runtime/libfabcoll.la
tests_launcher_sum_LDFLAGS = -no-install

if HAVE_OMPI
check_PROGRAMS += tests/launcher/mpi_sum
tests_launcher_mpi_sum_CPPFLAGS = $(AM_CPPFLAGS) $(OMPI_CFLAGS)
tests_launcher_mpi_sum_LDADD = $(OMPI_LIBS)
endif

launcher_tests = \
	tests/launcher/binding.sh \
	tests/launcher/collective.sh \
	tests/launcher/ending.sh \
	tests/launcher/hosts.sh \
	tests/launcher/recovery.sh \
	tests/launcher/remote.sh \
	tests/launcher/running.sh \
	tests/launcher/strangers.sh
TESTS += $(launcher_tests)
EXTRA_DIST += $(launcher_tests) tests/launcher/common.sh tests/bench/launch.sh
