# SPDX-License-Identifier: GPL-2.0-or-later
# A front for CMake, which holds the one definition of the build.
AC_INIT([fairway],
        m4_esyscmd_s([sed -n 's/^project(fairway VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt]))
AC_CONFIG_SRCDIR([cmake/Slurm.cmake])
AC_CONFIG_AUX_DIR([auxdir])
AM_INIT_AUTOMAKE([foreign tar-ustar])

AC_ARG_WITH([slurm],
  [AS_HELP_STRING([--with-slurm=PREFIX], [where Slurm is installed, if its commands are not on
    PATH; --without-slurm builds only the subcommands that read files])])
AC_ARG_WITH([slurm-source],
  [AS_HELP_STRING([--with-slurm-source=DIR], [source tree of the installed Slurm
    @<:@default: the one from scripts/setup@:>@])])
AC_ARG_WITH([slurm-build],
  [AS_HELP_STRING([--with-slurm-build=DIR], [where Slurm's configure was run, if elsewhere])])
AC_ARG_WITH([plugin-dir],
  [AS_HELP_STRING([--with-plugin-dir=DIR], [where the plugin is installed @<:@default: with
    Slurm's own, or LIBDIR/slurm under a private prefix@:>@])])
AC_ARG_ENABLE([tests],
  [AS_HELP_STRING([--disable-tests], [do without Check, RapidCheck and Google Benchmark])])
AC_ARG_VAR([CXX], [C++ compiler command])
AC_ARG_VAR([CXXFLAGS], [C++ compiler flags, used in place of the default optimisation])
AC_ARG_VAR([CPPFLAGS], [preprocessor flags])
AC_ARG_VAR([LDFLAGS], [linker flags])
AC_ARG_VAR([CMAKE_FLAGS], [further options for CMake])

AC_PATH_PROG([CMAKE], [cmake])
AS_IF([test -z "$CMAKE"], [AC_MSG_ERROR([CMake 3.21 or later is needed; on Debian, run scripts/setup])])

AC_SUBST([cmake_dir], [build-autotools])
AC_CONFIG_FILES([Makefile])
AC_CONFIG_COMMANDS_PRE([
  # Sets $below to an installation folder, relative to the prefix where it lies below it.
  below_prefix() {
    eval "below=\"$[]1\""; eval "below=\"$below\""; eval "below=\"$below\""
    below=${below#"$prefix"/}
  }
  set -- -S "$srcdir" -B "$cmake_dir" -G "Unix Makefiles" "-DCMAKE_INSTALL_PREFIX=$prefix" \
    -DCMAKE_UNITY_BUILD=ON "-DFAIRWAY_TESTS=${enable_tests:-yes}" \
    "-DSLURM_SOURCE_DIR=$with_slurm_source" "-DSLURM_BUILD_DIR=$with_slurm_build" \
    "-DFAIRWAY_INSTALL_PLUGIN_DIR=$with_plugin_dir" "-DCMAKE_CXX_FLAGS=$CPPFLAGS $CXXFLAGS"
  for folder in "BINDIR=$bindir" "LIBDIR=$libdir" "DATADIR=$datadir" "MANDIR=$mandir" \
      "DOCDIR=$docdir"; do
    below_prefix "${folder#*=}"
    set -- "$[]@" "-DCMAKE_INSTALL_${folder%%=*}:STRING=$below"
  done
  AS_CASE([$with_slurm],
    [no], [set -- "$[]@" -DFAIRWAY_WITH_SLURM=OFF],
    [yes|""], [],
    [set -- "$[]@" "-DSLURM_PREFIX=$with_slurm"])
  AS_IF([test -n "$CXXFLAGS"], [set -- "$[]@" -DCMAKE_BUILD_TYPE=None])

  # Answers of an earlier run must not outlive the options that led to them.
  rm -f "$cmake_dir/CMakeCache.txt"
  "$CMAKE" "$[]@" $CMAKE_FLAGS || AC_MSG_ERROR([CMake's message above gives the cause and the cure])
])
AC_OUTPUT
