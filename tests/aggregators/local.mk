check_PROGRAMS += tests/aggregators/exact tests/aggregators/guest tests/aggregators/storm \
	tests/aggregators/stranded
tests_aggregators_exact_LDADD = $(trial_libraries)
tests_aggregators_storm_LDADD = $(trial_libraries)
tests_aggregators_stranded_LDADD = $(trial_libraries)
tests_aggregators_guest_LDADD = tests/collectives/libtrial.la tests/reduce/libreference.la \
	runtime/libruntime.la

aggregators_tests = tests/aggregators/networks.sh tests/aggregators/one-host.sh
TESTS += $(aggregators_tests)
EXTRA_DIST += $(aggregators_tests) tests/aggregators/common.sh
