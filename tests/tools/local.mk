tools_scripts = \
	tests/tools/header.sh \
	tests/tools/examples.sh \
	tests/tools/fabbench.sh \
	tests/tools/tune.sh
TESTS += $(tools_scripts)
EXTRA_DIST += $(tools_scripts)

check_PROGRAMS += tests/tools/header-cases
tests_tools_header_cases_SOURCES = tests/tools/header_cases.cpp
tests_tools_header_cases_LDADD = runtime/libfabcoll.la

# fabbench over a library that can be told to go wrong.
check_PROGRAMS += tests/tools/fabbench-faulty
tests_tools_fabbench_faulty_SOURCES = $(tools_fabbench_SOURCES) tests/tools/faults.c
tests_tools_fabbench_faulty_LDADD = $(tools_fabbench_LDADD)
tests_tools_fabbench_faulty_LDFLAGS = -Wl,--wrap=fab_allreduce,--wrap=fab_alltoall
