AC_PREREQ([2.69])
AC_INIT([fabcoll], [0.1.0])
AC_CONFIG_SRCDIR([include/fabcoll.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AC_PROG_CC
AC_PROG_CXX
AC_PROG_AWK
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG

dnl FAB_REQUIRE(PREFIX, MODULE, DEBIAN-PACKAGE)
AC_DEFUN([FAB_REQUIRE], [PKG_CHECK_MODULES([$1], [$2], [],
    [AC_MSG_ERROR([$2 was not found. On Debian, install $3.])])])
FAB_REQUIRE([VERBS], [libibverbs >= 1.14], [libibverbs-dev])
FAB_REQUIRE([HWLOC], [hwloc >= 2.1], [libhwloc-dev])
FAB_REQUIRE([PMIX], [pmix >= 4], [libpmix-dev])
FAB_REQUIRE([EVENT], [libevent_core >= 2.1], [libevent-dev])
FAB_REQUIRE([XML], [libxml-2.0 >= 2.9], [libxml2-dev])
FAB_REQUIRE([JANSSON], [jansson >= 2.11], [libjansson-dev])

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

AC_CONFIG_FILES([Makefile fabcoll.pc])
AC_OUTPUT
