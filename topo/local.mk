noinst_LTLIBRARIES += topo/libtopo.la
topo_libtopo_la_SOURCES = \
	topo/files.c topo/files.h \
	topo/layout.c topo/layout.h
