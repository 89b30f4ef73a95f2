noinst_LTLIBRARIES += runtime/link/verbs/libverbs.la
runtime_link_verbs_libverbs_la_SOURCES = \
	runtime/link/verbs/budget.c runtime/link/verbs/budget.h \
	runtime/link/verbs/inspect.c \
	runtime/link/verbs/path.c \
	runtime/link/verbs/pieces.c \
	runtime/link/verbs/poll.c \
	runtime/link/verbs/pool.c runtime/link/verbs/pool.h \
	runtime/link/verbs/port.c runtime/link/verbs/port.h \
	runtime/link/verbs/query.c runtime/link/verbs/query.h \
	runtime/link/verbs/queue_pair.c runtime/link/verbs/queue_pair.h \
	runtime/link/verbs/rail.c runtime/link/verbs/rail.h \
	runtime/link/verbs/registration.c runtime/link/verbs/registration.h \
	runtime/link/verbs/route.c \
	runtime/link/verbs/send.c \
	runtime/link/verbs/state.h \
	runtime/link/verbs/tend.c \
	runtime/link/verbs/verbs.c runtime/link/verbs/verbs.h
runtime_link_verbs_libverbs_la_CPPFLAGS = $(AM_CPPFLAGS) $(VERBS_CFLAGS)
runtime_link_verbs_libverbs_la_LIBADD = $(VERBS_LIBS)
