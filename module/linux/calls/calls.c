// SPDX-License-Identifier: GPL-2.0
/*
 * Calls, counted through ftrace: into the modules that are selected, and into the built-in
 * functions that match a glob.
 *
 * An ftrace_ops with an empty filter traces the whole kernel, and freeing text does
 * not clean a private filter, whose addresses would then match in the next module.
 * So a load's text and its init text each have an ftrace_ops, which is registered
 * once its filter is set and dropped whole before the text is freed.
 */
#include <linux/ctype.h>

#include "calls/function_list.h"
#include "tables/tables.h"

/* The data in each load. profbuf.lock protects it. */
struct module_hooks {
	/* For each section, while calls are on and it has functions. */
	struct ftrace_ops *ops[PROFBUF_NR_SECTIONS];
	/* @ops have seen every call into the module that the globs' tables hold. */
	bool complete;
};

/* The data in each image. profbuf.lock protects it. */
struct image_hooks {
	struct profbuf_function_list functions;
	/* Its functions that ftrace refused, while calls were on. */
	u32 unhooked;
	/* Calls have been on in this recording, so snapshots have @functions. */
	bool started;
};

extern struct profbuf_kind profbuf_calls_kind;

/* NULL while no glob is on. */
static struct ftrace_ops *glob_ops;

/* A request failed while it was adding globs, so the filter may have some that are not selected. */
static bool stale_filter;

static struct module_hooks *hooks_of(const struct profbuf_load *load)
{
	return profbuf_load_data(load, &profbuf_calls_kind);
}

static bool is_hooked(const struct profbuf_load *load)
{
	return hooks_of(load)->ops[PROFBUF_SECTION_TEXT] ||
	       hooks_of(load)->ops[PROFBUF_SECTION_INIT];
}

static struct image_hooks *image_hooks_of(const struct profbuf_image *image)
{
	return profbuf_image_data(image, &profbuf_calls_kind);
}

/* ftrace lets a glob match in modules too, whose own hooks would count the call again. */
static bool discard_if_in_module(const struct profbuf_slot *slot)
{
	struct profbuf_location where;

	if (!profbuf_locate(&where, slot->to) || !where.load->mod)
		return false;
	if (!hooks_of(where.load)->complete)
		profbuf.losses[PROFBUF_LOSS_GLOB_IN_MODULE] += slot->count;
	return true;
}

static DEFINE_PER_CPU(struct profbuf_table *, module_table);
static DEFINE_PER_CPU(struct profbuf_table *, glob_table);

static struct profbuf_tables module_tables = {
	.local = &module_table,
	.record = PROFBUF_RECORD_ARCS,
	.loss = PROFBUF_LOSS_CALLS,
};

static struct profbuf_tables glob_tables = {
	.local = &glob_table,
	.record = PROFBUF_RECORD_ARCS,
	.loss = PROFBUF_LOSS_CALLS,
	/* A glob could match the lock that generic atomics take, and the hook would recurse. */
	.local_only = IS_ENABLED(CONFIG_GENERIC_ATOMIC64),
	.discard = discard_if_in_module,
};

static void notrace module_hook(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
				struct ftrace_regs *regs)
{
	profbuf_tables_count(&module_tables, &module_table, parent_ip, ip);
}

static void notrace glob_hook(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			      struct ftrace_regs *regs)
{
	profbuf_tables_count(&glob_tables, &glob_table, parent_ip, ip);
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
static int register_ops(struct ftrace_ops **home, struct ftrace_ops *ops,
			struct profbuf_tables *tables, int err)
{
	err = err ?: profbuf_tables_prepare(tables);
	err = err ?: register_ftrace_function(ops);
	if (err)
		free_ops(ops);
	else
		*home = ops;
	return err;
}

/* For an ftrace_ops on the heap, unregistering waits until no CPU is in the hook. */
static void unregister_ops(struct ftrace_ops **home)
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

/* @ips has room for all of the module's call sites. */
static int hook_section(struct profbuf_load *load, enum profbuf_section section, unsigned long *ips,
			u32 *refused)
{
	struct ftrace_ops *ops = alloc_ops(module_hook);
	int count, err;

	if (!ops)
		return -ENOMEM;
	count = profbuf_ftrace_sites(load->mod, load->text[section], ops, ips);
	if (count <= 0) {
		free_ops(ops);
		return count;
	}
	for (int i = 0; i < count; i++) {
		*refused += !profbuf_ftrace_will_patch(ips[i]);
		cond_resched();
	}
	err = profbuf_function_list_add(&image_hooks_of(load->image)->functions, load, section, ips,
					count);
	err = err ?: ftrace_set_filter_ips(ops, ips, count, 0, 1);
	err = register_ops(&hooks_of(load)->ops[section], ops, &module_tables, err);
	load->nr_call_hooks += !err;
	return err;
}

static void calls_unhook(struct profbuf_load *load, enum profbuf_section section)
{
	load->nr_call_hooks -= !!hooks_of(load)->ops[section];
	unregister_ops(&hooks_of(load)->ops[section]);
}

/* Returns -ENOENT if ftrace knows no function in the module. */
static int hook_module(struct profbuf_load *load)
{
	u32 refused = 0, *unhooked = &image_hooks_of(load->image)->unhooked;
	unsigned long *ips;
	int err;

	ips = kvmalloc_array(load->mod->num_ftrace_callsites, sizeof(*ips), GFP_KERNEL);
	if (!ips)
		return -ENOMEM;
	err = hook_section(load, PROFBUF_SECTION_TEXT, ips, &refused);
	err = err ?: hook_section(load, PROFBUF_SECTION_INIT, ips, &refused);
	kvfree(ips);
	if (err) {
		calls_unhook(load, PROFBUF_SECTION_TEXT);
		return err;
	}
	*unhooked = max(*unhooked, refused);
	return is_hooked(load) ? 0 : -ENOENT;
}

static int hook_load(struct profbuf_load *load)
{
	int err;

	if (!load->mod)
		return 0;
	err = is_hooked(load) ? 0 : hook_module(load);
	if (!err && !hooks_of(load)->complete) {
		profbuf_drain(); /* of the calls that only a glob saw */
		hooks_of(load)->complete = true;
	}
	return err;
}

/* A request that fails never gets here, so it leaves no list of functions that seem uncalled. */
static int calls_start(struct profbuf_load *load)
{
	int err = hook_load(load);

	if (!err)
		image_hooks_of(load->image)->started = true;
	return err;
}

static void calls_stop(struct profbuf_load *load)
{
	hooks_of(load)->complete = false;
	calls_unhook(load, PROFBUF_SECTION_INIT);
	calls_unhook(load, PROFBUF_SECTION_TEXT);
}

/* Returns -ENOENT if @glob matches no function. */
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

static int check_glob(struct profbuf_request *request, const char *glob)
{
	struct ftrace_ops *ops = alloc_ops(glob_hook);
	int err;

	if (!ops)
		return -ENOMEM;
	err = filter_glob(ops, glob);
	free_ops(ops);
	if (err == -ENOENT)
		profbuf_refuse(request, err, "the glob matches no function that ftrace can see",
			       glob);
	return err;
}

static int calls_check(struct profbuf_request *request)
{
	int err = 0;

	for_each_selector(selector, &request->selection) {
		if (selector->glob)
			err = check_glob(request, selector->name);
		else if (request->what & PROFBUF_CALLS &&
			 !strcmp(selector->name, PROFBUF_KERNEL_NAME))
			err = profbuf_refuse(request, -EINVAL,
					     "calls in vmlinux are chosen with --functions GLOB",
					     NULL);
		if (err)
			break;
	}
	return err;
}

/* Does nothing for a selector that is no glob for calls. */
static int add_glob(const struct profbuf_selector *selector)
{
	struct ftrace_ops *ops;
	int err;

	if (!selector->glob || !(selector->what & PROFBUF_CALLS))
		return 0;
	ops = glob_ops ?: alloc_ops(glob_hook);
	if (!ops)
		return -ENOMEM;
	/* Twice, since ftrace_set_filter() reports success when an allocation fails half way. */
	err = filter_glob(ops, selector->name) ?: filter_glob(ops, selector->name);
	return glob_ops ? err : register_ops(&glob_ops, ops, &glob_tables, err);
}

static int hook_selected(struct profbuf_request *request)
{
	struct profbuf_load *load;
	int err = 0;

	for_each_load(load) {
		if (profbuf_selected(&request->selection, load) &&
		    profbuf_selected(&profbuf.selection, load) & PROFBUF_CALLS)
			err = hook_load(load);
		if (err == -ENOENT)
			profbuf_refuse(request, err,
				       "the module has no function that ftrace can see",
				       profbuf_load_name(load));
		if (err)
			return err;
	}

	/* Last, because undoing this leaves a gap. */
	for_each_selector(selector, &request->selection)
		err = err ?: add_glob(selector);
	stale_filter = err;
	return err;
}

static int calls_enable(struct profbuf_request *request)
{
	int err = hook_selected(request);

	if (err == -EBUSY)
		profbuf_refuse(request, err, "set kernel.ftrace_enabled to 1 first", NULL);
	return err;
}

/* ftrace cannot take one glob out of a filter, so those that are still selected start again. */
static void calls_disable(void)
{
	if (profbuf.selection.count && !stale_filter)
		return;
	stale_filter = false;
	unregister_ops(&glob_ops);
	for_each_selector(selector, &profbuf.selection) {
		selector->unstarted = add_glob(selector);
		if (selector->glob && selector->what & PROFBUF_CALLS)
			profbuf.losses[PROFBUF_LOSS_UNRECORDED]++;
	}
}

static void calls_describe(struct profbuf_image *image, struct profbuf_encoder *enc)
{
	const struct image_hooks *hooks = image_hooks_of(image);

	profbuf_encode_loss(enc, image, 0, PROFBUF_LOSS_UNHOOKED, hooks->unhooked);
	if (hooks->started)
		profbuf_function_list_encode(&hooks->functions, image, enc);
}

static void calls_status(struct profbuf_image *image, struct profbuf_image_status *line,
			 struct profbuf_status *status)
{
	line->unhooked = image_hooks_of(image)->unhooked;
	if (image->load && image->load->mod && !is_hooked(image->load))
		line->what &= ~PROFBUF_CALLS;
}

static void calls_reset(struct profbuf_image *image)
{
	if (is_hooked(image->load))
		return;
	image_hooks_of(image)->unhooked = 0;
	image_hooks_of(image)->started = false;
}

static void calls_free(struct profbuf_image *image)
{
	profbuf_function_list_free(&image_hooks_of(image)->functions);
}

PROFBUF_KIND(calls) = {
	.image_size = sizeof(struct image_hooks),
	.load_size = sizeof(struct module_hooks),
	.flag = PROFBUF_CALLS,
	.unhook = calls_unhook,
	.check = calls_check,
	.enable = calls_enable,
	.disable = calls_disable,
	.start = calls_start,
	.stop = calls_stop,
	.describe = calls_describe,
	.status = calls_status,
	.reset = calls_reset,
	.free = calls_free,
};
