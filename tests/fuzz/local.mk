# With FUZZ_LDFLAGS=-fsanitize=fuzzer, libFuzzer's main() takes the place of the one in replay.c.
check_LTLIBRARIES += tests/fuzz/libfuzz.la
tests_fuzz_libfuzz_la_SOURCES = tests/fuzz/fuzz.c tests/fuzz/fuzz.h tests/fuzz/replay.c

check_LTLIBRARIES += tests/fuzz/libstage.la
tests_fuzz_libstage_la_SOURCES = tests/fuzz/peers.c tests/fuzz/peers.h tests/fuzz/stage.c tests/fuzz/stage.h
fuzz_stage_libraries = tests/fuzz/libstage.la tests/fuzz/libfuzz.la runtime/libruntime.la
fuzz_stage_flags = $(FUZZ_LDFLAGS) \
	-Wl,--wrap=clock_gettime,--wrap=connect,--wrap=fab_random_fill,--wrap=fab_siphash,--wrap=sched_yield
fuzz_peers_flags = $(fuzz_stage_flags) \
	-Wl,--wrap=fab_bell_sleep,--wrap=fab_interfaces_find,--wrap=fab_service_start,--wrap=nanosleep \
	-Wl,--wrap=fab_socket_accept,--wrap=fab_socket_dial_tcp,--wrap=fab_socket_listen_tcp

fuzz_targets = tests/fuzz/fabagg tests/fuzz/fabinfo tests/fuzz/fabrun tests/fuzz/hosts \
	tests/fuzz/links tests/fuzz/rank tests/fuzz/settings tests/fuzz/startup tests/fuzz/topology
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

tests_fuzz_links_CPPFLAGS = $(AM_CPPFLAGS) $(VERBS_CFLAGS)
tests_fuzz_links_LDADD = tests/fuzz/libfuzz.la runtime/libruntime.la
EXTRA_tests_fuzz_links_DEPENDENCIES = tests/fake/device/libibverbs.a
tests_fuzz_links_LDFLAGS = $(FUZZ_LDFLAGS) $(with_fake_device)

tests_fuzz_rank_LDADD = $(fuzz_stage_libraries)
tests_fuzz_rank_LDFLAGS = $(fuzz_peers_flags) -Wl,--wrap=fab_offload_open

tests_fuzz_fabagg_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
tests_fuzz_fabagg_LDADD = tools/agg/libagg.la tools/common/libcommon.la $(fuzz_stage_libraries)
tests_fuzz_fabagg_LDFLAGS = $(fuzz_peers_flags) -Wl,--wrap=signalfd,--wrap=sigprocmask,--wrap=tool_json_print

tests_fuzz_fabinfo_CPPFLAGS = $(tools_fabinfo_CPPFLAGS)
tests_fuzz_fabinfo_LDADD = tests/fuzz/libfuzz.la tools/info/libinfo.la
tests_fuzz_fabinfo_LDFLAGS = $(FUZZ_LDFLAGS) -Wl,--wrap=info_list

tests_fuzz_startup_SOURCES = tests/fuzz/roster.c tests/fuzz/roster.h tests/fuzz/startup.c
tests_fuzz_startup_LDADD = $(fuzz_stage_libraries)
tests_fuzz_startup_LDFLAGS = $(fuzz_stage_flags) \
	-Wl,--wrap=accept4,--wrap=fab_stream_dial,--wrap=fab_stream_listen,--wrap=poll

tests_fuzz_fabrun_CPPFLAGS = $(AM_CPPFLAGS) $(EVENT_CFLAGS)
tests_fuzz_fabrun_LDADD = $(tests_fuzz_hosts_LDADD)
tests_fuzz_fabrun_LDFLAGS = $(FUZZ_LDFLAGS) \
	-Wl,--wrap=fab_descendants_await,--wrap=fab_loop_catch,--wrap=fab_process_start,--wrap=write
