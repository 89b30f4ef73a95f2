noinst_LTLIBRARIES += topo/libtopo.la
topo_libtopo_la_SOURCES = topo/layout.c topo/layout.h
