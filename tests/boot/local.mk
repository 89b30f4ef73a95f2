check_PROGRAMS += tests/boot/probe
tests_boot_probe_LDADD = runtime/boot/libboot.la base/libbase.la
