# SPDX-License-Identifier: GPL-2.0
obj-$(if $(KBUILD_EXTMOD),m,$(CONFIG_PROFBUF)) := profbuf.o

core-objects := clang.o encoder.o object.o stacks.o table.o times.o values.o
linux-objects := anchor.o buffer.o bulk.o command.o console.o control.o coverage.o device.o \
	exports.o image.o interval.o lists.o live.o load.o main.o panic.o percpu.o scopes.o sites.o \
	snapshot.o symbols.o tables.o timing.o

profbuf-y := $(addprefix module/core/,$(core-objects)) $(addprefix module/linux/,$(linux-objects))
profbuf-$(CONFIG_NET) += module/linux/netlink.o

# Calls and samples are of no use without names.
ifdef CONFIG_KALLSYMS
profbuf-y += module/linux/sampler.o
profbuf-$(CONFIG_DYNAMIC_FTRACE) += module/linux/calls.o
endif

# Before Linux 6.10, $(src) in a kernel tree is relative to $(srctree).
ccflags-y := $(addprefix -I$(dir $(lastword $(MAKEFILE_LIST))),include module/core module/linux)
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# The hooks must not call themselves.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
GCOV_PROFILE := n
KCOV_INSTRUMENT := n
