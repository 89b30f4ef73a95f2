bin_PROGRAMS += tools/fabtopo
tools_fabtopo_SOURCES = \
	tools/topo/command.c tools/topo/command.h \
	tools/topo/commands.h \
	tools/topo/host.c \
	tools/topo/json.c tools/topo/json.h \
	tools/topo/main.c
tools_fabtopo_CPPFLAGS = $(AM_CPPFLAGS) $(HWLOC_CFLAGS) $(JANSSON_CFLAGS)
tools_fabtopo_LDADD = topo/libtopo.la base/libbase.la $(JANSSON_LIBS) -lm
