# The library and its header go in private folders, so that they never shadow the system's MPI.
pkglib_LTLIBRARIES = bindings/mpi/libmpi_abi.la
pkginclude_HEADERS = \
	bindings/mpi/include/mpi.h \
	bindings/mpi/include/mpi_functions.h \
	bindings/mpi/include/mpi_unsupported.h
MPI_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/bindings/mpi/include

bindings_mpi_libmpi_abi_la_SOURCES = \
	bindings/mpi/base/attribute.c bindings/mpi/base/attribute.h \
	bindings/mpi/base/error.c bindings/mpi/base/error.h \
	bindings/mpi/base/info.c bindings/mpi/base/info.h \
	bindings/mpi/base/layer.c bindings/mpi/base/layer.h \
	bindings/mpi/base/object.c bindings/mpi/base/object.h \
	bindings/mpi/call/buffered.c \
	bindings/mpi/call/completion.c \
	bindings/mpi/call/control.c \
	bindings/mpi/call/message.c bindings/mpi/call/message.h \
	bindings/mpi/call/probe.c \
	bindings/mpi/call/request.c bindings/mpi/call/request.h \
	bindings/mpi/call/stage.c bindings/mpi/call/stage.h \
	bindings/mpi/call/status.c bindings/mpi/call/status.h \
	bindings/mpi/call/stray.c bindings/mpi/call/stray.h \
	bindings/mpi/collective/alltoallv.c \
	bindings/mpi/collective/collective.h \
	bindings/mpi/collective/forms.c \
	bindings/mpi/collective/movement.h \
	bindings/mpi/collective/neighbors.c \
	bindings/mpi/collective/op.c bindings/mpi/collective/op.h \
	bindings/mpi/collective/reduce.c bindings/mpi/collective/reduce.h \
	bindings/mpi/collective/wide.c bindings/mpi/collective/wide.h \
	bindings/mpi/comm/cartesian.c \
	bindings/mpi/comm/comm.c bindings/mpi/comm/comm.h \
	bindings/mpi/comm/create.c bindings/mpi/comm/create.h \
	bindings/mpi/comm/graph.c \
	bindings/mpi/comm/group.c bindings/mpi/comm/group.h \
	bindings/mpi/comm/handler.c bindings/mpi/comm/handler.h \
	bindings/mpi/comm/intercomm.c \
	bindings/mpi/comm/topology.c bindings/mpi/comm/topology.h \
	bindings/mpi/memory.c \
	bindings/mpi/tools.c \
	bindings/mpi/type/arrays.c \
	bindings/mpi/type/constructors.c \
	bindings/mpi/type/kernels.c bindings/mpi/type/kernels.h \
	bindings/mpi/type/pack.c bindings/mpi/type/pack.h \
	bindings/mpi/type/predefined.c \
	bindings/mpi/type/queries.c \
	bindings/mpi/type/recipe.c bindings/mpi/type/recipe.h \
	bindings/mpi/type/type.c bindings/mpi/type/type.h \
	bindings/mpi/unsupported.c \
	bindings/mpi/world.c
bindings_mpi_libmpi_abi_la_CPPFLAGS = $(MPI_CPPFLAGS)
bindings_mpi_libmpi_abi_la_LIBADD = runtime/libfabcoll.la
bindings_mpi_libmpi_abi_la_LDFLAGS = -version-info 1:0:0 -Wl,--version-script=$(srcdir)/bindings/mpi/mpi.map
EXTRA_bindings_mpi_libmpi_abi_la_DEPENDENCIES = bindings/mpi/mpi.map

# The wrappers in the build tree use the build tree. Installing writes them anew.
MPI_WRAPPERS = tools/fabcc tools/fabcxx
noinst_SCRIPTS = $(MPI_WRAPPERS)
MOSTLYCLEANFILES = $(MPI_WRAPPERS)
dist_man_MANS += tools/fabcc.1 tools/fabcxx.1
EXTRA_DIST += bindings/mpi/mpi.map tools/fabcc.in

# write_wrapper NAME INCLUDE-FOLDER LIBRARY-FOLDER FILE
write_wrapper = write_wrapper() { \
	sed -e "s|@name@|$$1|" -e "s|@include@|$$2|" -e "s|@lib@|$$3|" -e 's|@version[@]|$(VERSION)|' \
	    $(srcdir)/tools/fabcc.in >"$$4.tmp" && chmod 755 "$$4.tmp" && mv "$$4.tmp" "$$4"; \
	}; write_wrapper

$(MPI_WRAPPERS): tools/fabcc.in Makefile
	$(AM_V_GEN)$(MKDIR_P) tools && $(write_wrapper) $(@F) '$(abs_top_srcdir)/bindings/mpi/include' \
	    '$(abs_top_builddir)/bindings/mpi/.libs' $@

install-exec-hook:
	$(MKDIR_P) '$(DESTDIR)$(bindir)'
	for name in fabcc fabcxx; do \
	    $(write_wrapper) $$name '$(pkgincludedir)' '$(pkglibdir)' '$(DESTDIR)$(bindir)'/$$name || exit; \
	done

uninstall-hook:
	rm -f '$(DESTDIR)$(bindir)/fabcc' '$(DESTDIR)$(bindir)/fabcxx'
