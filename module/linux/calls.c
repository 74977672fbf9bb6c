// SPDX-License-Identifier: GPL-2.0
/*
 * Arcs, through ftrace.
 *
 * An ftrace_ops with an empty filter traces the whole kernel, and unloading a
 * module does not clean a private filter. So each load has an ftrace_ops of its
 * own, which is registered only once its filter is set.
 */
#include <linux/ftrace.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <uapi/profbuf.h>

#include "calls.h"
#include "tables.h"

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
		ops->flags = FTRACE_OPS_FL_PERMANENT;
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
	unregister_ftrace_function(*home);
	free_ops(*home);
	*home = NULL;
}

/* One address in init text that is gone would make ftrace refuse them all. */
static int filter_module(struct ftrace_ops *ops, const struct profbuf_load *load)
{
	const struct module *mod = load->mod;
	unsigned int count = 0;
	unsigned long *ips;
	int err;

	ips = kvmalloc_array(mod->num_ftrace_callsites, sizeof(*ips), GFP_KERNEL);
	if (!ips)
		return -ENOMEM;
	for (unsigned int i = 0; i < mod->num_ftrace_callsites; i++) {
		unsigned long ip = ftrace_call_adjust(mod->ftrace_callsites[i]);
		struct profbuf_place place;

		if (profbuf_load_locate(&place, ip) && place.load == load)
			ips[count++] = ip;
	}
	err = count ? ftrace_set_filter_ips(ops, ips, count, 0, 1) : -ENOENT;
	kvfree(ips);
	return err;
}

/* Returns -ENOENT if ftrace knows no function in the module. */
int profbuf_calls_attach(struct profbuf_load *load)
{
	struct ftrace_ops *ops;

	if (load->ops)
		return 0;
	ops = alloc_ops(module_hook);
	if (!ops)
		return -ENOMEM;
	return enable_ops(&load->ops, ops, PROFBUF_SOURCE_MODULES, filter_module(ops, load));
}

void profbuf_calls_detach(struct profbuf_load *load)
{
	disable_ops(&load->ops);
}

static int filter_glob(struct ftrace_ops *ops, const char *glob)
{
	char copy[PROFBUF_NAME_SIZE]; /* ftrace writes to it */
	int err;

	/* To ftrace this means "remove", which could leave the filter empty. */
	if (glob[0] == '!')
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

int profbuf_calls_add_glob(const char *glob)
{
	struct ftrace_ops *ops;

	if (glob_ops)
		return filter_glob(glob_ops, glob);
	ops = alloc_ops(glob_hook);
	if (!ops)
		return -ENOMEM;
	return enable_ops(&glob_ops, ops, PROFBUF_SOURCE_GLOBS, filter_glob(ops, glob));
}

void profbuf_calls_drop_globs(void)
{
	disable_ops(&glob_ops);
}
