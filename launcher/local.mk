noinst_LTLIBRARIES += launcher/liblauncher.la
launcher_liblauncher_la_SOURCES = \
	launcher/aggregators.c launcher/aggregators.h \
	launcher/allocation.c launcher/allocation.h \
	launcher/binding.c launcher/binding.h \
	launcher/branches.c launcher/branches.h \
	launcher/channel.c launcher/channel.h \
	launcher/console.c launcher/console.h \
	launcher/daemon.c launcher/daemon.h \
	launcher/departures.c launcher/departures.h \
	launcher/descendants.c launcher/descendants.h \
	launcher/environment.c launcher/environment.h \
	launcher/front.c launcher/front.h \
	launcher/gate.c launcher/gate.h \
	launcher/hostfile.c launcher/hostfile.h \
	launcher/hosts.c launcher/hosts.h \
	launcher/input.c launcher/input.h \
	launcher/inquiry.c launcher/inquiry.h \
	launcher/job.c launcher/job.h \
	launcher/keeper.c launcher/keeper.h \
	launcher/loop.c launcher/loop.h \
	launcher/machine.c launcher/machine.h \
	launcher/notice.c launcher/notice.h \
	launcher/options.c launcher/options.h \
	launcher/orders.c launcher/orders.h \
	launcher/output.c launcher/output.h \
	launcher/placement.c launcher/placement.h \
	launcher/process.c launcher/process.h \
	launcher/protocol.h \
	launcher/ranks.c launcher/ranks.h \
	launcher/restart.c launcher/restart.h \
	launcher/rollcall.c launcher/rollcall.h \
	launcher/scratch.c launcher/scratch.h \
	launcher/selection.c launcher/selection.h \
	launcher/server.c launcher/server.h \
	launcher/support.c launcher/support.h \
	launcher/topology.c launcher/topology.h \
	launcher/uplink.c launcher/uplink.h \
	launcher/verdict.c launcher/verdict.h
launcher_liblauncher_la_CPPFLAGS = $(AM_CPPFLAGS) $(PMIX_CFLAGS) $(HWLOC_CFLAGS) $(EVENT_CFLAGS)
launcher_liblauncher_la_LIBADD = topo/libtopo.la base/libbase.la $(PMIX_LIBS) $(HWLOC_LIBS) $(EVENT_LIBS)

bin_PROGRAMS += launcher/fabrun
launcher_fabrun_SOURCES = launcher/main.c
launcher_fabrun_CPPFLAGS = $(launcher_liblauncher_la_CPPFLAGS)
launcher_fabrun_LDADD = launcher/liblauncher.la
dist_man_MANS += launcher/fabrun.1
