noinst_LTLIBRARIES += base/libbase.la
base_libbase_la_SOURCES = \
	base/absentee.h \
	base/clock.h \
	base/copy.c base/copy.h \
	base/hostlist.c base/hostlist.h \
	base/integer.h \
	base/last_error.c \
	base/list.h \
	base/log.c base/log.h \
	base/processor.h \
	base/process_stat.c base/process_stat.h \
	base/random.c base/random.h \
	base/settings.c base/settings.h \
	base/shell.c base/shell.h \
	base/siphash.c base/siphash.h \
	base/status.c base/status.h \
	base/text.c base/text.h
