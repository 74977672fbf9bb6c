# SPDX-License-Identifier: GPL-2.0
#
# pbtest.ko for KDIR, with and without coverage, and a folder "selftests" that
# holds all that the kernel tests need on a target.
pbtest-sources := $(wildcard selftests/modules/pbtest/*)

pbtest-plain:
	$(call kbuild,$(kernel-out)/$@,$(pbtest-sources))

pbtest-coverage: $(O)/profbuf module
	+$(Q)mkdir -p $(kernel-out)/$@ && cp -sf $(abspath $(pbtest-sources)) $(kernel-out)/$@ && \
		$(O)/profbuf build --coverage -- \
		$(MAKE) -C $(kdir) M=$(abspath $(kernel-out)/$@) O= modules

kernel-selftests: module pbtest-coverage $(kernel-tests)
	$(Q)rm -rf $(kernel-out)/selftests
	$(Q)install -D -t $(kernel-out)/selftests selftests/kernel/run.sh \
		$(kernel-out)/profbuf.ko $(kernel-out)/pbtest-coverage/pbtest.ko
	$(Q)install -D -t $(kernel-out)/selftests/tests $(kernel-tests)

kernel-files: pbtest-plain pbtest-coverage kernel-selftests

.PHONY: pbtest-plain pbtest-coverage kernel-selftests
