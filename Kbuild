# SPDX-License-Identifier: GPL-2.0
obj-$(if $(KBUILD_EXTMOD),m,$(CONFIG_PROFBUF)) := profbuf.o

# Before Linux 6.10, $(src) in a kernel tree is relative to $(srctree).
top := $(dir $(lastword $(MAKEFILE_LIST)))

# Calls and samples are of no use without names.
calls := $(and $(CONFIG_KALLSYMS),$(CONFIG_DYNAMIC_FTRACE))
decoder := $(and $(calls),$(if $(CONFIG_X86),x86,$(if $(CONFIG_ARM64),arm64)))

# Every source in module/linux and its folders is built, but for these.
unbuilt := compat/probes.c $(filter-out compat/insn_$(decoder).c,compat/insn_x86.c compat/insn_arm64.c)
unbuilt += $(if $(decoder),,compat/insn.c callers/%)
unbuilt += $(if $(calls),,compat/ftrace.c calls/%)
unbuilt += $(if $(CONFIG_KALLSYMS),,compat/frames.c samples/% stacks/%)
unbuilt += $(if $(and $(CONFIG_KALLSYMS),$(CONFIG_UNWINDER_ORC)),,compat/orc.c)
unbuilt += $(if $(and $(CONFIG_KALLSYMS),$(CONFIG_TRACEPOINTS)),,waits/%)
unbuilt += $(if $(CONFIG_KRETPROBES),,compat/kretprobes.c)
unbuilt += $(if $(and $(calls),$(CONFIG_KRETPROBES)),,latency/%)
unbuilt += $(if $(CONFIG_NET),,io/netlink.c io/subscribers.c)
linux-sources := $(filter-out $(unbuilt),$(patsubst $(top)module/linux/%,%, \
	$(sort $(wildcard $(top)module/linux/*.c $(top)module/linux/*/*.c))))

profbuf-y := $(addprefix module/core/,clang.o cost.o encoder.o gcc_table.o object.o plugin_table.o \
	stacks.o table.o values.o)
profbuf-y += $(linux-sources:%.c=module/linux/%.o)

ccflags-y := $(addprefix -I$(top),include module/core module/linux) -I$(obj)
# Before 5.18, the kernel is C89.
ccflags-y += $(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11)
# guard() declares a variable.
ccflags-y += -Wno-declaration-after-statement
ccflags-y += -DPROFBUF_HAVE_DECODER=$(if $(decoder),1,0)
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# These are a few loops over every counter, which -Os makes half as fast.
CFLAGS_module/linux/coverage/fast_encode.o := -O2
CFLAGS_module/linux/coverage/counter_map.o := -O2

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
