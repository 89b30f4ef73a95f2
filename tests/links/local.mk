check_PROGRAMS += tests/links/confined tests/links/relay tests/links/steady
tests_links_relay_LDADD = $(trial_libraries)
tests_links_steady_LDADD = $(trial_libraries)

links_tests = tests/links/networks.sh tests/links/one-host.sh tests/links/rails.sh \
	tests/links/verbs.sh
TESTS += $(links_tests)
EXTRA_DIST += $(links_tests) tests/links/common.sh tests/links/confine.h tests/links/steady.sh

check_PROGRAMS += tests/links/sums tests/links/wiretap
tests_links_sums_LDADD = $(trial_libraries)
EXTRA_DIST += tests/links/cuts.sh tests/links/roce.sh
