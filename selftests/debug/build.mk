# SPDX-License-Identifier: GPL-2.0
#
# "make test-debug", and a folder "debug" that holds what its own tests need in a guest.
debug-sources := $(wildcard selftests/debug/*.c)
debug-programs := $(debug-sources:%.c=$(O)/%)
debug-drivers := pbatomic pbtimed pbpercpu pbvalued
debug-kernel := $(first-kernel)-debug

$(debug-programs:=.o): $(O)/%.o: %.c $(harness)
	$(call step,CC) $(CC) $(tool-cflags) $(harness-cflags) $(compile)

$(debug-programs): %: %.o $(O)/userspace/lib.a
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) -static -o $@ $^ $(shell $(PKG_CONFIG) --libs zlib)

-include $(debug-programs:=.d)

pbtimed: arguments := PROFBUF_TIMING=y
pbatomic: arguments := PROFBUF_PER_CPU=n
pbvalued: arguments := PROFBUF_PGO_GENERATE=y
$(debug-drivers): $(O)/profbuf module
	$(call instrument,$(wildcard selftests/modules/pbstress/*),$(arguments))

pbfault:
	$(call kbuild,$(kernel-out)/$@,$(wildcard selftests/modules/pbfault/*))

debug-files: module target-tool pbfault $(debug-drivers) $(debug-programs)
	$(Q)install -D -t $(kernel-out)/debug $(debug-programs) $(kernel-out)/profbuf.ko \
		$(foreach name,pbfault $(debug-drivers),$(kernel-out)/$(name)/$(name).ko)

test-debug: TESTS = $(addprefix selftests/debug/,faults.sh stress.sh requests.sh) \
	$(wildcard selftests/guest/*.sh)
test-debug:
	$(Q)$(scripts)/install-deps.sh
	$(Q)$(scripts)/build-kernel.sh $(first-kernel) debug >/dev/null
	+$(Q)$(call with-kernel,$(debug-kernel),$(parallel) -s debug-files)
	+$(Q)SLOWDOWN=$${SLOWDOWN:-5} $(MAKE) test KERNELS=$(debug-kernel) TESTS='$(TESTS)'

.PHONY: $(debug-drivers) pbfault debug-files test-debug
