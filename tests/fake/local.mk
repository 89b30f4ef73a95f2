# The fake has libibverbs's own name, so the linker takes it instead, and a missing call is an error.
check_LIBRARIES = tests/fake/device/libibverbs.a
tests_fake_device_libibverbs_a_SOURCES = \
	tests/fake/device/completions.c \
	tests/fake/device/context.c \
	tests/fake/device/events.c \
	tests/fake/device/fabric.c tests/fake/device/fake.h \
	tests/fake/device/faults.c \
	tests/fake/device/memory.c \
	tests/fake/device/names.c \
	tests/fake/device/object.c tests/fake/device/parts.h \
	tests/fake/device/queue_pair.c \
	tests/fake/device/receives.c \
	tests/fake/device/responder.c \
	tests/fake/device/routes.c \
	tests/fake/device/sends.c \
	tests/fake/device/system.c \
	tests/fake/device/transitions.c \
	tests/fake/device/wire.c
tests_fake_device_libibverbs_a_AR = $(AR) cr
tests_fake_device_libibverbs_a_CPPFLAGS = $(AM_CPPFLAGS) $(VERBS_CFLAGS)

check_PROGRAMS += tests/fake/scenario
TESTS += tests/fake/scenario
tests_fake_scenario_SOURCES = \
	tests/fake/scenario.c tests/fake/scenario.h \
	tests/fake/checks/rig.c tests/fake/checks/rig.h \
	tests/fake/checks/violations.c \
	tests/fake/checks/faults.c \
	tests/fake/job.c tests/fake/job.h \
	tests/fake/survivors.c \
	tests/fake/sweep.c tests/fake/sweep.h \
	tests/fake/work.c \
	tests/fake/adapters.c \
	tests/fake/addresses.c \
	tests/fake/buffers.c \
	tests/fake/chaos.c \
	tests/fake/cuts.c \
	tests/fake/failing_calls.c \
	tests/fake/outages.c \
	tests/fake/pinning.c \
	tests/fake/striping.c \
	tests/fake/zero_copy.c
tests_fake_scenario_CPPFLAGS = $(AM_CPPFLAGS) $(VERBS_CFLAGS)
tests_fake_scenario_LDADD = runtime/libruntime.la
EXTRA_tests_fake_scenario_DEPENDENCIES = tests/fake/device/libibverbs.a
tests_fake_scenario_LDFLAGS = $(with_fake_device)

with_fake_device = -Ltests/fake/device \
	-Wl,--wrap=freeifaddrs,--wrap=gethostname,--wrap=getifaddrs,--wrap=getrlimit,--wrap=shutdown \
	-Wl,--wrap=if_indextoname,--wrap=munmap,--wrap=pthread_create,--wrap=sched_getaffinity

EXTRA_DIST += tests/bench/verbs-cost.sh
check_PROGRAMS += tests/bench/verbs_cost
tests_bench_verbs_cost_SOURCES = tests/bench/verbs_cost.c tests/fake/job.c tests/fake/scenario.c
tests_bench_verbs_cost_CPPFLAGS = $(AM_CPPFLAGS) $(VERBS_CFLAGS)
tests_bench_verbs_cost_LDADD = runtime/libruntime.la
EXTRA_tests_bench_verbs_cost_DEPENDENCIES = tests/fake/device/libibverbs.a
tests_bench_verbs_cost_LDFLAGS = $(with_fake_device)
