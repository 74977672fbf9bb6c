# SPDX-License-Identifier: GPL-2.0

demo-firmware:
	$(Q)$(scripts)/install-deps.sh
	+$(Q)$(MAKE) $(parallel) -s $(O)/profbuf
	$(Q)rm -rf $(O)/$@
	$(Q)PATH="$(abspath $(O)):$$PATH" MAKEFLAGS= Documentation/samples/firmware/demo.sh $(O)/$@

size:
	$(Q)$(scripts)/install-deps.sh
	$(Q)MAKEFLAGS= selftests/firmware/size.sh $(O)/$@

.PHONY: demo-firmware size
