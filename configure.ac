AC_PREREQ([2.69])
AC_INIT([cudaenv], [0.1.0])
AC_CONFIG_SRCDIR([shims/shim.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG

PKG_CHECK_MODULES([LIGHT], [inih jansson >= 2.10])
PKG_CHECK_MODULES([HEAVY], [libcurl >= 7.61 libarchive >= 3.3 liblzma >= 5.2 libcrypto >= 1.1 yaml-0.1])
AC_LANG_PUSH([C++])
saved_CXXFLAGS=$CXXFLAGS
CXXFLAGS="$CXXFLAGS -std=c++17"
AC_CHECK_HEADER([toml++/toml.h], [], [AC_MSG_ERROR([toml++ 3 is needed, and a compiler for C++17])])
CXXFLAGS=$saved_CXXFLAGS
# Linked in, so that the libstdc++ which cudaenv looks at is always the system's own.
AC_MSG_CHECKING([whether libstdc++ can be linked statically])
saved_LDFLAGS=$LDFLAGS
LDFLAGS="$LDFLAGS -static-libstdc++ -static-libgcc"
AC_LINK_IFELSE([AC_LANG_PROGRAM([], [[delete new int;]])],
               [STATIC_CXX="-static-libstdc++ -static-libgcc"; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
LDFLAGS=$saved_LDFLAGS
AC_LANG_POP([C++])
PKG_CHECK_MODULES([CUNIT], [cunit], [have_cunit=yes], [have_cunit=no])
AM_CONDITIONAL([HAVE_CUNIT], [test "$have_cunit" = yes])
AC_SEARCH_LIBS([dlopen], [dl])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
      [SANITIZERS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZERS])
AS_IF([test "$enable_sanitizers" = yes], [STATIC_CXX=])
AC_SUBST([STATIC_CXX])

# A static shim starts faster, and needs no library wherever its root is mounted.
AC_ARG_ENABLE([static-shim], [AS_HELP_STRING([--disable-static-shim], [link the shim dynamically])])
AS_IF([test "$enable_static_shim" != no && test "$enable_sanitizers" != yes], [
	AC_MSG_CHECKING([whether the shim can be linked statically])
	saved_LIBS=$LIBS
	LIBS="-static $LIGHT_LIBS"
	AC_LINK_IFELSE([AC_LANG_PROGRAM([[char ini_parse_stream(void); char json_loads(void);]],
	                                [[return ini_parse_stream() + json_loads();]])],
	               [SHIM_LDFLAGS=-static; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
	LIBS=$saved_LIBS
])
AC_SUBST([SHIM_LDFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
