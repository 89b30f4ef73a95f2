noinst_LTLIBRARIES += tools/common/libcommon.la
tools_common_libcommon_la_SOURCES = \
	tools/common/command.c tools/common/command.h \
	tools/common/json.c tools/common/json.h \
	tools/common/units.c tools/common/units.h
tools_common_libcommon_la_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
tools_common_libcommon_la_LIBADD = $(JANSSON_LIBS) -lm
