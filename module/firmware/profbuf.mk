# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# profbuf for firmware that is built with GNU make. Set CC, AR and CFLAGS, and include this.
#
# PROFBUF_COVERAGE	y to add coverage counters
# PROFBUF_HITS		y for those, with one byte each that says only whether the code ran
# PROFBUF_TABLES_IN_ELF	y for those, with their tables left out of flash
# PROFBUF_RETAIN	y for those, in RAM that survives a warm reset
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
# PROFBUF_LDFLAGS	for the link: a build id, and a place for profbuf's sections in any linker script

profbuf-goal := $(.DEFAULT_GOAL)
profbuf-here := $(dir $(lastword $(MAKEFILE_LIST)))
ifeq ($(wildcard $(profbuf-here)profbuf.ld),)
$(error profbuf: make splits the path of profbuf.mk at a space; \
	include it by a relative path that has none, or through a link)
endif
profbuf-target := firmware
include $(profbuf-here)../modes.mk
profbuf-module := $(profbuf-top)/module

ifneq ($(word 2,$(PROFBUF_PORT))$(word 2,$(PROFBUF_OUT)),)
$(error profbuf: make splits PROFBUF_PORT and PROFBUF_OUT at a space; give relative paths that have none)
endif

# Each port for bare metal lists the prefixes of its target triplets in profbuf-cpus-PORT.
# Where ports share a triplet, all but the last also list predefined macros in profbuf-macros-PORT.
profbuf-machine := $(shell $(CC) $(CFLAGS) -dumpmachine)
profbuf-on-linux := $(findstring -linux,$(profbuf-machine))
ifndef PROFBUF_PORT
include $(wildcard $(profbuf-module)/ports/*/port.mk)
profbuf-predefined := $(shell $(CC) $(filter -m% --target=%,$(subst -target ,--target=,$(or $(PROFBUF_CFLAGS),$(CFLAGS)))) \
	-dM -E - </dev/null | cut -d ' ' -f 2,3 | tr ' ' =)
profbuf-suits = $(and $(filter $(addsuffix %,$(profbuf-cpus-$1)),$(profbuf-machine)), \
	$(if $(profbuf-macros-$1),$(filter $(profbuf-macros-$1),$(profbuf-predefined)),y))
PROFBUF_PORT := $(or $(if $(profbuf-on-linux),hosted), \
	$(firstword $(foreach port,$(sort $(notdir $(wildcard $(profbuf-module)/ports/*))), \
		$(if $(call profbuf-suits,$(port)),$(port)))), \
	$(error profbuf has no port for '$(profbuf-machine)'; set PROFBUF_PORT to your own))
endif
profbuf-port := $(or $(wildcard $(profbuf-module)/ports/$(PROFBUF_PORT)),$(PROFBUF_PORT))
ifeq ($(wildcard $(profbuf-port)/profbuf_port.h),)
$(error PROFBUF_PORT='$(PROFBUF_PORT)' is no port: it has no profbuf_port.h)
endif

PROFBUF_CFLAGS ?= $(CFLAGS)
PROFBUF_OUT ?= profbuf-build

profbuf-counter-kind = $(if $(call profbuf-on,HITS),hits,$(if $(filter hosted,$(PROFBUF_PORT)),atomic,narrow))
profbuf-cpu-flags := $(filter -m% --target=%,$(subst -target ,--target=,$(PROFBUF_CFLAGS)))
profbuf-thumb1 := $(filter 1,$(shell echo __ARM_ARCH_ISA_THUMB | $(CC) $(profbuf-cpu-flags) -E -P -))

profbuf-check-layout = $(foreach name,$(call profbuf-on,$(profbuf-layouts)), \
	$(if $(profbuf-plugin-counts),,$(error profbuf: PROFBUF_$(name) needs the GCC plugin, and no PGO)))
# Clang's driver drops -pg for bare metal, and does not say so.
profbuf-check-calls = $(if $(profbuf-on-linux)$(filter gcc,$(profbuf-compiler)),, \
	$(error profbuf: calls in firmware need GCC, which $(CC) is not; leave out PROFBUF_CALLS))

profbuf-instrument = $(profbuf-check-layout) \
	$(call profbuf-flags,$(profbuf-features)) \
	$(if $(call profbuf-on,CALLS),$(profbuf-check-calls) $(if $(profbuf-thumb1),$(profbuf-flags-thumb1-calls))) \
	$(if $(PROFBUF_PGO_USE),$(profbuf-pgo-use-flags)) \
	$(if $(call profbuf-on,$(profbuf-modes)),-include $(profbuf-module)/instrumented.h)

# The log of the globs that have matched lasts as long as the settings do, so it also covers the
# objects of earlier runs. A glob that is not in it may be meant for another link, or for a
# sub-make, so it is only taken to be mistyped if no file near the makefile matches it either.
PROFBUF_MATCHES ?= $(PROFBUF_OUT)/matches
profbuf-source-folders := $(call profbuf-quote-whole,$(CURDIR)) \
	$(call profbuf-quote-whole,$(abspath $(dir $(firstword $(MAKEFILE_LIST)))))
profbuf-unmatched = $(shell for glob in $(call profbuf-quote,$(PROFBUF_INCLUDE)); do \
	short=$${glob$(profbuf-hash)./}; \
	grep -qsxF -e "$$glob" $(call profbuf-quote-whole,$(PROFBUF_MATCHES)) || \
	find -H $(profbuf-source-folders) $(subst :, ,$(VPATH)) ! -type d '(' -path "$$short" -o -path "*/$$short" ')' \
		2>/dev/null | grep -q . || printf '%s\n' "$$glob"; done)
profbuf-check-globs = $(if $(and $@,$(wildcard $(PROFBUF_MATCHES))),$(foreach glob,$(profbuf-unmatched), \
	$(error profbuf: '$(glob)' in PROFBUF_INCLUDE matches no source file; \
		a glob must match a file's whole name, as in 'uart.c' or 'drivers/*')))

profbuf-lld-folder = $(call profbuf-quote-whole,$(shell dirname "$$($(CC) -print-prog-name=ld.lld)"))
profbuf-link-features = link $(if $(filter hosted,$(PROFBUF_PORT)),,bare-link edit-scripts)

PROFBUF_FLAGS = $(profbuf-check-names)$(profbuf-header-flags) $(if $(profbuf-globs-choose),$(profbuf-instrument))
PROFBUF_CHOICE = $(PROFBUF_OUT)/choice
PROFBUF_LIB = $(PROFBUF_OUT)/libprofbuf.a
PROFBUF_LDFLAGS = $(strip $(profbuf-check-names) $(call profbuf-flags,$(profbuf-link-features)) \
	$(if $(call profbuf-on,$(profbuf-modes)),$(profbuf-check-globs) -Xlinker $(profbuf-module)/firmware/instrumented.ld))

# A plain makefile does not compare command lines, so PROFBUF_CHOICE holds all that they depend on.
profbuf-profiles-checksum = $(if $(wildcard $(profbuf-profile-root)), \
	$(shell find $(profbuf-profile-root) -name '*.gcda' -exec cksum {} + | sort | cksum), \
	$(error profbuf: $(profbuf-profile-root) is missing; \
		set PROFBUF_PGO_USE to the folder that profbuf extract -o wrote))
profbuf-settings = $(call profbuf-quote,$(profbuf-instrument) : $(PROFBUF_INCLUDE) : $(PROFBUF_EXCLUDE) \
	$(if $(PROFBUF_PGO_USE),$(profbuf-profiles-checksum)))

$(PROFBUF_CHOICE): profbuf-always
	@mkdir -p $(@D); echo $(profbuf-settings) | cmp -s - $@ || \
		{ : >$(call profbuf-quote-whole,$(PROFBUF_MATCHES)); echo $(profbuf-settings) >$@; }

profbuf-headers := $(wildcard $(profbuf-module)/core/*.h $(profbuf-module)/ports/*.h \
	$(profbuf-port)/*.h $(profbuf-top)/include/profbuf/*.h)
# A port's file may have the same name as one of the core's.
profbuf-objects := $(patsubst %.c,$(PROFBUF_OUT)/%.o,$(notdir $(wildcard $(profbuf-module)/core/*.c)) \
	$(addprefix port-,$(notdir $(wildcard $(profbuf-port)/*.c))))

define profbuf-compile
@mkdir -p $(@D)
$(CC) $(PROFBUF_CFLAGS) $(profbuf-flags-library) \
	-I$(profbuf-top)/include -I$(profbuf-module)/core -I$(profbuf-port) -c -o $@ $<
endef

$(PROFBUF_OUT)/%.o: $(profbuf-module)/core/%.c $(profbuf-headers)
	$(profbuf-compile)

$(PROFBUF_OUT)/port-%.o: $(profbuf-port)/%.c $(profbuf-headers)
	$(profbuf-compile)

$(PROFBUF_LIB): $(profbuf-objects)
	rm -f $@ && $(AR) qcs $@ $^

.PHONY: profbuf-always
.DEFAULT_GOAL := $(profbuf-goal)
