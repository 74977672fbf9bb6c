/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Differences between kernel releases. The oldest supported is 6.1.
 */
#ifndef PROFBUF_COMPAT_H
#define PROFBUF_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/version.h>
#include <net/genetlink.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "profbuf needs Linux 6.1 or later"
#endif

struct profbuf_range {
	unsigned long base;
	unsigned long size;
};

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 4, 0)

static inline struct profbuf_range module_text(const struct module *mod, bool init)
{
	const struct module_layout *layout = init ? &mod->init_layout : &mod->core_layout;

	return (struct profbuf_range){ (unsigned long)layout->base, layout->text_size };
}

static inline struct profbuf_range module_rodata(const struct module *mod)
{
#ifdef CONFIG_ARCH_WANTS_MODULES_DATA_IN_VMALLOC
	return (struct profbuf_range){ (unsigned long)mod->data_layout.base,
				       mod->data_layout.ro_size };
#else
	const struct module_layout *layout = &mod->core_layout;

	return (struct profbuf_range){ (unsigned long)layout->base + layout->text_size,
				       layout->ro_size - layout->text_size };
#endif
}

#else

static inline struct profbuf_range module_range(const struct module *mod, enum mod_mem_type type)
{
	return (struct profbuf_range){ (unsigned long)mod->mem[type].base, mod->mem[type].size };
}

static inline struct profbuf_range module_text(const struct module *mod, bool init)
{
	return module_range(mod, init ? MOD_INIT_TEXT : MOD_TEXT);
}

static inline struct profbuf_range module_rodata(const struct module *mod)
{
	return module_range(mod, MOD_RODATA);
}

#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 6, 0)
#define genl_dump_attrs(cb) (genl_dumpit_info(cb)->attrs)
#else
#define genl_dump_attrs(cb) (genl_info_dump(cb)->attrs)
#endif

/* Without the locks that the kernel's own iterators ask for. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define for_each_console_in_panic(console) for_each_console(console)
#else
#define for_each_console_in_panic(console) hlist_for_each_entry(console, &console_list, node)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 7, 0)
#define CONSOLE_SUSPENDED 0
#define CONSOLE_NBCON 0
#else
#define CONSOLE_SUSPENDED CON_SUSPENDED
#define CONSOLE_NBCON CON_NBCON
#endif

/* Where a listener cannot be asked for CAP_SYS_ADMIN, CAP_NET_ADMIN has to do. */
#ifndef GENL_MCAST_CAP_SYS_ADMIN
#define GENL_MCAST_CAP_SYS_ADMIN GENL_UNS_ADMIN_PERM
#endif

/*
 * The instruction that ftrace patches, for an entry of a module's ftrace_callsites.
 * From 6.3 on, arm64's ftrace_call_adjust() is neither inline nor exported. ftrace
 * would also take the start of the function, but only if that has a symbol.
 */
#if defined(CONFIG_ARM64) && LINUX_VERSION_CODE >= KERNEL_VERSION(6, 3, 0)
#include <asm/insn.h>

static inline unsigned long ftrace_site(unsigned long entry)
{
	const __le32 *insn = (const __le32 *)entry;

	if (!IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_ARGS))
		return entry;
	/* Then the entry is a pointer's room before the function, and so before any BTI. */
	if (IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_CALL_OPS)) {
		insn += 2;
		if (IS_ENABLED(CONFIG_ARM64_BTI_KERNEL) && aarch64_insn_is_bti(le32_to_cpup(insn)))
			insn++;
	}
	/* The first instruction saves the link register, and the second calls. */
	return (unsigned long)(insn + 1);
}
#else
#define ftrace_site(entry) ftrace_call_adjust(entry)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
#define hrtimer_setup(timer, callback, clock, mode) \
	do {                                        \
		struct hrtimer *t = (timer);        \
                                                    \
		hrtimer_init(t, clock, mode);       \
		t->function = callback;             \
	} while (0)
#endif

#endif
