check_LTLIBRARIES += tests/reduce/libreference.la
tests_reduce_libreference_la_SOURCES = tests/reduce/reference.c tests/reduce/reference.h
tests_reduce_libreference_la_LIBADD = -lm
reduce_test_libraries = tests/reduce/libreference.la coll/reduce/libreduce.la base/libbase.la

check_PROGRAMS += tests/reduce/kernels
tests_reduce_kernels_SOURCES = tests/reduce/kernels.c
tests_reduce_kernels_LDADD = $(reduce_test_libraries)
TESTS += tests/reduce/kernels.sh
EXTRA_DIST += tests/reduce/kernels.sh tests/reduce/avx512_lowered.c

if HAVE_CMOCKA
check_PROGRAMS += tests/reduce/operations
tests_reduce_operations_SOURCES = tests/reduce/operations.c
tests_reduce_operations_CPPFLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS)
tests_reduce_operations_LDADD = $(reduce_test_libraries) $(CMOCKA_LIBS)
TESTS += tests/reduce/operations
endif
