# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# What the makefiles for Kbuild and for firmware share about things to build in.

# $(call profbuf-folder,PATH) is absolute, unless that has a space, at which make would split it.
profbuf-folder = $(if $(word 2,$(abspath $1)),$1,$(abspath $1))
profbuf-top := $(call profbuf-folder,$(dir $(lastword $(MAKEFILE_LIST)))..)

# $(call profbuf-on,NAME...) is empty unless one of those PROFBUF_* variables is y.
profbuf-on = $(filter y,$(foreach name,$1,$(PROFBUF_$(name))))

# This asks the compiler once, and only if needed. Clang claims to be GCC 4.
profbuf-gcc-major = $(eval profbuf-gcc-major := $(shell echo __GNUC__ | $(CC) -E -P -))$(profbuf-gcc-major)

# $(call profbuf-needs-gcc,RELEASE,FEATURE) stops the build if the compiler is older.
profbuf-needs-gcc = $(if $(shell test '$(profbuf-gcc-major)' -ge $1 && echo y),, \
	$(error profbuf: $2 needs GCC $1 or later, and the compiler is \
		$(shell $(CC) --version | head -n 1); name a newer one in CC, or leave the option out))

# GCC warns of what is too complex to cover, which must not stop a build with -Werror.
profbuf-conditions-flags = $(call profbuf-needs-gcc,14,condition coverage)-fcondition-coverage \
	-Wno-error=coverage-too-many-conditions
profbuf-paths-flags = $(call profbuf-needs-gcc,15,path coverage)-fpath-coverage \
	-Wno-error=coverage-too-many-paths

PROFBUF_PLUGINS ?= $(profbuf-top)/build/plugins

# The GCC plugin's path. It is built if need be. Where none can be had, this is empty, and says
# once what that costs: $(call profbuf-plugin,CONSEQUENCE).
profbuf-plugin = $(eval profbuf-plugin := $(shell \
	if said=$$(sh $(profbuf-top)/userspace/gcc-plugin/find.sh \
		$(call profbuf-quote-whole,$(PROFBUF_PLUGINS)) $(CC)); \
	then echo "$$said"; else echo "profbuf: $1, for lack of the GCC plugin: $$said" >&2; fi))$(profbuf-plugin)

profbuf-plugin-flag = -fplugin=$(call profbuf-quote-whole,$(profbuf-plugin))

# A profile-guided build keeps GCC's own counters, on the flow graph that -fprofile-use expects.
profbuf-is-direct = $(strip $(if $(call profbuf-on,PGO_GENERATE)$(PROFBUF_PGO_USE),, \
	$(call profbuf-plugin,counts will be held back while a task may be in their function)))

# $(call profbuf-direct-flags,KIND) has the plugin count, with that kind of counter.
profbuf-direct-flags = -ftest-coverage -fprofile-abs-path -fno-lto \
	$(profbuf-plugin-flag) -fplugin-arg-profbuf-count=$1

# GCC optimises a little before it places its own counters. A call that it inlines then goes
# uncounted, and a jump that it threads reaches a line without taking any of the line's branches.
profbuf-source-flow-flags = $(if $(call profbuf-on,PGO_GENERATE)$(PROFBUF_PGO_USE),, \
	-fno-early-inlining -fno-thread-jumps)

# Like profbuf-gcc-major. It is empty for any other compiler.
profbuf-clang = $(eval profbuf-clang := \
	$(filter 1,$(shell echo __clang__ | $(CC) -E -P -)))$(profbuf-clang)

# Coverage with Clang, which also needs clang.h. That names a local symbol in assembler,
# which link-time optimisation could rename.
profbuf-clang-flags = -fprofile-arcs -ftest-coverage -fprofile-update=atomic -fno-lto

# For every file: one that the globs leave out has no scopes, but may set the callbacks.
profbuf-callbacks-flags = $(if $(call profbuf-on,SCOPES TIMING),-DPROFBUF_CALLBACKS)
