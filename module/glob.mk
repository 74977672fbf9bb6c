# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# Chooses the source files that the build fragments instrument. A glob matches a file's
# whole path, or its end from any folder on.
#
# PROFBUF_INCLUDE	globs; if set, only source files that match one
# PROFBUF_EXCLUDE	globs of source files to leave alone
# PROFBUF_MATCHES	a file in which to log each glob that matches, for "profbuf build"

profbuf-quote-whole = '$(subst ','\'',$(1))'
profbuf-quote = $(foreach glob,$(1),$(call profbuf-quote-whole,$(glob)))

# $(call profbuf-matches,GLOB...) is not empty if one matches $<. Each call logs an empty
# line, so that "profbuf build" can tell a glob that never matched from one never tried.
profbuf-matches = $(shell path=$(call profbuf-quote-whole,$(abspath $<)); \
	log=$(call profbuf-quote-whole,$(PROFBUF_MATCHES)); \
	[ -w "$$log" ] || log=/dev/null; echo >>"$$log"; \
	for glob in $(call profbuf-quote,$(1)); do \
		short=$${glob$(profbuf-hash)./}; \
		case $$path in ($$short | */$$short | "$$short" | */"$$short") \
			echo y; printf '%s\n' "$$glob" >>"$$log"; \
		esac; \
	done)
profbuf-hash := \#

# Not empty if the globs choose $<. Both lists are always tried, so that the log is complete.
profbuf-globs-choose = $(filter in, \
	$(if $(if $(PROFBUF_INCLUDE),$(call profbuf-matches,$(PROFBUF_INCLUDE)),y),in)$(if \
	$(and $(PROFBUF_EXCLUDE),$(call profbuf-matches,$(PROFBUF_EXCLUDE))),out))
