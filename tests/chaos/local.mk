check_PROGRAMS += tests/chaos/chaos
tests_chaos_chaos_SOURCES = \
	tests/chaos/main.c \
	tests/chaos/rank.c \
	tests/chaos/record.c tests/chaos/record.h \
	tests/chaos/trial.c tests/chaos/trial.h
tests_chaos_chaos_LDADD = $(trial_libraries)

TESTS += tests/chaos/chaos.sh
EXTRA_DIST += tests/chaos/chaos.sh tests/chaos/switch tests/bench/chaos.sh
