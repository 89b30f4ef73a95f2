bin_PROGRAMS += tools/fabtopo
dist_man_MANS += tools/fabtopo.1
tools_fabtopo_SOURCES = \
	tools/topo/audit.c tools/topo/audit.h \
	tools/topo/commands.h \
	tools/topo/drawing.c tools/topo/drawing.h \
	tools/topo/fabric.c \
	tools/topo/host.c \
	tools/topo/job.c tools/topo/job.h \
	tools/topo/main.c \
	tools/topo/plan.c \
	tools/topo/predict.c \
	tools/topo/roll.c tools/topo/roll.h \
	tools/topo/study.c tools/topo/study.h \
	tools/topo/wiring.c tools/topo/wiring.h
# Hostfiles must read as they do in fabrun.
tools_fabtopo_SOURCES += launcher/hostfile.c launcher/hosts.c launcher/support.c
tools_fabtopo_CPPFLAGS = $(AM_CPPFLAGS) $(HWLOC_CFLAGS) $(JANSSON_CFLAGS)
tools_fabtopo_LDADD = tools/common/libcommon.la coll/libpredict.la coll/libcoll.la topo/libtopo.la base/libbase.la $(JANSSON_LIBS) -lm
