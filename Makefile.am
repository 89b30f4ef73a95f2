# One Makefile for the whole tree. Each folder adds its own targets in a local.mk.
ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) -I$(top_srcdir)/include
AM_CFLAGS = -std=c11 -pthread -fno-semantic-interposition $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes
AM_CXXFLAGS = -std=c++17 -pthread $(WARNINGS)

include_HEADERS = include/fabcoll.h include/fabcoll.hpp

bin_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES =
noinst_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
dist_man_MANS =
TESTS =
CLEANFILES =
AM_DISTCHECK_CONFIGURE_FLAGS = --enable-werror
EXTRA_DIST = LICENSE dev docs
EXTRA_DIST += .clang-format .clang-tidy bindings/mpi/.clang-tidy tests/fake/.clang-format tests/mpi/.clang-tidy

include base/local.mk
include topo/local.mk
include topo/host/local.mk
include coll/reduce/local.mk
include coll/local.mk
include runtime/boot/local.mk
include runtime/link/verbs/local.mk
include runtime/local.mk
include launcher/local.mk
include tools/local.mk
include tools/common/local.mk
include tools/info/local.mk
include tools/agg/local.mk
include tools/topo/local.mk
include bindings/mpi/local.mk
include examples/local.mk
include packaging/local.mk
include tests/local.mk
# Tests start in this order, and a long one must not be left to run alone at the end.
include tests/torch/local.mk
include tests/aggregators/local.mk
include tests/bench/local.mk
include tests/boot/local.mk
include tests/collectives/local.mk
include tests/fake/local.mk
include tests/harden/local.mk
include tests/fuzz/local.mk
include tests/info/local.mk
include tests/chaos/local.mk
include tests/labs/local.mk
include tests/launcher/local.mk
include tests/links/local.mk
include tests/mpi/local.mk
include tests/release/local.mk
include tests/reduce/local.mk
include tests/tools/local.mk
include tests/topo/local.mk
include tests/unit/local.mk
