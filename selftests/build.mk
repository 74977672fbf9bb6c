# SPDX-License-Identifier: GPL-2.0
#
# Builds and runs the tests.
scripts := selftests/scripts
fetch-source := $(scripts)/fetch-kernel.sh $(first-kernel) source

# A warning is an error for the tests and the linters, but never in a user's build.
test test-slow test-kernels test-arch test-compilers test-debug guest lint fuzz size \
bench bench-collect: export WERROR := -Werror

sanitizers := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# The harness is a system header, so that its own style draws no warning.
harness-dir := $(O)/selftests/include
harness := $(harness-dir)/kselftest_harness.h
harness-cflags := -isystem $(harness-dir) -Wno-unused-parameter -Wno-sign-compare \
	-Wno-missing-prototypes -pthread
unit-cflags = $(tool-cflags) $(harness-cflags) -Imodule/core -Imodule/ports/hosted

hosted-sources := $(wildcard module/core/*.c module/ports/hosted/*.c)
unit-sources := $(wildcard selftests/unit/*.c)
kernel-test-sources := $(wildcard selftests/kernel/*.c)

sanitized-objects := $(patsubst %.c,$(O)/selftests/sanitized/%.o,$(sort $(lib-sources) $(hosted-sources)))
unit-tests := $(unit-sources:%.c=$(O)/%)
kernel-tests := $(kernel-test-sources:%.c=$(target-out)/%)

$(harness):
	$(call step,GEN) source=$$($(fetch-source)) && \
		cp "$$source"/tools/testing/selftests/kselftest.h \
		   "$$source"/tools/testing/selftests/$(@F) $(@D)

$(sanitized-objects): $(O)/selftests/sanitized/%.o: %.c
	$(call step,CC) $(CC) $(unit-cflags) $(sanitizers) $(compile)

$(O)/selftests/sanitized/userspace/lib/write/pprof.o: $(generated)/pprof.pb-c.h

# An archive, so that a test links only what it uses and can bring its own port.
$(O)/selftests/sanitized.a: $(sanitized-objects) $(generated)/pprof.pb-c.o
	$(call step,AR) $(archive)

$(unit-tests:=.o): $(O)/%.o: %.c $(harness)
	$(call step,CC) $(CC) $(unit-cflags) $(sanitizers) $(compile)

$(unit-tests): %: %.o $(O)/selftests/sanitized.a
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) $(sanitizers) -pthread -o $@ $^ $(tool-libs)

$(kernel-tests:=.o): $(target-out)/%.o: %.c $(harness)
	$(call step,CC) $(TARGET_CC) $(target-cflags) $(harness-cflags) $(compile)

$(kernel-tests): %: %.o
	$(call step,LD) $(TARGET_CC) $(CFLAGS) $(LDFLAGS) -static -pthread -o $@ $^ $(target-libs)

-include $(sanitized-objects:.o=.d) $(unit-tests:=.d) $(kernel-tests:=.d)

# All that is built against KDIR for the tests. Test modules add themselves.
kernel-files: module target-tool
-include selftests/modules/build.mk
include selftests/bench/build.mk
include selftests/firmware/build.mk
include selftests/fuzz/build.mk
include selftests/debug/build.mk

guest: $(KERNELS:%=guest-%)

# What kernels share is built first, or their makes would race for it.
$(KERNELS:%=guest-%): guest-%: $(O)/profbuf target-tool $(kernel-tests)
	+$(Q)$(call with-kernel,$*,kernel-files)

.PHONY: kernel-files guest $(KERNELS:%=guest-%)

# Guest tests come first because they take longest.
test: TESTS = $(wildcard selftests/guest/*.sh selftests/host/*.sh) $(unit-sources)
test-slow: TESTS = $(wildcard selftests/slow/*.sh)

test-needs = $(O)/profbuf $(patsubst %.c,$(O)/%,$(filter $(unit-sources),$(TESTS))) \
	$(if $(filter selftests/guest/% selftests/slow/% selftests/host/vm%, \
		$(filter-out selftests/slow/host-%,$(TESTS))),guest)

test test-slow:
	$(Q)$(scripts)/install-deps.sh
	+$(Q)$(MAKE) $(parallel) -s $(test-needs)
	$(Q)PROFBUF_BUILD=$(abspath $(O)) KERNELS='$(KERNELS)' $(scripts)/run-tests.sh $(TESTS)

test-kernels: KERNELS = 5.10 6.1 6.12 newest
test-kernels:
	+$(Q)$(MAKE) test KERNELS='$(KERNELS)' TESTS='$(wildcard selftests/guest/*.sh)'

test-arch: ARCH_KERNELS = default-arm64 6.1-i386 default-rt
test-arch: TESTS = $(wildcard selftests/guest/*.sh selftests/arch/*.sh)
test-arch:
	$(Q)$(scripts)/install-deps.sh arch
	+$(Q)$(MAKE) test KERNELS='$(ARCH_KERNELS)' TESTS='$(TESTS)'

# The files that "make test" runs with Debian's releases, with every release.
supported-gccs = $(shell awk '$$2 == "PROFBUF_GCC_OLDEST" { release = $$3 } /^};/ { table = 0 } \
	table && $$1 == "{" { print release++ } /profbuf_gcc_releases\[\] =/ { table = 1 }' include/profbuf/gcc.h)
test-compilers: GCCS = $(or $(supported-gccs),$(error include/profbuf/gcc.h lists no release))
test-compilers:
	$(Q)$(scripts)/install-deps.sh
	$(Q)for release in $(GCCS); do $(scripts)/fetch-gcc.sh $$release >/dev/null || exit; done
	+$(Q)GCCS='$(GCCS)' GCCS_ATOMIC=y $(MAKE) test \
		TESTS='$(wildcard selftests/*/compilers.sh) $(patsubst %,selftests/host/%.sh,coverage pgo annotate page)'

DEBIAN_SUITES ?= trixie
test-debian:
	$(Q)$(scripts)/install-deps.sh debian
	$(Q)for suite in $(DEBIAN_SUITES); do echo "Debian $$suite:"; DEBIAN_SUITE=$$suite \
		PROFBUF_BUILD=$(abspath $(O)) $(scripts)/run-tests.sh selftests/debian/run.sh || exit; done

.PHONY: test test-slow test-kernels test-arch test-compilers test-debian
