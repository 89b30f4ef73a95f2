check_PROGRAMS += tests/links/confined

links_tests = tests/links/networks.sh tests/links/one-host.sh tests/links/verbs.sh
TESTS += $(links_tests)
EXTRA_DIST += $(links_tests) tests/links/common.sh tests/links/confine.h
