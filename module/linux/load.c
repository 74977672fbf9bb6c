// SPDX-License-Identifier: GPL-2.0
/*
 * A "load" is one insertion of a module, from insmod until its memory is freed. This file keeps
 * the list of loads, tells the kinds of data of each change, and finds the load that holds an
 * address. Hooks count bare addresses, so they are drained before any text is freed.
 */
#include <linux/anon_inodes.h>
#include <linux/delay.h>

#include "kind.h"

#define to_text_node(entry) container_of(entry, struct profbuf_text_node, node)

static __always_inline const struct profbuf_range *text_of(struct latch_tree_node *node)
{
	const struct profbuf_text_node *text = to_text_node(node);

	return &text->load->text[text - text->load->text_nodes];
}

static __always_inline bool text_less(struct latch_tree_node *a, struct latch_tree_node *b)
{
	return text_of(a)->base < text_of(b)->base;
}

static __always_inline int text_compare(void *key, struct latch_tree_node *node)
{
	const struct profbuf_range *text = text_of(node);
	unsigned long address = (unsigned long)key;

	return address < text->base ? -1 : address - text->base >= READ_ONCE(text->size);
}

/*
 * As in the kernel's own mod_tree, the latch lets an interrupt or a panic search during a change.
 */
static const struct latch_tree_ops text_ops = { .less = text_less, .comp = text_compare };

/*
 * Takes logarithmic time, in any context. The caller holds profbuf.lock or the RCU read lock.
 * vmlinux comes last because its bounds may overlap modules, and may hold other code too.
 */
bool profbuf_locate(struct profbuf_location *where, unsigned long address)
{
	struct latch_tree_node *node =
		latch_tree_find((void *)address, &profbuf.text_tree, &text_ops);
	struct profbuf_load *load = node ? to_text_node(node)->load : profbuf.vmlinux;
	u32 section = node ? to_text_node(node) - load->text_nodes : PROFBUF_SECTION_TEXT;

	if (!node && !(load && profbuf_in_range(address, load->text[section])))
		return false;
	*where = (struct profbuf_location){ load, section, address - load->text[section].base };
	return true;
}

/* Whether @address is certainly in a module's text or in vmlinux. */
bool profbuf_in_image(unsigned long address)
{
	struct profbuf_location where;

	profbuf_assert_locked();
	return profbuf_locate(&where, address) && (where.load->mod || profbuf_in_vmlinux(address));
}

static void add_text(struct profbuf_load *load, enum profbuf_section section)
{
	load->text[section] = module_text(load->mod, section == PROFBUF_SECTION_INIT);
	load->text_nodes[section].load = load;
	if (load->text[section].size)
		latch_tree_insert(&load->text_nodes[section].node, &profbuf.text_tree, &text_ops);
}

static void remove_text(struct profbuf_load *load, enum profbuf_section section)
{
	if (load->mod && load->text[section].size)
		latch_tree_erase(&load->text_nodes[section].node, &profbuf.text_tree, &text_ops);
	WRITE_ONCE(load->text[section].size, 0);
}

/* Counts a loss that lasts as long as the load does, whatever is reset. */
void profbuf_load_lose(struct profbuf_load *load, enum profbuf_loss cause, u32 count)
{
	profbuf_assert_locked();
	load->losses[cause] += count;
	profbuf.losses[cause] += count;
}

static struct profbuf_load *find_load(const struct module *mod)
{
	struct profbuf_load *load;

	for_each_load(load) {
		if (load->mod == mod)
			return load;
	}
	return NULL;
}

static struct profbuf_load *add_load(struct module *mod, gfp_t flags)
{
	struct profbuf_load *load = kzalloc(profbuf.load_size, flags);

	profbuf_assert_locked();
	if (!load)
		return NULL;
	load->mod = mod;
	load->time = ktime_get_real_ns();
	if (mod)
		add_text(load, PROFBUF_SECTION_TEXT);
	else
		load->text[PROFBUF_SECTION_TEXT] = profbuf_vmlinux_bounds();
	list_add_rcu(&load->node, &profbuf.loads);
	return load;
}

static void unlist_load(struct profbuf_load *load)
{
	if (load->image)
		load->image->load = NULL;
	remove_text(load, PROFBUF_SECTION_INIT);
	remove_text(load, PROFBUF_SECTION_TEXT);
	list_del_rcu(&load->node);
}

static void free_load(struct profbuf_load *load)
{
	call_kinds_reverse(release, load);
	kfree_rcu(load, rcu);
}

static bool is_instrumented(const struct module *mod)
{
	size_t index = 0;

	return profbuf_anchor_next(mod, &index);
}

/* @listed is any module that is in the kernel's list. */
static void reap_departed(const struct module *listed)
{
	struct profbuf_load *load, *next;

	list_for_each_entry_safe(load, next, &profbuf.departed, departure) {
		if (profbuf_module_is_going(load->mod, listed))
			continue;
		list_del(&load->departure);
		free_load(load);
	}
}

static int module_coming(struct module *mod)
{
	struct profbuf_load *load;
	int err;

	/*
	 * A module that was just unloaded may have left arcs in the per-CPU tables. Drain them
	 * now, because the new module may get the same addresses.
	 */
	profbuf_drain();
	load = add_load(mod, GFP_KERNEL);
	if (!load)
		return -ENOMEM;
	add_text(load, PROFBUF_SECTION_INIT);
	err = call_kinds_checked(load, load);
	if (err) {
		call_kinds_reverse(unload, load);
		unlist_load(load);
		free_load(load);
		return err;
	}
	profbuf_apply_selection(load);
	if (load->image)
		profbuf_notify(PROFBUF_CMD_LOAD, mod->name);
	return 0;
}

/* The module was past MODULE_STATE_COMING when profbuf started, and not yet in sysfs. */
static void module_missed(struct module *mod)
{
	struct profbuf_load *load = add_load(mod, GFP_KERNEL);

	if (load)
		profbuf_apply_selection(load);
}

static void module_live(struct profbuf_load *load)
{
	call_kinds_reverse(unhook, load, PROFBUF_SECTION_INIT);
	profbuf_drain();
	remove_text(load, PROFBUF_SECTION_INIT);
}

/*
 * "modprobe -r" goes on to remove whatever the module needed, unless something else uses that, and
 * the module's counts would go with profbuf. So it gets a file that keeps profbuf in use until it
 * exits. The name is all that tells it from an rmmod that has been asked to remove both.
 */
static void outlast_modprobe(void)
{
	static const struct file_operations fops = { .owner = THIS_MODULE };

	if (!IS_BUILTIN(CONFIG_PROFBUF) && !strcmp(current->comm, "modprobe") &&
	    anon_inode_getfd("[profbuf]", &fops, NULL, O_RDONLY | O_CLOEXEC) < 0)
		pr_warn("modprobe may now remove profbuf too, with the counts\n");
}

/*
 * This comes after the exit function, and also when loading or init has failed. A parameter's
 * get() and free() can still run later, and the kernel reads the anchors' ops even after it has
 * dropped the module's reference to profbuf. So an instrumented module is tracked until it is gone.
 */
static void module_going(struct profbuf_load *load)
{
	call_kinds_reverse(unhook, load, PROFBUF_SECTION_INIT);
	call_kinds_reverse(unhook, load, PROFBUF_SECTION_TEXT);
	profbuf_drain();
	call_kinds_reverse(unload, load);
	unlist_load(load);
	if (load->image)
		profbuf_notify(PROFBUF_CMD_UNLOAD, load->mod->name);
	if (is_instrumented(load->mod)) {
		list_add(&load->departure, &profbuf.departed);
		outlast_modprobe();
	} else {
		free_load(load);
	}
}

static int module_changed(struct notifier_block *block, unsigned long state, void *mod)
{
	struct profbuf_load *load;
	int err = 0;

	guard(mutex)(&profbuf.lock);
	reap_departed(mod);
	load = find_load(mod);
	if (state == MODULE_STATE_COMING && !load)
		err = module_coming(mod);
	else if (state == MODULE_STATE_LIVE && load)
		module_live(load);
	else if (state == MODULE_STATE_LIVE)
		module_missed(mod);
	else if (state == MODULE_STATE_GOING && load)
		module_going(load);
	call_kinds(update);
	return notifier_from_errno(err);
}

/* First, because tracing's notifiers can call a module, which needs its per-CPU memory by then. */
static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
	.priority = INT_MAX,
};

/* A module that was there before profbuf is not instrumented, so the kinds' load() is skipped. */
static int adopt_module(struct module *mod)
{
	return find_load(mod) || add_load(mod, GFP_ATOMIC) ? 0 : -ENOMEM;
}

static int __init add_vmlinux(void)
{
	guard(mutex)(&profbuf.lock);
	profbuf.vmlinux = add_load(NULL, GFP_KERNEL);
	return profbuf.vmlinux ? call_kinds_checked(load, profbuf.vmlinux) : -ENOMEM;
}

/* Even a failure needs profbuf_loads_uninit(). */
int __init profbuf_loads_init(void)
{
	int err = add_vmlinux() ?: register_module_notifier(&module_notifier);

	if (err)
		return err;
	guard(mutex)(&profbuf.lock);
	return profbuf_visit_modules(adopt_module);
}

/* All recording has been stopped. When this returns, no instrumented module can run a hook. */
void profbuf_loads_uninit(void)
{
	struct profbuf_load *load, *next;

	mutex_lock(&profbuf.lock);
	profbuf.exiting = true;
	mutex_unlock(&profbuf.lock);
	unregister_module_notifier(&module_notifier);

	guard(mutex)(&profbuf.lock);
	profbuf.vmlinux = NULL;
	list_for_each_entry_safe(load, next, &profbuf.loads, node) {
		unlist_load(load);
		free_load(load);
	}
	while (!list_empty(&profbuf.departed)) {
		msleep(20);
		reap_departed(THIS_MODULE);
	}
	call_kinds(update);
}

static int refuse_instrumented(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *mod = data;

	if (state != MODULE_STATE_COMING || !is_instrumented(mod))
		return NOTIFY_DONE;
	pr_err("%s: it is instrumented, and profbuf failed to start at boot\n", mod->name);
	return notifier_from_errno(-ENODEV);
}

/* Built in, profbuf exports its symbols even if it cannot start and set up a module's counters. */
void __init profbuf_loads_refuse(void)
{
	static struct notifier_block notifier = { .notifier_call = refuse_instrumented };

	register_module_notifier(&notifier);
}
