AC_PREREQ([2.69])
AC_INIT([fabcoll], [0.3.4])
AC_CONFIG_SRCDIR([include/fabcoll.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

m4_ifndef([LT_INIT], [m4_fatal([libtool was not found. On Debian, install libtool.])])
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg.m4 was not found. On Debian, install pkgconf.])])

AS_CASE([$prefix$exec_prefix$libdir], [*[[\ \'\"\&\|\;:,]]*],
    [AC_MSG_ERROR([libtool cannot install in a folder whose name has a space, a quote or any of &|;:,])])

dnl All that is missing is named at once: first the programs, then the libraries.
AC_DEFUN([FAB_LACK], [{ lacking="$lacking, $1"; packages="$packages $2"; }])
AC_DEFUN([FAB_STOP_IF_LACKING], [AS_IF([test -n "$lacking"],
    [AC_MSG_ERROR([not found: ${lacking@%:@, }. On Debian, install$packages.])])])
lacking= packages=

dnl FAB_REQUIRE_PROGRAM(WHAT, VARIABLE, USUAL-NAMES, DEBIAN-PACKAGE)
AC_DEFUN([FAB_REQUIRE_PROGRAM], [found=
for program in ${$2:-$3}; do command -v "$program" >/dev/null && found=yes; done
test -n "$found" || FAB_LACK([$1], [$4])])
FAB_REQUIRE_PROGRAM([a C compiler], [CC], [gcc cc clang], [gcc])
FAB_REQUIRE_PROGRAM([a C++ compiler], [CXX], [g++ c++ clang++], [g++])
FAB_REQUIRE_PROGRAM([make], [MAKE], [make], [make])
FAB_REQUIRE_PROGRAM([pkg-config], [PKG_CONFIG], [pkg-config], [pkgconf])
FAB_STOP_IF_LACKING

AC_CANONICAL_HOST
AC_PROG_CC
AC_PROG_CXX
AC_PROG_AWK
AM_PROG_AR

dnl libtool would record no path for a folder in ld.so.conf, such as /usr/local/lib, and the tools
dnl would not start until root had run ldconfig. The loader needs no cache for these.
multiarch=`$CC -print-multiarch 2>/dev/null`
: ${lt_cv_sys_lib_dlsearch_path_spec="/lib /lib64 /lib/$multiarch /usr/lib /usr/lib64 /usr/lib/$multiarch"}
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG

dnl FAB_REQUIRE(PREFIX, MODULE, DEBIAN-PACKAGE)
AC_DEFUN([FAB_REQUIRE], [PKG_CHECK_MODULES([$1], [$2], [], [FAB_LACK([$2], [$3])])])
FAB_REQUIRE([VERBS], [libibverbs >= 1.14], [libibverbs-dev])
FAB_REQUIRE([HWLOC], [hwloc >= 2.1], [libhwloc-dev])
FAB_REQUIRE([PMIX], [pmix >= 4], [libpmix-dev])
FAB_REQUIRE([EVENT], [libevent_core >= 2.1], [libevent-dev])
FAB_REQUIRE([XML], [libxml-2.0 >= 2.9], [libxml2-dev])
FAB_REQUIRE([JANSSON], [jansson >= 2.11], [libjansson-dev])
FAB_STOP_IF_LACKING

dnl Only the tests need these two.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
PKG_CHECK_MODULES([OMPI], [ompi-c], [have_ompi=yes], [have_ompi=no])
AM_CONDITIONAL([HAVE_OMPI], [test "$have_ompi" = yes])

dnl Other projects' headers are not ours to keep free of warnings.
PMIX_CFLAGS=`echo " $PMIX_CFLAGS" | sed 's, -I/usr/include , ,g; s, -I, -isystem ,g'`
OMPI_CFLAGS=`echo " $OMPI_CFLAGS" | sed 's, -I/usr/include , ,g; s, -I, -isystem ,g'`
XML_CFLAGS=`echo " $XML_CFLAGS" | sed 's, -I/usr/include , ,g; s, -I, -isystem ,g'`

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNINGS="-Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile fabcoll.pc:packaging/fabcoll.pc.in])
AC_OUTPUT
