bin_PROGRAMS += tools/fabinfo
dist_man_MANS += tools/fabinfo.1
tools_fabinfo_SOURCES = tools/info/main.c
tools_fabinfo_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
tools_fabinfo_LDADD = tools/info/libinfo.la

noinst_LTLIBRARIES += tools/info/libinfo.la
tools_info_libinfo_la_SOURCES = \
	tools/info/check/campaign.c tools/info/check/campaign.h \
	tools/info/check/check.c \
	tools/info/check/crowd.c tools/info/check/crowd.h \
	tools/info/check/rails.c tools/info/check/rails.h \
	tools/info/check/report.c tools/info/check/report.h \
	tools/info/check/trial.c tools/info/check/trial.h \
	tools/info/commands.h \
	tools/info/counters.c tools/info/counters.h \
	tools/info/diagnose.c tools/info/diagnose.h \
	tools/info/ethernet.c tools/info/ethernet.h \
	tools/info/host.c \
	tools/info/host_table.c tools/info/host_table.h \
	tools/info/job.c \
	tools/info/job_table.c tools/info/job_table.h \
	tools/info/journals.c tools/info/journals.h \
	tools/info/ports.c tools/info/ports.h \
	tools/info/problems.c tools/info/problems.h \
	tools/info/remote.c tools/info/remote.h \
	tools/info/settings.c tools/info/settings.h \
	tools/info/sysfs.c tools/info/sysfs.h \
	tools/info/waits.c tools/info/waits.h
tools_info_libinfo_la_CPPFLAGS = $(tools_fabinfo_CPPFLAGS)
tools_info_libinfo_la_LIBADD = tools/common/libcommon.la runtime/libruntime.la
