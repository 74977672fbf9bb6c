# SPDX-License-Identifier: GPL-2.0
#
# Instruments what CONFIG_PROFBUF_INCLUDE chooses. A kernel tree that profbuf has
# been added to reads this at the end of scripts/Makefile.lib.

ifneq ($(if $(KBUILD_EXTMOD),,$(CONFIG_PROFBUF_INCLUDE)),)
include $(dir $(lastword $(MAKEFILE_LIST)))profbuf.mk

# The vDSO, real-mode, boot and host code are in none of these lists.
profbuf-built-in = $(filter $(basename $@).o,$(real-obj-y) $(lib-y))
profbuf-reachable = $(or $(part-of-module),$(and $(filter y,$(CONFIG_PROFBUF)),$(profbuf-built-in)))

# A wrong path is an error only once a kernel object is built, so menuconfig can mend it.
profbuf-paths-in = $(abspath $(foreach glob,$($1),$(or $(wildcard $(srctree)/$(glob)), \
	$(error profbuf: '$(glob)' in $1 matches nothing; give paths from the top of the kernel's source))))
profbuf-is-in = $(filter $(foreach path,$(call profbuf-paths-in,$1),$(path) $(path)/%), \
	$(abspath $(srctree)/$(basename $@).c))

# An object that "profbuf build" has chosen has its flags already.
profbuf-configured = $(and $(filter %/Makefile.build,$(MAKEFILE_LIST)),$(profbuf-reachable), \
	$(profbuf-allowed),$(call profbuf-is-in,CONFIG_PROFBUF_INCLUDE), \
	$(if $(or $(call profbuf-is-in,CONFIG_PROFBUF_EXCLUDE),$(profbuf-chosen)),,y))

# Built-in code runs before its timers can be started.
profbuf-refuse-timers = $(if $(and $(profbuf-has-scopes),$(profbuf-built-in)), \
	$(error profbuf: $(basename $@).c is built in, and timers are for modules only; \
		build vmlinux without --timing and --scopes))

# The linker script of vmlinux has a place for this section, unlike the one that modules use.
profbuf-section := .rodata.profbuf_objects
profbuf-configured-cflags = $(profbuf-refuse-timers) $(call profbuf-cflags,$(profbuf-counter-features)) \
	-fprofile-info-section=$(profbuf-section) -DPROFBUF_SECTION='"$(profbuf-section)"'

%.o: private c_flags += $(if $(profbuf-configured),$(profbuf-configured-cflags))

# With IBT, objtool sees the objects only after they are linked together.
%.o: private objtool-args += $(if $(or $(delay-objtool),$(profbuf-configured)),--no-unreachable)
endif
