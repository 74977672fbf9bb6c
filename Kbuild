# SPDX-License-Identifier: GPL-2.0
obj-$(if $(KBUILD_EXTMOD),m,$(CONFIG_PROFBUF)) := profbuf.o

core-objects := clang.o encoder.o object.o stacks.o table.o times.o values.o
linux-objects := anchor.o buffer.o bulk.o command.o console.o control.o coverage.o device.o \
	exports.o held.o image.o interval.o lists.o live.o load.o main.o operands.o panic.o percpu.o \
	proof.o scopes.o sites.o snapshot.o symbols.o tables.o tasks.o timing.o

profbuf-y := $(addprefix module/core/,$(core-objects)) $(addprefix module/linux/,$(linux-objects))
profbuf-$(CONFIG_NET) += module/linux/followers.o module/linux/netlink.o

# Calls and samples are of no use without names.
ifdef CONFIG_KALLSYMS
profbuf-y += module/linux/sampler.o
profbuf-$(CONFIG_DYNAMIC_FTRACE) += module/linux/calls.o
decoder := $(and $(CONFIG_DYNAMIC_FTRACE),$(if $(CONFIG_X86),x86,$(if $(CONFIG_ARM64),arm64)))
profbuf-y += $(if $(decoder),$(addprefix module/linux/,callers.o code.o code_$(decoder).o \
	references.o routes.o))
endif

# Before Linux 6.10, $(src) in a kernel tree is relative to $(srctree).
top := $(dir $(lastword $(MAKEFILE_LIST)))
ccflags-y := $(addprefix -I$(top),include module/core module/linux) -I$(obj)
# Before 5.18, the kernel is C89.
ccflags-y += $(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11)
ccflags-y += $(if $(decoder),-DPROFBUF_READS_CODE)
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# These are a few loops over every counter, which -Os makes half as fast.
CFLAGS_module/linux/bulk.o := -O2
CFLAGS_module/linux/live.o := -O2

# The hooks must not call themselves.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
GCOV_PROFILE := n
KCOV_INSTRUMENT := n

probes := $(top)module/linux/compat/probes
filechk_probes = $(CC) $(filter-out -Wp$(comma)-M%,$(c_flags)) -w -fsyntax-only \
	$(if $(CONFIG_CC_IS_CLANG),-ferror-limit=0) -fdiagnostics-color=never $(probes).c 2>&1 | \
	awk -f $(probes).awk $(probes).c $(if $(KBUILD_EXTMOD),$(wildcard $(objtree)/Module.symvers)) -

$(obj)/profbuf_features.h: FORCE
	$(call filechk,probes)

$(addprefix $(obj)/,$(profbuf-y)): $(obj)/profbuf_features.h
clean-files := profbuf_features.h

# gendwarfksyms would make other CRCs than those that instrumented modules are built with.
ifdef CONFIG_GENDWARFKSYMS
$(obj)/module/linux/exports.o: private cmd_gensymtypes_c = \
	awk '{ print "$(pound)SYMVER", $$2, $$1 }' $(top)module/kbuild/profbuf.symvers
endif
