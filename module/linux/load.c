// SPDX-License-Identifier: GPL-2.0
/*
 * Follows modules as they come and go. The tables hold bare addresses, so they
 * are drained before any text is freed and its addresses are used again.
 */
#include <linux/delay.h>
#include <linux/kobject.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "anchor.h"
#include "callers.h"
#include "calls.h"
#include "control.h"
#include "image.h"
#include "load.h"
#include "netlink.h"
#include "percpu.h"
#include "tables.h"
#include "vmlinux.h"

LIST_HEAD(profbuf_loads);

/*
 * Instrumented modules that are past MODULE_STATE_GOING. Their parameters' get() and free()
 * can still run, and the kernel reads the anchors' ops, even after it has let go of profbuf.
 */
static LIST_HEAD(departed);

/* Last in the list, because its text may seem to overlap modules. */
static struct profbuf_load kernel;

/* The caller holds profbuf_lock or the RCU read lock. */
bool profbuf_load_locate(struct profbuf_place *place, unsigned long address)
{
	struct profbuf_load *load;

	list_for_each_entry_rcu(load, &profbuf_loads, node,
				lockdep_is_held(&profbuf_lock) || oops_in_progress) {
		for (u32 section = 0; section < ARRAY_SIZE(load->text); section++) {
			unsigned long offset = address - load->text[section].base;

			if (offset < READ_ONCE(load->text[section].size)) {
				*place = (struct profbuf_place){ load, section, offset };
				return true;
			}
		}
	}
	return false;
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

static struct profbuf_load *add_load(struct module *mod, bool with_init, gfp_t flags)
{
	struct profbuf_load *load = kzalloc(sizeof(*load), flags);

	if (!load)
		return NULL;
	load->mod = mod;
	load->params = mod->kp;
	load->nr_params = mod->num_kp;
	load->time = ktime_get_real_ns();
	load->text[PROFBUF_SECTION_TEXT] = module_text(mod, false);
	if (with_init)
		load->text[PROFBUF_SECTION_INIT] = module_text(mod, true);
	list_add_rcu(&load->node, &profbuf_loads);
	return load;
}

static void unlist_load(struct profbuf_load *load)
{
	list_del_rcu(&load->node);
	kvfree(load->references);
}

static void remove_load(struct profbuf_load *load)
{
	unlist_load(load);
	if (load != &kernel)
		kfree_rcu(load, rcu);
}

static bool is_instrumented(const struct profbuf_load *load)
{
	size_t index = 0;

	return profbuf_anchor_next(load, &index);
}

bool profbuf_load_timed(const struct profbuf_load *load)
{
	const struct profbuf_anchor *anchor;

	for_each_anchor(anchor, load) {
		if (anchor->timed)
			return true;
	}
	return false;
}

/* The head of the kernel's list is not exported, but any @member of the ring will do. */
static bool lingers(const struct module *mod, const struct module *member)
{
	const struct list_head *at = &member->list;
	bool found = false;

	rcu_read_lock();
	while ((at = rcu_dereference(list_next_rcu(at))) != &member->list) {
		/* In an earlier state, it is another module at the same address. */
		if (at == &mod->list && READ_ONCE(mod->state) >= MODULE_STATE_GOING)
			found = true;
	}
	rcu_read_unlock();
	return found;
}

static void reap_departed(const struct module *member)
{
	struct profbuf_load *load, *next;

	list_for_each_entry_safe(load, next, &departed, departure) {
		if (lingers(load->mod, member))
			continue;
		list_del(&load->departure);
		profbuf_percpu_free(load->percpu);
		kfree_rcu(load, rcu);
	}
}

static int module_coming(struct module *mod)
{
	struct profbuf_load *load;

	/* What a departed module added late must not pass for this one's. */
	profbuf_tables_drain();
	load = add_load(mod, true, GFP_KERNEL);
	if (!load)
		return -ENOMEM;
	load->percpu = profbuf_percpu_attach(load);
	if (IS_ERR(load->percpu)) {
		pr_err("%s: no memory for its per-CPU counters\n", mod->name);
		remove_load(load);
		return -ENOMEM;
	}
	profbuf_image_cover(load);
	profbuf_image_time(load);
	profbuf_control_apply(load);
	if (load->image)
		profbuf_netlink_announce(PROFBUF_CMD_LOAD, mod->name);
	return 0;
}

/* It was past MODULE_STATE_COMING when profbuf started, and not yet in sysfs. */
static void module_missed(struct module *mod)
{
	struct profbuf_load *load = add_load(mod, false, GFP_KERNEL);

	if (load)
		profbuf_control_apply(load);
}

static void module_live(struct profbuf_load *load)
{
	profbuf_calls_detach_init(load);
	profbuf_tables_drain();
	WRITE_ONCE(load->text[PROFBUF_SECTION_INIT].size, 0);
}

/* This comes after the exit function, and also when loading or init has failed. */
static void module_going(struct profbuf_load *load)
{
	profbuf_calls_detach(load);
	profbuf_tables_drain();
	profbuf_scopes_forget(load->mod);
	profbuf_image_retire(load);
	profbuf_percpu_detach(load->percpu);
	if (load->image)
		profbuf_netlink_announce(PROFBUF_CMD_UNLOAD, load->mod->name);
	if (is_instrumented(load)) {
		unlist_load(load);
		list_add(&load->departure, &departed);
	} else {
		remove_load(load);
	}
}

static int module_changed(struct notifier_block *block, unsigned long state, void *mod)
{
	struct profbuf_load *load;
	int err = 0;

	mutex_lock(&profbuf_lock);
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
	profbuf_callers_update();
	mutex_unlock(&profbuf_lock);
	return notifier_from_errno(err);
}

/* First, because tracing's notifiers can call a module, which needs its per-CPU memory by then. */
static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
	.priority = INT_MAX,
};

/*
 * The list of modules is not exported, but sysfs has each one from just after its
 * COMING notification. One that is not GOING here still has that notification ahead.
 */
static int adopt_modules(void)
{
	struct kset *modules = profbuf_module_kset();
	struct module_kobject *entry;
	int err = 0;

	if (!modules)
		return 0;
	spin_lock(&modules->list_lock);
	list_for_each_entry(entry, &modules->list, kobj.entry) {
		struct module *mod = entry->mod;

		if (!mod || READ_ONCE(mod->state) == MODULE_STATE_GOING || find_load(mod))
			continue;
		if (!add_load(mod, false, GFP_ATOMIC))
			err = -ENOMEM;
	}
	spin_unlock(&modules->list_lock);
	return err;
}

/* Even a failure needs profbuf_loads_uninit(). */
int profbuf_loads_init(void)
{
	int err;

	profbuf_vmlinux_describe(&kernel);
	kernel.time = ktime_get_real_ns();
	list_add_rcu(&kernel.node, &profbuf_loads);

	err = register_module_notifier(&module_notifier);
	if (err)
		return err;

	mutex_lock(&profbuf_lock);
	profbuf_image_cover(&kernel);
	err = adopt_modules();
	mutex_unlock(&profbuf_lock);
	return err;
}

/* Calls and samples are off. */
void profbuf_loads_uninit(void)
{
	struct profbuf_load *load, *next;

	unregister_module_notifier(&module_notifier);
	list_for_each_entry_safe(load, next, &profbuf_loads, node)
		remove_load(load);
	profbuf_callers_uninit();
	while (!list_empty(&departed)) {
		msleep(20);
		reap_departed(THIS_MODULE);
	}
	profbuf_percpu_uninit();
}

static int refuse_instrumented(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *mod = data;
	const struct profbuf_load load = { .params = mod->kp, .nr_params = mod->num_kp };

	if (state != MODULE_STATE_COMING || !is_instrumented(&load))
		return NOTIFY_DONE;
	pr_err("%s: it is instrumented, and profbuf failed to start at boot\n", mod->name);
	return notifier_from_errno(-ENODEV);
}

/* Built in, profbuf exports its symbol even if it cannot start and set up a module's counters. */
void __init profbuf_loads_refuse(void)
{
	static struct notifier_block notifier = { .notifier_call = refuse_instrumented };

	register_module_notifier(&notifier);
}
