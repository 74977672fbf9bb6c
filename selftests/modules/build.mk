# SPDX-License-Identifier: GPL-2.0
#
# pbtest.ko for KDIR, with and without coverage, and a folder "selftests" that
# holds all that the kernel tests need on a target.
pbtest-sources := $(wildcard selftests/modules/pbtest/*)

pbtest-plain:
	$(call kbuild,$(kernel-out)/$@,$(pbtest-sources))

# $(call instrument,SOURCES[,OPTIONS]) builds them with coverage, in a folder named as the target.
define instrument
+$(Q)mkdir -p $(kernel-out)/$@ && cp -sf $(abspath $1) $(kernel-out)/$@ && \
	$(O)/profbuf build --coverage $2 -- \
	$(MAKE) -C $(kdir) M=$(abspath $(kernel-out)/$@) $(kernel-cc) modules
endef

pbtest-coverage: $(O)/profbuf module
	$(call instrument,$(pbtest-sources))

pbtest-per-cpu: $(O)/profbuf module plugin
	$(call instrument,$(pbtest-sources),--per-cpu)

pbwide-coverage pbwide-per-cpu: $(O)/profbuf module plugin pbtest-plain
	$(call instrument,$(wildcard selftests/modules/pbwide/*),$(if $(filter %-cpu,$@),--per-cpu))

kernel-selftests: module pbtest-coverage $(kernel-tests)
	$(Q)rm -rf $(kernel-out)/selftests
	$(Q)install -D -t $(kernel-out)/selftests selftests/kernel/run.sh \
		$(kernel-out)/profbuf.ko $(kernel-out)/pbtest-coverage/pbtest.ko
	$(Q)install -D -t $(kernel-out)/selftests/tests $(kernel-tests)

kernel-files: pbtest-plain pbtest-coverage kernel-selftests
ifneq ($(shell grep -sx CONFIG_X86_64=y $(kdir)/include/config/auto.conf),)
kernel-files: pbtest-per-cpu pbwide-coverage pbwide-per-cpu
endif

.PHONY: pbtest-per-cpu pbwide-coverage pbwide-per-cpu
.PHONY: pbtest-plain pbtest-coverage kernel-selftests
