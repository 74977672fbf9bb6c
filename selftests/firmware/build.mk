# SPDX-License-Identifier: GPL-2.0

size:
	$(Q)$(scripts)/install-deps.sh
	$(Q)MAKEFLAGS= selftests/firmware/size.sh $(O)/$@

.PHONY: size
