info_tests = tests/info/check.sh tests/info/host.sh tests/info/job.sh tests/info/trace.sh
TESTS += $(info_tests)
EXTRA_DIST += $(info_tests) tests/info/common.sh

check_PROGRAMS += tests/info/actor
tests_info_actor_LDADD = runtime/libfabcoll.la
tests_info_actor_LDFLAGS = -no-install

if HAVE_CMOCKA
check_PROGRAMS += tests/info/pfc
TESTS += tests/info/pfc
tests_info_pfc_CPPFLAGS = $(tools_fabinfo_CPPFLAGS)
tests_info_pfc_LDADD = $(tools_fabinfo_LDADD) $(CMOCKA_LIBS)
endif
