BOOT_LIBS = runtime/boot/libboot.la base/libbase.la

check_PROGRAMS += tests/boot/probe tests/boot/stranger
tests_boot_probe_LDADD = $(BOOT_LIBS)

if HAVE_CMOCKA
check_PROGRAMS += tests/boot/callback tests/boot/seal
TESTS += tests/boot/callback tests/boot/seal
tests_boot_callback_LDADD = $(BOOT_LIBS) $(CMOCKA_LIBS)
tests_boot_seal_LDADD = $(BOOT_LIBS) $(CMOCKA_LIBS)
endif

BOOT_TESTS = tests/boot/by-hand.sh tests/boot/environment.sh tests/boot/launchers.sh
TESTS += $(BOOT_TESTS)
EXTRA_DIST += $(BOOT_TESTS) tests/boot/common.sh tests/boot/get-launchers tests/boot/slurm.sh
