noinst_LTLIBRARIES += runtime/boot/libboot.la
runtime_boot_libboot_la_SOURCES = \
	runtime/boot/boot.c runtime/boot/boot.h \
	runtime/boot/callback.c \
	runtime/boot/environment.c runtime/boot/environment.h \
	runtime/boot/nesting.c runtime/boot/nesting.h \
	runtime/boot/ops.h \
	runtime/boot/pmix.c
runtime_boot_libboot_la_CPPFLAGS = $(AM_CPPFLAGS) $(PMIX_CFLAGS)
runtime_boot_libboot_la_LIBADD = $(PMIX_LIBS)
