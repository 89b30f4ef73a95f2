noinst_LTLIBRARIES += tools/agg/libagg.la
tools_agg_libagg_la_SOURCES = \
	tools/agg/aggregator.h \
	tools/agg/capacity.c tools/agg/capacity.h \
	tools/agg/fold.c tools/agg/fold.h \
	tools/agg/party.c tools/agg/party.h \
	tools/agg/pieces.c \
	tools/agg/pool.c tools/agg/pool.h \
	tools/agg/quota.c tools/agg/quota.h \
	tools/agg/server.c tools/agg/server.h \
	tools/agg/status.c tools/agg/status.h \
	tools/agg/stream.c tools/agg/stream.h
tools_agg_libagg_la_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)

bin_PROGRAMS += tools/fabagg
dist_man_MANS += tools/fabagg.1
tools_fabagg_SOURCES = tools/agg/main.c
tools_fabagg_CPPFLAGS = $(tools_agg_libagg_la_CPPFLAGS)
# It needs the runtime's insides, which the shared library hides.
tools_fabagg_LDADD = tools/agg/libagg.la tools/common/libcommon.la runtime/libruntime.la
