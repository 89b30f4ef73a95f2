noinst_LTLIBRARIES += topo/libtopo.la
topo_libtopo_la_SOURCES = \
	topo/aggregation.c topo/aggregation.h \
	topo/fabric/fabric.c topo/fabric/fabric.h \
	topo/fabric/hosts.c \
	topo/fabric/ibnetdiscover.c \
	topo/fabric/parts.c topo/fabric/parts.h \
	topo/fabric/rails.c \
	topo/fabric/read.c \
	topo/fabric/seat.c topo/fabric/seat.h \
	topo/fabric/slurm.c \
	topo/fabric/subnet.c topo/fabric/subnet.h \
	topo/fabric/tiers.c \
	topo/fabric/tour.c topo/fabric/tour.h \
	topo/files.c topo/files.h \
	topo/layout.c topo/layout.h
topo_libtopo_la_LIBADD = topo/host/libhost.la
