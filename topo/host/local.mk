noinst_LTLIBRARIES += topo/host/libhost.la
topo_host_libhost_la_SOURCES = \
	topo/host/choice.c topo/host/choice.h \
	topo/host/from_hwloc.c topo/host/from_hwloc.h \
	topo/host/from_hwloc_xml.c \
	topo/host/from_nccl_xml.c \
	topo/host/host.c topo/host/host.h \
	topo/host/nic.c topo/host/nic.h \
	topo/host/pci.c topo/host/pci.h \
	topo/host/read.c topo/host/read.h \
	topo/host/visible.c topo/host/visible.h \
	topo/host/xml.c topo/host/xml.h
topo_host_libhost_la_CPPFLAGS = $(AM_CPPFLAGS) $(HWLOC_CFLAGS) $(XML_CFLAGS)
# libxml2 is not linked; see xml.c.
topo_host_libhost_la_LIBADD = $(HWLOC_LIBS) -ldl
