# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# profbuf for firmware that is built with GNU make. Set CC, AR and CFLAGS, and include this.
#
# PROFBUF_COVERAGE	y to add coverage counters
# PROFBUF_HITS		y for those, with one byte each that says only whether the code ran
# PROFBUF_CONDITIONS	y to add those and condition coverage
# PROFBUF_PATHS		y to add those and prime path coverage
# PROFBUF_PGO_GENERATE	y to record a profile for GCC to optimise by
# PROFBUF_PGO_USE	the absolute path of what "profbuf extract" made of that
# PROFBUF_PLUGINS	the folder that "make plugin" filled
# PROFBUF_CALLS		y to add -pg
# PROFBUF_SCOPES	y to turn on the macros of <profbuf/scope.h>
# PROFBUF_TIMING	y for that, and to time every function
# PROFBUF_INCLUDE, PROFBUF_EXCLUDE	choose source files; see ../glob.mk
# PROFBUF_PORT		a folder in ../ports, or the path of your own; CC decides if unset
# PROFBUF_CFLAGS	what the library is compiled with; $(CFLAGS) if unset
# PROFBUF_OUT		where it is built; profbuf-build if unset
#
# It defines:
#
# PROFBUF_FLAGS		for the recipe that compiles $<, which it depends on
# PROFBUF_CHOICE	a file that changes with the settings; make the objects depend on it
# PROFBUF_LIB		the library, with a rule that builds it
# PROFBUF_LDFLAGS	for the link: a build id, and the way to profbuf.ld

profbuf-goal := $(.DEFAULT_GOAL)
profbuf-module := $(dir $(lastword $(MAKEFILE_LIST)))..
ifeq ($(wildcard $(profbuf-module)/firmware/profbuf.ld),)
$(error profbuf: make splits the path of profbuf.mk at a space; \
	include it by a relative path that has none, or through a link)
endif
include $(profbuf-module)/glob.mk
include $(profbuf-module)/modes.mk
include $(profbuf-module)/pgo.mk
profbuf-module := $(profbuf-top)/module
profbuf-include := $(profbuf-top)/include

ifneq ($(word 2,$(PROFBUF_PORT))$(word 2,$(PROFBUF_OUT)),)
$(error profbuf: make splits PROFBUF_PORT and PROFBUF_OUT at a space; give relative paths that have none)
endif

ifndef PROFBUF_PORT
profbuf-machine := $(shell $(CC) $(CFLAGS) -dumpmachine)
PROFBUF_PORT := $(or $(if $(findstring -linux,$(profbuf-machine)),hosted), \
	$(if $(filter arm% thumb%,$(profbuf-machine)),cortex-m), \
	$(if $(filter riscv%,$(profbuf-machine)),riscv), \
	$(error profbuf has no port for '$(profbuf-machine)'; set PROFBUF_PORT to your own))
endif
profbuf-port := $(or $(wildcard $(profbuf-module)/ports/$(PROFBUF_PORT)),$(PROFBUF_PORT))
ifeq ($(wildcard $(profbuf-port)/profbuf_port.h),)
$(error PROFBUF_PORT='$(PROFBUF_PORT)' is no port: it has no profbuf_port.h)
endif

PROFBUF_CFLAGS ?= $(CFLAGS)
PROFBUF_OUT ?= profbuf-build

profbuf-counter-kind = $(if $(call profbuf-on,HITS),hits,$(if $(filter hosted,$(PROFBUF_PORT)),atomic,narrow))
profbuf-coverage-flags = $(if $(profbuf-is-direct), \
	$(call profbuf-direct-flags,$(profbuf-counter-kind)) -fprofile-info-section=profbuf_objects, \
	$(if $(call profbuf-on,HITS),$(error profbuf: PROFBUF_HITS needs the GCC plugin, and no PGO)) \
	$(if $(profbuf-clang),$(profbuf-clang-flags) -include $(profbuf-module)/clang.h,$(profbuf-gcc-counters)))
# Without -fno-tree-loop-im, a loop's counts stay in registers until it ends.
profbuf-gcc-counters = -fprofile-arcs -ftest-coverage -fprofile-update=prefer-atomic \
	-fno-tree-loop-im -fprofile-abs-path -fprofile-info-section=profbuf_objects \
	$(profbuf-source-flow-flags)
# Or GCC 11 optimises the object's table away.
profbuf-gcc-counters += $(if $(filter 11,$(profbuf-gcc-major)),-fno-toplevel-reorder)
# A tail call would be credited to the caller's caller.
profbuf-calls-flags = -pg -fno-optimize-sibling-calls
# A Thumb-1 prologue saves high registers by way of lr, before the hook can read that.
ifeq ($(PROFBUF_PORT),cortex-m)
profbuf-cpu-flags = $(filter -m% --target=%,$(subst -target ,--target=,$(PROFBUF_CFLAGS)))
ifeq ($(shell echo __ARM_ARCH_ISA_THUMB | $(CC) $(profbuf-cpu-flags) -E -P -),1)
profbuf-calls-flags += -ffixed-r8 -ffixed-r9 -ffixed-r10 -ffixed-r11
endif
endif
# Clang's driver drops -pg for bare metal, and does not say so.
ifneq ($(and $(profbuf-clang),$(call profbuf-on,CALLS),$(filter cortex-m riscv,$(PROFBUF_PORT))),)
$(error profbuf: calls in firmware need GCC, which $(CC) is not; leave out PROFBUF_CALLS)
endif
profbuf-instrument = $(if $(call profbuf-on,COVERAGE HITS CONDITIONS PATHS PGO_GENERATE),$(profbuf-coverage-flags)) \
	$(if $(call profbuf-on,CONDITIONS),$(profbuf-conditions-flags)) \
	$(if $(call profbuf-on,PGO_GENERATE),$(profbuf-pgo-generate-flags)) \
	$(if $(PROFBUF_PGO_USE),$(profbuf-pgo-use-flags)) \
	$(if $(call profbuf-on,PATHS),$(profbuf-paths-flags)) \
	$(if $(call profbuf-on,SCOPES TIMING),-DPROFBUF_SCOPES) \
	$(if $(call profbuf-on,TIMING),-DPROFBUF_TIMING -finstrument-functions) \
	$(if $(filter y,$(PROFBUF_CALLS)),$(profbuf-calls-flags))

PROFBUF_FLAGS = -I$(profbuf-include) $(profbuf-callbacks-flags) \
	$(if $(profbuf-globs-choose),$(profbuf-instrument))
PROFBUF_CHOICE = $(PROFBUF_OUT)/choice
PROFBUF_LIB = $(PROFBUF_OUT)/libprofbuf.a
PROFBUF_LDFLAGS = -L$(profbuf-module)/firmware -Wl,--build-id

profbuf-settings = $(call profbuf-quote,$(profbuf-instrument) : $(PROFBUF_INCLUDE) : $(PROFBUF_EXCLUDE) \
	$(if $(PROFBUF_PGO_USE),$(profbuf-pgo-checksum)))

$(PROFBUF_CHOICE): profbuf-always
	@mkdir -p $(@D); echo $(profbuf-settings) | cmp -s - $@ || echo $(profbuf-settings) >$@

profbuf-headers := $(wildcard $(profbuf-module)/core/*.h $(profbuf-module)/ports/*.h \
	$(profbuf-port)/*.h $(profbuf-include)/profbuf/*.h)
profbuf-objects := $(patsubst %.c,$(PROFBUF_OUT)/%.o, \
	$(notdir $(wildcard $(profbuf-module)/core/*.c $(profbuf-port)/*.c)))

# Calls to the hooks appear too late for link-time optimisation to see them.
define profbuf-compile
@mkdir -p $(@D)
$(CC) $(PROFBUF_CFLAGS) -std=gnu11 -ffreestanding -ffunction-sections -fdata-sections -fno-lto \
	-I$(profbuf-include) -I$(profbuf-module)/core -I$(profbuf-port) -c -o $@ $<
endef

$(PROFBUF_OUT)/%.o: $(profbuf-module)/core/%.c $(profbuf-headers)
	$(profbuf-compile)

$(PROFBUF_OUT)/%.o: $(profbuf-port)/%.c $(profbuf-headers)
	$(profbuf-compile)

$(PROFBUF_LIB): $(profbuf-objects)
	rm -f $@ && $(AR) qcs $@ $^

.PHONY: profbuf-always
.DEFAULT_GOAL := $(profbuf-goal)
