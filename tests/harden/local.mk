check_PROGRAMS += tests/harden/failing_setup tests/harden/soak
TESTS += tests/harden/failing_setup tests/harden/pmix_leaks.sh tests/harden/soak.sh
EXTRA_DIST += tests/harden/pmix_leaks.sh
EXTRA_DIST += tests/harden/races tests/harden/soak.sh tests/harden/tsan.h

tests_harden_soak_SOURCES = tests/harden/soak.c tests/harden/usage.c tests/harden/usage.h
tests_harden_soak_LDADD = $(trial_libraries)

tests_harden_failing_setup_SOURCES = \
	tests/harden/failing_setup.c \
	tests/harden/faults.c tests/harden/faults.h \
	tests/harden/usage.c \
	tests/fake/job.c tests/fake/scenario.c
tests_harden_failing_setup_CPPFLAGS = $(tests_fake_scenario_CPPFLAGS)
tests_harden_failing_setup_LDFLAGS = $(tests_fake_scenario_LDFLAGS)
tests_harden_failing_setup_LDADD = tests/harden/libfaulty.a $(PMIX_LIBS) $(VERBS_LIBS) $(HWLOC_LIBS) -ldl
EXTRA_tests_harden_failing_setup_DEPENDENCIES = tests/fake/device/libibverbs.a

# The runtime, with its calls renamed to each stand-in that faults.c defines.
tests/harden/libfaulty.a: runtime/libruntime.la tests/harden/failing_setup-faults.$(OBJEXT)
	$(AM_V_GEN)objcopy $$($(NM) tests/harden/failing_setup-faults.$(OBJEXT) | \
		sed -n 's/.* T faulty_\(.*\)/--redefine-sym \1=faulty_\1/p') runtime/.libs/libruntime.a $@
MOSTLYCLEANFILES += tests/harden/libfaulty.a
