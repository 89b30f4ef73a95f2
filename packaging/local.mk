# How other projects' builds find the installed library.
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = fabcoll.pc

cmakedir = $(libdir)/cmake/fabcoll
cmake_DATA = packaging/fabcoll-config.cmake packaging/fabcoll-config-version.cmake
cmake_templates = packaging/fabcoll-config.cmake.in packaging/fabcoll-config-version.cmake.in
EXTRA_DIST += $(cmake_templates)
CLEANFILES += $(cmake_DATA)

# Not by configure, which leaves ${prefix} in the folders' names.
$(cmake_DATA): $(cmake_templates) Makefile
	$(AM_V_GEN)$(MKDIR_P) packaging && sed -e 's|@libdir[@]|$(libdir)|' -e 's|@version[@]|$(VERSION)|' \
	    -e 's|@includedir[@]|$(includedir)|' $(srcdir)/$@.in >$@
