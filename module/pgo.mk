# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# The flags of profile-guided builds, for modules and firmware. They expand in the
# recipe that makes $@, and ask the compiler and the shell once.

# -fprofile-generate also sets what -fprofile-use needs in order to see the same flow graph.
profbuf-pgo-generate-flags = $(call profbuf-needs-gcc,11,a profile-guided build)-fprofile-generate \
	$(if $(call profbuf-plugin,value profiles are left out), \
	$(profbuf-plugin-flag) -fplugin-arg-profbuf-values -DPROFBUF_VALUES, \
	-fno-profile-values -DPROFBUF_TRAINING)

# GCC's working folder is the shell's, which may be named through a link, and not CURDIR.
profbuf-pwd = $(eval profbuf-pwd := $(shell pwd))$(profbuf-pwd)
profbuf-pgo-root = $(if $(word 2,$(PROFBUF_PGO_USE))$(word 2,$(profbuf-pwd)), \
	$(error profbuf: make cannot use a profile where a path has a space; \
		rename '$(if $(word 2,$(PROFBUF_PGO_USE)),$(PROFBUF_PGO_USE),$(profbuf-pwd))'))$(PROFBUF_PGO_USE)/gcda
profbuf-pgo-file = $(profbuf-pgo-root)$(if $(filter /%,$@),,$(profbuf-pwd)/)$(basename $@).gcda

# Given a relative output, GCC looks for one file whose name is the whole path with
# its slashes changed, less the prefix. Counts that were read while the code ran need
# the correction. The checksum makes a new profile a new command, which Kbuild notices.
profbuf-pgo-use-flags = $(call profbuf-needs-gcc,11,a profile-guided build)-fprofile-correction \
	$(if $(filter /%,$@), \
	-fprofile-use=$(profbuf-pgo-root), \
	-fprofile-use=$(dir $(profbuf-pgo-file)) \
	-fprofile-prefix-path=$(profbuf-pwd)/$(patsubst ./,,$(dir $@))) \
	$(foreach file,$(wildcard $(profbuf-pgo-file)), \
		-DPROFBUF_PROFILE=$(firstword $(shell cksum <$(file))))

# Of the whole profile, for makefiles that do not compare commands.
profbuf-pgo-checksum = $(if $(wildcard $(profbuf-pgo-root)), \
	$(shell find $(profbuf-pgo-root) -name '*.gcda' -exec cksum {} + | sort | cksum), \
	$(error profbuf: $(profbuf-pgo-root) is missing; \
		set PROFBUF_PGO_USE to the folder that profbuf extract -o wrote))

# $(call profbuf-pgo-check,FOLDER) stops a build in FOLDER with the profile of another.
profbuf-pgo-check = $(if $(wildcard $(profbuf-pgo-root)$1),, \
	$(error profbuf: $(PROFBUF_PGO_USE) has no profile of anything built in $1; \
		build where the trained build was made))
