# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# Turns the user's PROFBUF_* variables into features, and those into the flags of flags.mk.
# The fragments for Kbuild and for firmware include this. Each sets profbuf-target and
# profbuf-counter-kind. The variables expand in the recipe that compiles $< to $@.

# $(call profbuf-folder,PATH) is absolute, unless that has a space, at which make would split it.
profbuf-folder = $(if $(word 2,$(abspath $1)),$1,$(abspath $1))
profbuf-top := $(call profbuf-folder,$(dir $(lastword $(MAKEFILE_LIST)))..)
include $(addprefix $(profbuf-top)/module/,flags.mk glob.mk)

PROFBUF_PLUGINS ?= $(profbuf-top)/build/plugins

# These three say how the plugin lays out a firmware's counters, and so they ask for counters too.
profbuf-layouts := HITS TABLES_IN_ELF RETAIN
profbuf-counter-modes := COVERAGE $(profbuf-layouts) CONDITIONS PATHS PGO_GENERATE
profbuf-modes := $(profbuf-counter-modes) CALLS SCOPES TIMING
profbuf-switches := $(profbuf-modes) PER_CPU
profbuf-yes := y Y yes Yes YES 1 on On ON true True TRUE
profbuf-no := n N no No NO 0 off Off OFF false False FALSE

# $(call profbuf-on,NAME...) lists the names whose PROFBUF_NAME says yes.
profbuf-on = $(strip $(foreach name,$1, \
	$(if $(word 2,$(PROFBUF_$(name)))$(filter-out $(profbuf-yes) $(profbuf-no),$(PROFBUF_$(name))), \
		$(error profbuf: PROFBUF_$(name) is '$(PROFBUF_$(name))'; set it to y or n)) \
	$(if $(filter $(profbuf-yes),$(PROFBUF_$(name))),$(name))))

# A project may have PROFBUF_ variables of its own, such as PROFBUF_DIR. So an unknown one counts
# as mistyped only if it says yes, and either starts as a setting does or is all that the build sets.
profbuf-unknown = $(filter-out $(addprefix PROFBUF_,$(profbuf-switches)),$(filter PROFBUF_%,$(.VARIABLES)))
profbuf-suspects = $(filter $(patsubst %,PROFBUF_%%,COV HIT COND PATH CALL SCOP TIM PGO PER TAB RET),$(profbuf-unknown)) \
	$(if $(filter $(profbuf-modes),$(call profbuf-on,$(profbuf-switches))),, \
		$(foreach variable,$(profbuf-unknown),$(if $(findstring environment,$(origin $(variable))),,$(variable))))
profbuf-check-names = $(strip $(foreach variable,$(profbuf-suspects), \
	$(if $(word 2,$(value $(variable))),,$(if $(filter $(profbuf-yes),$(value $(variable))), \
		$(error profbuf: there is no setting $(variable); those that take y or n are \
			$(addprefix PROFBUF_,$(profbuf-switches)))))) \
	$(foreach variable,$(filter-out PROFBUF_EXCLUDE,$(filter PROFBUF_EXC%,$(profbuf-unknown))), \
		$(error profbuf: there is no setting $(variable); write PROFBUF_EXCLUDE)))

# Each variable with an eval replaces itself by its value, so its command runs at most once.
# Clang claims to be GCC 4.
profbuf-gcc-major = $(eval profbuf-gcc-major := $(shell echo __GNUC__ | $(CC) -E -P -))$(profbuf-gcc-major)
profbuf-compiler = $(eval profbuf-compiler := \
	$(if $(filter 1,$(shell echo __clang__ | $(CC) -E -P -)),clang,gcc))$(profbuf-compiler)

# The path of the GCC plugin, which is built if need be. If that fails, this is empty and warns.
profbuf-plugin = $(eval profbuf-plugin := $(shell \
	if output=$$(sh $(profbuf-top)/userspace/gcc-plugin/find.sh \
		$(call profbuf-quote-whole,$(PROFBUF_PLUGINS)) $(CC)); then echo "$$output"; \
	else echo "profbuf: $(profbuf-plugin-warning), for lack of the GCC plugin: $$output" >&2; \
	fi))$(profbuf-plugin)
profbuf-plugin-warning = $(if $(profbuf-pgo),value profiles are left out,counts will be held back \
	while a task may be in their function)
profbuf-plugin-file = $(call profbuf-quote-whole,$(profbuf-plugin))

# A profile-guided build keeps GCC's own counters, on the flow graph that -fprofile-use expects.
profbuf-pgo = $(call profbuf-on,PGO_GENERATE)$(PROFBUF_PGO_USE)
profbuf-plugin-counts = $(if $(profbuf-pgo),,$(profbuf-plugin))
profbuf-has-counters = $(call profbuf-on,$(profbuf-counter-modes))
profbuf-has-scopes = $(call profbuf-on,SCOPES TIMING)

profbuf-counter-features = coverage $(if $(profbuf-plugin-counts),plugin-counters table, \
	own-counters $(if $(filter 11,$(profbuf-gcc-major)),gcc11-table,table) \
	$(if $(profbuf-pgo),,no-early-opts))

profbuf-features = $(if $(profbuf-has-counters),$(profbuf-counter-features)) \
	$(if $(profbuf-has-counters)$(call profbuf-on,CALLS TIMING),no-lto) \
	$(if $(profbuf-has-scopes),scopes) \
	$(call profbuf-on,TABLES_IN_ELF RETAIN CONDITIONS PATHS CALLS TIMING PGO_GENERATE) \
	$(if $(call profbuf-on,PGO_GENERATE),$(if $(profbuf-plugin),values,no-values))

# $(call profbuf-flags,FEATURE...) stops the build if the compiler is too old for one of them.
profbuf-flags = $(foreach feature,$1,$(call profbuf-check-gcc,$(profbuf-needs-$(feature))) \
	$(foreach row,$(feature) $(feature).$(profbuf-target), \
		$(profbuf-flags-$(row)) $(profbuf-flags-$(row).$(profbuf-compiler))))

profbuf-check-gcc = $(if $(and $1,$(shell test '$(profbuf-gcc-major)' -ge $(word 1,$1) || echo old)), \
	$(error profbuf: $(wordlist 2,$(words $1),$1) needs GCC $(word 1,$1) or later, and the compiler is \
		$(shell $(CC) --version | head -n 1); name a newer one in CC, or leave the option out))

# For every file, since one that the globs leave out can still include profbuf's headers.
profbuf-header-flags = -I$(profbuf-top)/include $(if $(profbuf-has-scopes),$(profbuf-flags-callbacks))

# GCC's working folder is the shell's, which may be named through a link, and not CURDIR.
profbuf-pwd = $(eval profbuf-pwd := $(shell pwd))$(profbuf-pwd)

# Where the profile for $@ is, under PROFBUF_PGO_USE.
profbuf-profile-root = $(if $(word 2,$(PROFBUF_PGO_USE))$(word 2,$(profbuf-pwd)), \
	$(error profbuf: make cannot use a profile where a path has a space; \
		rename '$(if $(word 2,$(PROFBUF_PGO_USE)),$(PROFBUF_PGO_USE),$(profbuf-pwd))'))$(PROFBUF_PGO_USE)/gcda
profbuf-is-relative = $(filter-out /%,$@)
profbuf-profile = $(profbuf-profile-root)$(if $(profbuf-is-relative),$(profbuf-pwd)/)$(basename $@).gcda
profbuf-profile-dir = $(if $(profbuf-is-relative),$(dir $(profbuf-profile)),$(profbuf-profile-root))
profbuf-profile-prefix = $(profbuf-pwd)/$(patsubst ./,,$(dir $@))
profbuf-profile-checksum = $(firstword $(foreach file,$(wildcard $(profbuf-profile)),$(shell cksum <$(file))))
profbuf-pgo-use-flags = $(call profbuf-flags,PGO_USE $(if $(profbuf-is-relative),relative-object))
