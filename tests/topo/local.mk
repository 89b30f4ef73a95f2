topo_scripts = \
	tests/topo/fabric.sh \
	tests/topo/fabric_jobs.sh \
	tests/topo/host.sh \
	tests/topo/nic.sh \
	tests/topo/spine.sh \
	tests/topo/usage.sh
TESTS += $(topo_scripts)
EXTRA_DIST += $(topo_scripts) tests/topo/common.sh tests/topo/host.xml

check_PROGRAMS += tests/topo/choose
tests_topo_choose_SOURCES = tests/topo/choose.c
tests_topo_choose_LDADD = topo/libtopo.la base/libbase.la

if HAVE_CMOCKA
check_PROGRAMS += tests/topo/fabric_seats
TESTS += tests/topo/fabric_seats
tests_topo_fabric_seats_LDADD = topo/libtopo.la base/libbase.la $(CMOCKA_LIBS)
endif
