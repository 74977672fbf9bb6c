# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# Which source files the build fragments instrument:
#
# PROFBUF_INCLUDE	globs; if set, only source files that match one
# PROFBUF_EXCLUDE	globs of source files to leave alone
# PROFBUF_MATCHES	a file in which to note each glob that matches, for "profbuf build"
#
# A glob matches a source file's whole path, or its end from any folder on.

profbuf-quote-whole = '$(subst ','\'',$(1))'
profbuf-quote = $(foreach glob,$(1),$(call profbuf-quote-whole,$(glob)))

# Each source adds an empty line to the notes, which shows that the globs were tried.
profbuf-matches = $(shell path=$(call profbuf-quote-whole,$(abspath $<)); \
	notes=$(call profbuf-quote-whole,$(PROFBUF_MATCHES)); \
	[ -w "$$notes" ] || notes=/dev/null; echo >>"$$notes"; \
	for glob in $(call profbuf-quote,$(1)); do \
		short=$${glob$(profbuf-hash)./}; \
		case $$path in ($$short | */$$short | "$$short" | */"$$short") \
			echo y; printf '%s\n' "$$glob" >>"$$notes"; \
		esac; \
	done)
profbuf-hash := \#

# Not empty if the globs choose the source file in $<. Both lists are always tried.
profbuf-globs-choose = $(filter in, \
	$(if $(if $(PROFBUF_INCLUDE),$(call profbuf-matches,$(PROFBUF_INCLUDE)),y),in)$(if \
	$(and $(PROFBUF_EXCLUDE),$(call profbuf-matches,$(PROFBUF_EXCLUDE))),out))
