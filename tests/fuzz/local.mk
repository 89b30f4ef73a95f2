# With FUZZ_LDFLAGS=-fsanitize=fuzzer, libFuzzer's main() takes the place of the one in replay.c.
check_LTLIBRARIES += tests/fuzz/libfuzz.la
tests_fuzz_libfuzz_la_SOURCES = tests/fuzz/fuzz.c tests/fuzz/fuzz.h tests/fuzz/replay.c

fuzz_targets = tests/fuzz/hosts tests/fuzz/settings tests/fuzz/topology
check_PROGRAMS += $(fuzz_targets)
TESTS += $(fuzz_targets)

tests_fuzz_hosts_LDADD = tests/fuzz/libfuzz.la launcher/liblauncher.la
tests_fuzz_hosts_LDFLAGS = $(FUZZ_LDFLAGS) -Wl,--wrap=fab_say

tests_fuzz_settings_CPPFLAGS = $(AM_CPPFLAGS) $(HWLOC_CFLAGS)
tests_fuzz_settings_LDADD = tests/fuzz/libfuzz.la runtime/libruntime.la
tests_fuzz_settings_LDFLAGS = $(FUZZ_LDFLAGS)

tests_fuzz_topology_CPPFLAGS = $(AM_CPPFLAGS) $(HWLOC_CFLAGS)
tests_fuzz_topology_LDADD = tests/fuzz/libfuzz.la topo/libtopo.la base/libbase.la
tests_fuzz_topology_LDFLAGS = $(FUZZ_LDFLAGS)
