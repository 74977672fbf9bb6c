# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# What the makefiles for Kbuild and for firmware share about things to build in.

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

# GCC optimises a little before it places counters. A call that it inlines then goes uncounted,
# and a jump that it threads reaches a line without taking any of the line's branches.
# A profile-guided build must keep both, to have the flow graph that -fprofile-use expects.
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
