noinst_LTLIBRARIES += runtime/boot/libboot.la
runtime_boot_libboot_la_SOURCES = \
	runtime/boot/boot.c runtime/boot/boot.h \
	runtime/boot/callback.c \
	runtime/boot/environment.c runtime/boot/environment.h \
	runtime/boot/nesting.c runtime/boot/nesting.h \
	runtime/boot/obituary.c runtime/boot/obituary.h \
	runtime/boot/ops.h \
	runtime/boot/pmix.c \
	runtime/boot/torch/by_store.c \
	runtime/boot/torch/direct.c \
	runtime/boot/torch/door.c \
	runtime/boot/torch/meeting.c runtime/boot/torch/meeting.h \
	runtime/boot/torch/seal.c runtime/boot/torch/seal.h \
	runtime/boot/torch/stream.c runtime/boot/torch/stream.h \
	runtime/boot/torch/tcpstore.c runtime/boot/torch/tcpstore.h \
	runtime/boot/torch/torch.c
runtime_boot_libboot_la_CPPFLAGS = $(AM_CPPFLAGS) $(PMIX_CFLAGS)
runtime_boot_libboot_la_LIBADD = $(PMIX_LIBS)
