# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# Instruments the objects of a Kbuild build. "profbuf build" has make read this
# through MAKEFILES. A Kbuild file can also include it, at any point:
#
#	PROFBUF_COVERAGE := y
#	include /path/to/profbuf.mk
#
# PROFBUF_COVERAGE	y to add coverage counters
# PROFBUF_INCLUDE, PROFBUF_EXCLUDE	choose source files; see ../glob.mk
# PROFBUF_SYMVERS	profbuf.ko's Module.symvers, where the kernel does not use genksyms
#
# The flags are added for each target, after every makefile has had its say, so no
# assignment in the module's own files can drop them or be dropped.

ifndef profbuf-dir
profbuf-dir := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))

PROFBUF_SYMVERS ?= $(profbuf-dir)/profbuf.symvers

include $(profbuf-dir)/../glob.mk

# Files that Kbuild generates for the final link are not part of any module yet.
profbuf-eligible = $(and $(filter y,$(PROFBUF_COVERAGE)),$(part-of-module), \
	$(filter %/Makefile.build,$(MAKEFILE_LIST)), \
	$(filter-out n,$(firstword $(GCOV_PROFILE_$(target-stem).o) $(GCOV_PROFILE) y)))

profbuf-chosen = $(and $(profbuf-eligible),$(profbuf-globs-choose))

# Like the kernel's own gcov, turn off two warnings that counters set off falsely.
profbuf-cflags = -fprofile-arcs -ftest-coverage -fprofile-update=atomic -fprofile-abs-path \
	-fprofile-info-section=.profbuf_objects -include $(profbuf-dir)/anchor.h \
	-Wno-maybe-uninitialized -Wno-frame-larger-than

%.o: private c_flags += $(if $(profbuf-chosen),$(profbuf-cflags))

# Counters after a call that never returns are unreachable, and harmless.
%.o: private objtool-args += $(if $(profbuf-eligible),--no-unreachable)

%.symvers: private modpost-args += $(if $(KBUILD_EXTMOD),-i $(PROFBUF_SYMVERS))
endif
