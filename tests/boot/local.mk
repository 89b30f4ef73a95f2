check_PROGRAMS += tests/boot/probe tests/boot/stranger
tests_boot_probe_LDADD = runtime/libruntime.la

check_PROGRAMS += tests/boot/sum
tests_boot_sum_LDADD = runtime/libfabcoll.la

if HAVE_OMPI
check_PROGRAMS += tests/boot/with_mpi
tests_boot_with_mpi_CPPFLAGS = $(AM_CPPFLAGS) $(OMPI_CFLAGS)
tests_boot_with_mpi_LDADD = runtime/libfabcoll.la $(OMPI_LIBS)
endif

if HAVE_CMOCKA
check_PROGRAMS += tests/boot/callback tests/boot/seal
TESTS += tests/boot/callback tests/boot/seal
tests_boot_callback_LDADD = runtime/libruntime.la $(CMOCKA_LIBS)
tests_boot_seal_LDADD = runtime/libruntime.la $(CMOCKA_LIBS)
endif

boot_tests = tests/boot/by-hand.sh tests/boot/environment.sh tests/boot/launchers.sh
TESTS += $(boot_tests)
EXTRA_DIST += $(boot_tests) tests/boot/common.sh tests/boot/get-launchers tests/boot/slurm.sh
