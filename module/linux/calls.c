// SPDX-License-Identifier: GPL-2.0
/*
 * Arcs, through ftrace.
 *
 * An ftrace_ops with an empty filter traces the whole kernel, and freeing text does
 * not clean a private filter, whose addresses would then match in the next module.
 * So a load's text and its init text each have an ftrace_ops, which is registered
 * once its filter is set and dropped whole before the text is freed.
 */
#include <linux/ctype.h>
#include <linux/ftrace.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <uapi/profbuf.h>

#include "calls.h"
#include "code.h"
#include "image.h"
#include "symbols.h"
#include "tables.h"

/* In bytes. The most is on PA-RISC. */
#define MAX_ADJUSTMENT 32

#define THUMB_BIT ((unsigned long)IS_ENABLED(CONFIG_THUMB2_KERNEL))

/* NULL while no glob is on. */
static struct ftrace_ops *glob_ops;

static void notrace module_hook(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
				struct ftrace_regs *regs)
{
	profbuf_tables_count(PROFBUF_SOURCE_MODULES, parent_ip, ip);
}

static void notrace glob_hook(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			      struct ftrace_regs *regs)
{
	profbuf_tables_count(PROFBUF_SOURCE_GLOBS, parent_ip, ip);
}

static struct ftrace_ops *alloc_ops(ftrace_func_t hook)
{
	struct ftrace_ops *ops = kzalloc(sizeof(*ops), GFP_KERNEL);

	if (ops) {
		ops->func = hook;
		/* Otherwise the kernel.ftrace_enabled sysctl could drop calls uncounted. */
		ops->flags = FTRACE_OPS_FL_PERMANENT | FTRACE_OPS_FL_RECURSION_SAFE;
	}
	return ops;
}

static void free_ops(struct ftrace_ops *ops)
{
	ftrace_free_filter(ops);
	kfree(ops);
}

/* Takes @ops, whose filter was set with the result @err, and on success stores it in @home. */
static int enable_ops(struct ftrace_ops **home, struct ftrace_ops *ops, enum profbuf_source source,
		      int err)
{
	err = err ?: profbuf_tables_prepare(source);
	err = err ?: register_ftrace_function(ops);
	if (err)
		free_ops(ops);
	else
		*home = ops;
	return err;
}

/* For an ftrace_ops on the heap, unregistering waits until no CPU is in the hook. */
static void disable_ops(struct ftrace_ops **home)
{
	if (!*home)
		return;
	/* An ftrace that has shut itself down goes on calling the hook for ever. */
	if (!unregister_ftrace_function(*home))
		free_ops(*home);
	else if (try_module_get(THIS_MODULE))
		pr_err("ftrace cannot remove a hook, so profbuf must stay loaded\n");
	else
		pr_crit("ftrace cannot remove a hook, and profbuf is already going; reboot\n");
	*home = NULL;
}

/*
 * Returns how many of the module's call sites are in @text, and stores them in @ips.
 *
 * The instruction that ftrace patches can be a little way past the address that the module
 * lists. Most architectures do not export ftrace_call_adjust(), so this asks ftrace about
 * each candidate, in the filter of the unregistered @ops.
 */
static int find_call_sites(const struct module *mod, const struct profbuf_range *text,
			   struct ftrace_ops *ops, unsigned long *ips)
{
	int count = 0;

	for (unsigned int i = 0; i < mod->num_ftrace_callsites; i++) {
		unsigned long first = mod->ftrace_callsites[i] & ~THUMB_BIT;

		if (first - text->base >= text->size)
			continue;
		for (unsigned long ip = first; ip <= first + MAX_ADJUSTMENT; ip += sizeof(u32)) {
			int err;

			/*
			 * ftrace takes a symbol's start for any site within it. In a stripped
			 * module that can be the site of a function that follows.
			 */
			if (IS_ENABLED(CONFIG_ARM64))
				ip = profbuf_code_hook(ip) ?: ip;
			err = ftrace_set_filter_ip(ops, ip, 0, 1);
			if (err == -EINVAL)
				continue;
			if (err)
				return err;
			ips[count++] = ip;
			break;
		}
		cond_resched();
	}
	return count;
}

/*
 * ftrace takes a site that is not at the start of a symbol for that of a discarded weak function.
 * It accepts such a site in a filter, but never patches it. strip can leave real functions so.
 */
static u32 count_refused(const unsigned long *ips, int count)
{
	struct profbuf_range symbol;
	u32 refused = 0;

	for (int i = 0; FTRACE_NEEDS_SYMBOLS && i < count; i++) {
		refused += !profbuf_symbols_name(ips[i], &symbol) ||
			   ips[i] - symbol.base > FTRACE_MCOUNT_MAX_OFFSET;
		cond_resched();
	}
	return refused;
}

static int attach_section(struct profbuf_load *load, enum profbuf_section section,
			  unsigned long *ips, u32 *refused)
{
	struct ftrace_ops *ops = alloc_ops(module_hook);
	int count;

	if (!ops)
		return -ENOMEM;
	count = find_call_sites(load->mod, &load->text[section], ops, ips);
	if (count <= 0) {
		free_ops(ops);
		return count;
	}
	*refused += count_refused(ips, count);
	return enable_ops(&load->ops[section], ops, PROFBUF_SOURCE_MODULES,
			  ftrace_set_filter_ips(ops, ips, count, 0, 1));
}

/* Returns -ENOENT if ftrace knows no function in the module, which must have an image. */
int profbuf_calls_attach(struct profbuf_load *load)
{
	unsigned long *ips;
	u32 refused = 0;
	int err;

	if (profbuf_load_hooked(load))
		return 0;
	ips = kvmalloc_array(load->mod->num_ftrace_callsites, sizeof(*ips), GFP_KERNEL);
	if (!ips)
		return -ENOMEM;
	err = attach_section(load, PROFBUF_SECTION_TEXT, ips, &refused) ?:
		      attach_section(load, PROFBUF_SECTION_INIT, ips, &refused);
	kvfree(ips);
	if (err)
		profbuf_calls_detach(load);
	else
		load->image->unhooked = max(load->image->unhooked, refused);
	return err ?: profbuf_load_hooked(load) ? 0 : -ENOENT;
}

void profbuf_calls_detach_init(struct profbuf_load *load)
{
	disable_ops(&load->ops[PROFBUF_SECTION_INIT]);
}

void profbuf_calls_detach(struct profbuf_load *load)
{
	profbuf_calls_detach_init(load);
	disable_ops(&load->ops[PROFBUF_SECTION_TEXT]);
}

static int filter_glob(struct ftrace_ops *ops, const char *glob)
{
	char copy[PROFBUF_NAME_SIZE]; /* ftrace writes to it */
	int err;

	/* To ftrace, these mean "remove", which could empty the filter, and "the nth function". */
	if (glob[0] == '!' || isdigit(glob[0]))
		return -ENOENT;
	strscpy(copy, glob, sizeof(copy));
	err = ftrace_set_filter(ops, copy, strlen(copy), 0);
	return err == -EINVAL ? -ENOENT : err;
}

/* Returns -ENOENT if @glob matches no function. */
int profbuf_calls_check_glob(const char *glob)
{
	struct ftrace_ops *ops = alloc_ops(glob_hook);
	int err;

	if (!ops)
		return -ENOMEM;
	err = filter_glob(ops, glob);
	free_ops(ops);
	return err;
}

/* Twice, since ftrace_set_filter() reports success when an allocation fails half way. */
static int extend_filter(struct ftrace_ops *ops, const char *glob)
{
	return filter_glob(ops, glob) ?: filter_glob(ops, glob);
}

int profbuf_calls_add_glob(const char *glob)
{
	struct ftrace_ops *ops;

	if (glob_ops)
		return extend_filter(glob_ops, glob);
	ops = alloc_ops(glob_hook);
	if (!ops)
		return -ENOMEM;
	return enable_ops(&glob_ops, ops, PROFBUF_SOURCE_GLOBS, extend_filter(ops, glob));
}

void profbuf_calls_drop_globs(void)
{
	disable_ops(&glob_ops);
}
