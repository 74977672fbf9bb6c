# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# Which source files the build fragments instrument:
#
# PROFBUF_INCLUDE	globs; if set, only source files that match one
# PROFBUF_EXCLUDE	globs of source files to leave alone
#
# A glob matches a source file's whole path, or its end from any folder on.

profbuf-quote = $(foreach glob,$(1),'$(subst ','\'',$(glob))')
profbuf-matches = $(shell path=$(call profbuf-quote,$(abspath $<)); \
	for glob in $(call profbuf-quote,$(1)); do \
		case $$path in ($$glob | */$$glob) echo y; esac; \
	done)

# Not empty if the globs choose the source file in $<.
profbuf-globs-choose = $(and $(if $(PROFBUF_INCLUDE),$(call profbuf-matches,$(PROFBUF_INCLUDE)),y), \
	$(if $(and $(PROFBUF_EXCLUDE),$(call profbuf-matches,$(PROFBUF_EXCLUDE))),,y))
