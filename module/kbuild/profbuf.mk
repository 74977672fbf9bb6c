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
# The flags are added for each target, after every makefile has had its say, so no
# assignment in the module's own files can drop them or be dropped.

ifndef profbuf-dir
profbuf-dir := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))

PROFBUF_SYMVERS ?= $(profbuf-dir)/profbuf.symvers

include $(profbuf-dir)/../glob.mk
include $(profbuf-dir)/../modes.mk
include $(profbuf-dir)/../pgo.mk

# Files that Kbuild generates for the final link are not part of any module yet.
profbuf-eligible = $(and $(strip $(profbuf-modes)),$(profbuf-countable))
profbuf-countable = $(and $(part-of-module), \
	$(filter %/Makefile.build,$(MAKEFILE_LIST)),$(profbuf-allowed))
profbuf-allowed = $(filter-out n,$(firstword $(GCOV_PROFILE_$(target-stem).o) $(GCOV_PROFILE) y))

profbuf-chosen = $(and $(profbuf-eligible),$(profbuf-globs-choose))

# A mode is a block below. It adds its name to profbuf-modes when it is on, and has its
# flags in profbuf-cflags-NAME. Any mode brings the anchor.
profbuf-modes =
profbuf-cflags = -include $(profbuf-dir)/anchor.h \
	$(foreach mode,$(profbuf-modes),$(profbuf-cflags-$(mode)))

# User-mode Linux has CONFIG_X86_64 alone. On one CPU, atomic counters contend with nothing.
# Built-in code runs before there is any per-CPU memory to give it.
profbuf-x86-64 = $(and $(CONFIG_X86),$(CONFIG_X86_64))
profbuf-may-be-per-cpu = $(and $(CONFIG_SMP),$(part-of-module),$(filter-out n,$(or $(PROFBUF_PER_CPU),y)))
profbuf-direct = -fprofile-info-section=.profbuf_objects \
	$(if $(and $(profbuf-may-be-per-cpu),$(profbuf-x86-64)$(CONFIG_ARM64)), \
	$(call profbuf-direct-flags,per-cpu) -DPROFBUF_PER_CPU,$(call profbuf-direct-flags,atomic))

# anchor.h says why GCC 11 gets no section.
profbuf-gcc-counters = -fprofile-arcs -fprofile-update=atomic -ftest-coverage -fprofile-abs-path \
	$(if $(filter 11,$(profbuf-gcc-major)),,-fprofile-info-section=.profbuf_objects) \
	$(profbuf-source-flow-flags)

# Like the kernel's own gcov, turn off two warnings that counters set off falsely.
profbuf-modes += $(if $(call profbuf-on,COVERAGE CONDITIONS PATHS),coverage)
profbuf-cflags-coverage = $(if $(profbuf-is-direct),$(profbuf-direct), \
	$(if $(profbuf-clang),$(profbuf-clang-flags),$(profbuf-gcc-counters))) \
	-Wno-frame-larger-than $(if $(profbuf-clang),,-Wno-maybe-uninitialized)
# Otherwise an atomic counter is a call into libgcc, which the kernel does not link.
profbuf-cflags-coverage += $(if $(CONFIG_ARM64),-mno-outline-atomics)

profbuf-modes += $(if $(call profbuf-on,CONDITIONS),conditions)
profbuf-cflags-conditions = $(profbuf-conditions-flags)

profbuf-modes += $(if $(call profbuf-on,PATHS),paths)
profbuf-cflags-paths = $(profbuf-paths-flags)

profbuf-modes += $(if $(call profbuf-on,SCOPES TIMING),scopes)
profbuf-cflags-scopes = -DPROFBUF_SCOPES $(if $(profbuf-clang),-fno-lto) \
	$(if $(filter-out scopes timing,$(profbuf-modes)),,-DPROFBUF_NO_COUNTERS)

# Only some architectures' "inline" keeps the hooks out of the kernel's headers.
profbuf-modes += $(if $(call profbuf-on,TIMING),timing)
profbuf-cflags-timing = -DPROFBUF_TIMING $(if $(profbuf-clang),-finstrument-functions-after-inlining, \
	-finstrument-functions -finstrument-functions-exclude-file-list=$(profbuf-kernel-headers))
profbuf-kernel-headers = $(srctree)/include/,$(srctree)/arch/$(SRCARCH)/include/

# A file that is left out can still include <profbuf/scope.h>.
profbuf-header-flags = -I$(abspath $(profbuf-dir)/../../include) $(profbuf-callbacks-flags)
%.o: private c_flags += $(if $(and $(strip $(profbuf-modes)),$(part-of-module)),$(profbuf-header-flags))

profbuf-modes += $(if $(call profbuf-on,PGO_GENERATE),pgo-generate)
profbuf-cflags-pgo-generate = $(profbuf-cflags-coverage) $(profbuf-pgo-generate-flags) \
	$(if $(and $(call profbuf-on,PER_CPU),$(profbuf-may-be-per-cpu),$(profbuf-x86-64),$(profbuf-plugin)), \
	-fplugin-arg-profbuf-percpu -DPROFBUF_PER_CPU)

# This is no mode: the result has no anchor, and needs no profbuf.ko.
profbuf-optimised = $(and $(PROFBUF_PGO_USE),$(profbuf-countable),$(profbuf-globs-choose))
%.o: private c_flags += $(if $(profbuf-optimised),$(profbuf-pgo-use-flags) \
	$(call profbuf-pgo-check,$(if $(filter /%,$@),$(KBUILD_EXTMOD),$(profbuf-pwd))))

# An object has one set of counters, and a reset through debugfs would zero them behind
# profbuf's back. So the kernel's gcov is never told of it, and the user is, once a folder.
profbuf-warn-of-gcov = $(if $(and $(CONFIG_GCOV_KERNEL),$(filter -fprofile-arcs,$(_c_flags))), \
	$(profbuf-gcov-warning)$(eval profbuf-gcov-warning :=))
profbuf-gcov-warning = $(warning profbuf: $(obj) also asks for the kernel's gcov; what profbuf \
	covers there will not be in debugfs, so exclude the files that gcov should keep)

%.o: private c_flags += $(if $(profbuf-chosen),$(profbuf-warn-of-gcov)$(profbuf-cflags))

# Counters after a call that never returns are unreachable, and harmless.
# Here and below, the second line is for Kbuild's names before Linux 6.1.
%.o: private objtool-args += $(if $(profbuf-eligible),--no-unreachable)
%.o: private objtool_args += $(if $(profbuf-eligible),--no-unreachable)

# A kernel that has profbuf in its tree lists the symbol itself.
profbuf-symbols = $(if $(KBUILD_EXTMOD),$(if $(CONFIG_PROFBUF),,-i $(PROFBUF_SYMVERS)))
%.symvers: private modpost-args += $(profbuf-symbols)
%.symvers: private MODPOST += $(if $(input-symdump),$(profbuf-symbols))
endif
