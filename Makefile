# SPDX-License-Identifier: GPL-2.0
VERSION := 0.1.0

define help
make            the tool, the plugin, and profbuf.ko for KDIR (the running kernel's headers)
make demo       coverage and a call graph of fs/fat, in a guest
make demo-stream  the same guest streams to a collector, and then crashes
make demo-pgo   trains fs/fat in a guest, and builds it again by the profile
make demo-firmware  coverage and a call graph of a small RTOS, on an emulated Cortex-M3
make size       the firmware library's flash, RAM and stack, against their limits
make test       the tests, or those in TESTS=FILE..., on KERNELS="$(KERNELS)"
make test-slow  the tests that take minutes
make test-arch  the guest tests on arm64, i386 and PREEMPT_RT, or on ARCH_KERNELS
make test-compilers  GCC 11 to 16, or those in GCCS=RELEASE...; installs missing ones
make fuzz       each parser, or those in FUZZERS=NAME..., for FUZZ_SECONDS=$(FUZZ_SECONDS)
make bench      profbuf against its peers: every row, or those in ROWS=NAME...
make bench-collect  200 senders and a collector, for a minute
make lint       formatting and static analysis; make format mends the former
make guest      all that guests need, for each of KERNELS
make module     only $(O)/kernel/RELEASE/profbuf.ko, for KDIR
make plugin     the GCC plugin, for the compiler in PLUGIN_FOR (gcc)
make target-tool  $(O)/target/profbuf, with only the commands for a target;
                TOP=n leaves out "top" and ncurses
make clean

O=DIR builds elsewhere and V=1 shows commands. ARCH and CROSS_COMPILE apply to the
module and to target-tool, which then goes in a subfolder and finds libraries in SYSROOT.
endef

O ?= build
KERNELS ?= 6.1 6.12

ifeq ($(origin KDIR),undefined)
KDIR := $(wildcard /lib/modules/$(shell uname -r)/build)
endif
# A shell leaves the tilde in KDIR=~/linux alone unless it is bash.
kdir := $(abspath $(or $(wildcard $(KDIR)),$(KDIR)))
release := $(if $(kdir),$(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
	$(kdir)/include/generated/utsrelease.h 2>/dev/null))
built-in := $(if $(kdir),$(shell grep -sx CONFIG_PROFBUF=y $(kdir)/include/config/auto.conf))
kernel-out := $(O)/kernel/$(release)
# Modules need their kernel's compiler. CC= or LLVM= on the command line reaches Kbuild itself.
kernel-cc := $(if $(LLVM)$(findstring command,$(origin CC)),,$(if $(kdir),$(shell \
	grep -qsx CONFIG_CC_IS_CLANG=y $(kdir)/include/config/auto.conf && echo CC=clang)))

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:

# $(call step,TAG[,NAME]) begins a recipe: it prints a short line and makes the folder.
ifeq ($(V),1)
step = mkdir -p $(@D);
else
Q := @
step = @printf '  %-7s %s\n' '$1' '$(or $2,$@)'; mkdir -p $(@D);
endif

# $(call kbuild,FOLDER,SOURCES[,ARGUMENTS]) builds modules against KDIR. Kbuild
# writes beside its sources, so it gets a FOLDER of links to them. The lock is for
# guests that start at once; "O=" keeps this Makefile's O from Kbuild.
define kbuild
$(if $(release),,$(error KDIR='$(KDIR)' holds no configured kernel headers; \
	install them, or point KDIR at them))
+$(Q)mkdir -p $1 && exec 9>$1/.lock && flock 9 && \
	find $1 -xtype l -delete && cp -Rsf $(abspath $2) $1 && \
	$(MAKE) -C $(kdir) M=$(abspath $1) O= $(kernel-cc) $3 modules
endef

module-sources := Kbuild include module

all: $(O)/profbuf plugin-if-possible $(if $(built-in),module,$(if $(kdir),$(O)/profbuf.ko))
ifeq ($(kdir),)
	@echo "Built the tool only: the running kernel has no headers here. For profbuf.ko, give KDIR."
endif

$(O)/profbuf.ko: module
	$(Q)cmp -s $(kernel-out)/profbuf.ko $@ || cp $(kernel-out)/profbuf.ko $@

module:
ifeq ($(built-in),)
	$(call kbuild,$(kernel-out),$(module-sources))
else
	@echo "The kernel in $(kdir) has profbuf built in, and needs no profbuf.ko."
endif

clean:
	$(Q)rm -rf $(addprefix $(O)/,profbuf profbuf.ko userspace plugins target kernel selftests lint fuzz \
		demo demo-stream demo-pgo demo-firmware size)

help:
	@:$(info $(help))

.PHONY: all module clean help

include userspace/build.mk
include userspace/gcc-plugin/build.mk
include selftests/build.mk
include selftests/lint.mk
