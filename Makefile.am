AM_CPPFLAGS = -include config.h -I$(srcdir)/src -DPKGLIBEXECDIR='"$(pkglibexecdir)"' \
	$(LIGHT_CFLAGS) $(HEAVY_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	$(WERROR) $(SANITIZERS)
AM_CXXFLAGS = -std=c++17 -Wall -Wextra -Wshadow $(WERROR) $(SANITIZERS)
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr

noinst_LIBRARIES = libcudaenv.a
libcudaenv_a_SOURCES =
nodist_libcudaenv_a_SOURCES = assets.c
assets =
dist_man_MANS = man/cudaenv.1 man/cudaenv.5
nodist_man_MANS = cudaenv-doctor.7
own_libs = libcudaenv.a $(LIGHT_LIBS)
# Unused parts of libstdc++ are left out, since each start would have to relocate them.
cxx_link = $(CXX) -pthread $(SANITIZERS) $(STATIC_CXX) -Wl,--gc-sections $(CXXFLAGS) $(AM_LDFLAGS) $(LDFLAGS) -o $@

include share/files.am
include src/base/files.am
include src/select/files.am
include src/machine/files.am
include src/nvcc/files.am
include src/project/files.am
include src/activate/files.am
include src/store/files.am
include src/source/files.am
include src/check/files.am
include src/choose/files.am
include src/install/files.am
include src/doctor/files.am
include src/compare/files.am
include src/provide/files.am
include src/build/files.am
include src/commands/files.am

# Built where they are installed, relative to each other, so they also run from the build tree.
bin_PROGRAMS = bin/cudaenv
pkglibexec_PROGRAMS = libexec/cudaenv/cudaenv-libraries.so libexec/cudaenv/cudaenv-probe

bin_cudaenv_SOURCES = src/commands/main.c
bin_cudaenv_LINK = $(cxx_link)
bin_cudaenv_LDADD = $(own_libs)
bin_cudaenv_DEPENDENCIES = libcudaenv.a

# src/base/libraries.h says why these libraries are kept apart.
libexec_cudaenv_cudaenv_libraries_so_SOURCES = src/base/libraries_module.c
libexec_cudaenv_cudaenv_libraries_so_CFLAGS = -std=c11 -Wall -Wextra $(WERROR) -pthread -fPIC -shared
libexec_cudaenv_cudaenv_libraries_so_LDFLAGS = $(AM_LDFLAGS) -Wl,--exclude-libs,ALL
libexec_cudaenv_cudaenv_libraries_so_LDADD = $(HEAVY_LIBS)
libexec_cudaenv_cudaenv_libraries_so_SHORTNAME = module

libexec_cudaenv_cudaenv_probe_SOURCES = src/machine/probe_main.c
libexec_cudaenv_cudaenv_probe_LDADD = libcudaenv.a

include shims/files.am
include shims/redirect/files.am

assets.c: $(assets) build-aux/embed Makefile
	$(AM_V_GEN)$(SHELL) $(srcdir)/build-aux/embed $(srcdir) $(assets) >$@.tmp && mv $@.tmp $@

cudaenv-doctor.7: docs/doctor.md build-aux/doctor-man
	$(AM_V_GEN)$(SHELL) $(srcdir)/build-aux/doctor-man $(srcdir)/docs/doctor.md >$@.tmp && mv $@.tmp $@

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
fishcompletiondir = $(datadir)/fish/vendor_completions.d
bashcompletion_DATA = share/completions/cudaenv.bash
zshcompletion_DATA = share/completions/_cudaenv
fishcompletion_DATA = share/completions/cudaenv.fish

CLEANFILES = assets.c cudaenv-doctor.7 $(unmet_SCRIPTS) $(linker_SCRIPTS)
EXTRA_DIST = $(assets) shims/legacy-ld.sh shims/unmet-nvcc.sh build-aux/embed build-aux/doctor-man build-aux/needs.tsv \
	build-aux/api_names.py build-aux/unpack-packages build-aux/update-tables bootstrap README.md CONTRIBUTING.md

include tests/files.am
include packaging/files.am
