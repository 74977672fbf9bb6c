# SPDX-License-Identifier: GPL-2.0
#
# pbtest.ko for KDIR, with and without coverage, and a folder "selftests" that
# holds all that the kernel tests need on a target.
pbtest-sources := $(wildcard selftests/modules/pbtest/*)

pbtest-plain:
	$(call kbuild,$(kernel-out)/$@,$(pbtest-sources))

pbcalls pbshares:
	$(call kbuild,$(kernel-out)/$@,$(wildcard selftests/modules/$@/*))

# $(call instrument,SOURCES[,ARGUMENTS]) builds them with coverage, in a folder named as the target.
define instrument
+$(Q)mkdir -p $(kernel-out)/$@ && cp -sf $(abspath $1) $(kernel-out)/$@ && \
	$(O)/profbuf build --coverage -- \
	$(MAKE) -C $(kdir) M=$(abspath $(kernel-out)/$@) $(kernel-cc) $2 modules
endef

pbtest-coverage: $(O)/profbuf module
	$(call instrument,$(pbtest-sources))

pbtest-atomic: $(O)/profbuf module
	$(call instrument,$(pbtest-sources),PROFBUF_PER_CPU=n)

pbwide-coverage pbwide-atomic: $(O)/profbuf module pbtest-plain
	$(call instrument,$(wildcard selftests/modules/pbwide/*),$(if $(filter %-atomic,$@),PROFBUF_PER_CPU=n))

kernel-selftests: module pbtest-coverage $(kernel-tests)
	$(Q)rm -rf $(kernel-out)/selftests
	$(Q)install -D -t $(kernel-out)/selftests selftests/kernel/run.sh \
		$(kernel-out)/profbuf.ko $(kernel-out)/pbtest-coverage/pbtest.ko
	$(Q)install -D -t $(kernel-out)/selftests/tests $(kernel-tests)

kernel-files: pbcalls pbshares pbtest-plain pbtest-coverage pbtest-atomic kernel-selftests
ifneq ($(shell grep -sxE 'CONFIG_(X86_64|ARM64)=y' $(kdir)/include/config/auto.conf),)
kernel-files: pbwide-coverage pbwide-atomic
endif

.PHONY: pbtest-atomic pbwide-coverage pbwide-atomic
.PHONY: pbcalls pbshares pbtest-plain pbtest-coverage kernel-selftests
