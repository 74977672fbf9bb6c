# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# Instruments the objects of a Kbuild build. "profbuf build" has make read this
# through MAKEFILES. A Kbuild file can also include it, at any point:
#
#	PROFBUF_COVERAGE := y
#	include /path/to/profbuf.mk
#
# PROFBUF_COVERAGE	y to add coverage counters
# PROFBUF_CONDITIONS	y to add those and condition coverage
# PROFBUF_PATHS		y to add those and prime path coverage
# PROFBUF_SCOPES	y to turn on the macros of <profbuf/scope.h>
# PROFBUF_TIMING	y for that, and to time every function
# PROFBUF_PGO_GENERATE	y to record a profile for GCC to optimise by
# PROFBUF_PGO_USE	the absolute path of what "profbuf extract" made of that
# PROFBUF_PER_CPU	n for one set of atomic counters; y for per-CPU ones in a profile too
# PROFBUF_PLUGINS	the folder that "make plugin" filled
# PROFBUF_INCLUDE, PROFBUF_EXCLUDE	choose source files; see ../glob.mk
# PROFBUF_SYMVERS	another list of profbuf.ko's symbols than the one beside this file
#
# The flags are target-specific additions to c_flags, so they neither override an
# assignment in the module's own makefiles nor are overridden by one.

ifndef profbuf-dir
profbuf-dir := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))

PROFBUF_SYMVERS ?= $(profbuf-dir)/profbuf.symvers

profbuf-target := kernel
include $(profbuf-dir)/../modes.mk

profbuf-check-settings = $(profbuf-check-names)$(foreach name,$(call profbuf-on,$(profbuf-layouts)), \
	$(error profbuf: PROFBUF_$(name) is only for firmware; for Linux, PROFBUF_COVERAGE is enough))
profbuf-enabled = $(call profbuf-on,COVERAGE CONDITIONS PATHS SCOPES TIMING PGO_GENERATE)
profbuf-allowed = $(filter-out n,$(firstword $(GCOV_PROFILE_$(target-stem).o) $(GCOV_PROFILE) y))
# Files that Kbuild generates for the final link are compiled outside Makefile.build.
profbuf-in-module = $(and $(part-of-module),$(filter %/Makefile.build,$(MAKEFILE_LIST)),$(profbuf-allowed))
profbuf-eligible = $(and $(profbuf-enabled),$(profbuf-in-module))
profbuf-chosen = $(and $(profbuf-eligible),$(profbuf-globs-choose))

# User-mode Linux has CONFIG_X86_64 alone. On one CPU, atomic counters contend with nothing.
# Built-in code runs before there is any per-CPU memory to give it.
profbuf-x86-64 = $(and $(CONFIG_X86),$(CONFIG_X86_64))
profbuf-may-be-per-cpu = $(and $(CONFIG_SMP),$(part-of-module),$(filter-out $(profbuf-no),$(or $(PROFBUF_PER_CPU),y)))
profbuf-counter-kind = $(if $(and $(profbuf-may-be-per-cpu),$(profbuf-x86-64)$(CONFIG_ARM64)),per-cpu,atomic)
profbuf-trains-per-cpu = $(and $(call profbuf-on,PER_CPU),$(profbuf-may-be-per-cpu),$(profbuf-x86-64))

# $(call profbuf-cflags,FEATURE...): with any of them, the object needs the anchor too.
profbuf-cflags = $(profbuf-warn-of-gcov) -include $(profbuf-dir)/anchor.h $(call profbuf-flags,$1)

%.o: private c_flags += $(if $(part-of-module),$(profbuf-check-settings))
%.o: private c_flags += $(if $(and $(profbuf-enabled),$(part-of-module)),$(profbuf-header-flags))
%.o: private c_flags += $(if $(profbuf-chosen),$(call profbuf-cflags,$(profbuf-features)))

# An object that is only optimised by a profile has no anchor, and needs no profbuf.ko.
profbuf-optimised = $(and $(PROFBUF_PGO_USE),$(profbuf-in-module),$(profbuf-globs-choose))
%.o: private c_flags += $(if $(profbuf-optimised),$(profbuf-pgo-use-flags) $(profbuf-check-profile))

profbuf-build-dir = $(if $(profbuf-is-relative),$(profbuf-pwd),$(KBUILD_EXTMOD))
profbuf-check-profile = $(if $(wildcard $(profbuf-profile-root)$(profbuf-build-dir)),, \
	$(error profbuf: $(PROFBUF_PGO_USE) has no profile of anything built in $(profbuf-build-dir); \
		build where the trained build was made))

# An object has one set of counters, and a reset through debugfs would zero them without
# profbuf's knowledge. So the object is hidden from the kernel's gcov. Warn once for each folder.
profbuf-warn-of-gcov = $(if $(and $(CONFIG_GCOV_KERNEL),$(filter -fprofile-arcs,$(_c_flags))), \
	$(profbuf-gcov-warning)$(eval profbuf-gcov-warning :=))
profbuf-gcov-warning = $(warning profbuf: $(obj) also asks for the kernel's gcov; what profbuf \
	covers there will not be in debugfs, so exclude the files that gcov should keep)

# objtool would warn of the counters after a call that never returns.
# Here and below, the second line is for Kbuild's names before Linux 6.1.
%.o: private objtool-args += $(if $(profbuf-eligible),--no-unreachable)
%.o: private objtool_args += $(if $(profbuf-eligible),--no-unreachable)

# modpost needs profbuf.ko's symbols, unless profbuf is in the kernel's tree.
profbuf-symbols = $(if $(KBUILD_EXTMOD),$(if $(CONFIG_PROFBUF),,-i $(PROFBUF_SYMVERS)))
%.symvers: private modpost-args += $(profbuf-symbols)
%.symvers: private MODPOST += $(if $(input-symdump),$(profbuf-symbols))
endif
