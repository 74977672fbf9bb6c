# SPDX-License-Identifier: GPL-2.0
#
# The top-level targets, which "make help" lists. Each part's rules are in its own build.mk.
VERSION := 0.2.0

define help
make            the tool, and profbuf.ko for KDIR (the running kernel's headers)
make deps       installs the Debian packages that this takes
make install    all but profbuf.ko, in PREFIX=$(PREFIX), below DESTDIR; make uninstall undoes it
make install-module  profbuf.ko, among KDIR's modules
make deb        the Debian packages profbuf and profbuf-dkms, in $(O)/deb
make demo       coverage and a call graph of fs/fat, in a guest
make demo-stream  the same guest streams to a collector, and then crashes
make demo-pgo   trains fs/fat in a guest, and builds it again by the profile
make demo-firmware  coverage and a call graph of a small RTOS, on an emulated Cortex-M3
make size       the firmware library's flash, RAM and stack, against their limits
make test       the tests, or those in TESTS=FILE..., on KERNELS="$(KERNELS)"
make test-kernels  every guest test on Linux 5.10, 6.1, 6.12 and the newest that Debian has
make test-slow  the tests that take minutes
make test-arch  the guest tests on arm64, i386 and PREEMPT_RT, or on ARCH_KERNELS
make test-debian  the README and the packages, in new Debian roots; needs root
make test-debug  stress, faults and the guest tests on a kernel with KASAN and lockdep
make test-compilers  every supported GCC, or those in GCCS=RELEASE...; installs missing ones
make fuzz       each parser, or those in FUZZERS=NAME..., for FUZZ_SECONDS=$(FUZZ_SECONDS)
make bench      profbuf against its peers: every row, or those in ROWS=NAME...
make bench-collect  200 senders and a collector, for a minute
make lint       formatting and static analysis; make format mends the former
make guest      all that guests need, for each of KERNELS
make module     only $(O)/kernel/RELEASE/profbuf.ko, for KDIR
make plugin     the GCC plugin for the compiler in PLUGIN_FOR (gcc), ahead of its first use
make target-tool  $(O)/target/profbuf, with only the commands for a target;
                TOP=n leaves out "top" and ncurses
make clean

O=DIR builds elsewhere and V=1 shows commands. ARCH and CROSS_COMPILE apply to the
module and to target-tool, which then goes in a subfolder and finds libraries in SYSROOT.
endef

KERNELS ?= default
first-kernel := $(firstword $(KERNELS))
install-deps := userspace/install/install-deps.sh

# For a make of its own, which starts once packages are installed: every CPU, unless -j was given.
parallel = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc)) --output-sync=line

# $(call with-kernel,VERSION,TARGET) makes TARGET against one of Debian's kernels.
with-kernel = kernel=$$(userspace/vm/fetch-kernel.sh $1) && cross=$$(userspace/vm/fetch-kernel.sh $1 env) && \
	eval "$$cross" && $(MAKE) KDIR="$$kernel/build" $2

.DEFAULT_GOAL := all
include module/build.mk

all: $(O)/profbuf $(if $(built-in),module,$(if $(kdir),$(O)/profbuf.ko))
ifeq ($(kdir),)
	@echo "Built the tool only: the running kernel has no headers here. For profbuf.ko, give KDIR."
endif

deps:
	$(Q)$(install-deps) $@

run-demo = rm -rf $(O)/$@ && PATH="$(abspath $(O)):$$PATH" MAKEFLAGS= Documentation/samples/$1 $(O)/$@

demo demo-stream demo-pgo:
	$(Q)$(install-deps) $@
	+$(Q)$(MAKE) $(parallel) -s $(O)/profbuf target-tool
	+$(Q)$(call with-kernel,$(first-kernel),$(parallel) -s module)
	$(Q)$(call run-demo,fat/$@.sh $(first-kernel))

demo-firmware:
	$(Q)$(install-deps) $@
	+$(Q)$(MAKE) $(parallel) -s $(O)/profbuf
	$(Q)$(call run-demo,firmware/demo.sh)

clean:
	$(Q)rm -rf $(addprefix $(O)/,profbuf profbuf.ko userspace plugins target kernel selftests lint fuzz \
		demo demo-stream demo-pgo demo-firmware size install deb)

help:
	@:$(info $(help))

.PHONY: all deps demo demo-stream demo-pgo demo-firmware clean help

include userspace/build.mk
include userspace/gcc-plugin/build.mk
include userspace/install/build.mk
# Nothing above needs the tests, so a copy of the source may lack them.
-include selftests/build.mk selftests/lint.mk
