// SPDX-License-Identifier: GPL-2.0
/*
 * Narrows a task's fail-nth to profbuf's part in loading or unloading a module: its
 * notifier, and an init function. The loader's own allocations are many times more.
 * This must be loaded before profbuf, whose notifier has the same priority.
 */
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

static unsigned int nth;
module_param(nth, uint, 0600);
MODULE_PARM_DESC(nth, "Counts down as fail-nth does");

static struct tracepoint *init_start, *init_finish;
static bool armed;

static void arm(void)
{
	armed = true;
	current->fail_nth = nth;
	current->make_it_fail = nth > 0;
}

static void disarm(void)
{
	armed = false;
	nth = current->fail_nth;
	current->fail_nth = 0;
	current->make_it_fail = 0;
}

/* When profbuf refuses a module, the chain stops there, and then this is told again. */
static int before_profbuf(struct notifier_block *block, unsigned long state, void *mod)
{
	if (armed)
		disarm();
	else
		arm();
	return NOTIFY_DONE;
}

static int after_profbuf(struct notifier_block *block, unsigned long state, void *mod)
{
	disarm();
	return NOTIFY_DONE;
}

static void before_init(void *data, initcall_t function)
{
	arm();
}

static void after_init(void *data, initcall_t function, int result)
{
	disarm();
}

static struct notifier_block first = { .notifier_call = before_profbuf, .priority = INT_MAX };
static struct notifier_block next = { .notifier_call = after_profbuf, .priority = INT_MAX - 1 };

static void find_tracepoints(struct tracepoint *tracepoint, void *data)
{
	if (!strcmp(tracepoint->name, "initcall_start"))
		init_start = tracepoint;
	if (!strcmp(tracepoint->name, "initcall_finish"))
		init_finish = tracepoint;
}

/* Shows that kmemleak can see a leak. There are several, since a stale pointer can hide one. */
static int leak(const char *value, const struct kernel_param *param)
{
	for (int i = 0; i < 16; i++) {
		if (!kstrdup(value, GFP_KERNEL))
			return -ENOMEM;
	}
	return 0;
}
module_param_call(leak, leak, NULL, NULL, 0200);

/* It cannot be unloaded, and a guest in which it fails to load ends. */
static int __init pbfault_init(void)
{
	for_each_kernel_tracepoint(find_tracepoints, NULL);
	if (WARN_ON(!init_start || !init_finish))
		return -ENOENT;
	WARN_ON(tracepoint_probe_register(init_start, before_init, NULL));
	WARN_ON(tracepoint_probe_register(init_finish, after_init, NULL));
	register_module_notifier(&first);
	return register_module_notifier(&next);
}

module_init(pbfault_init);
MODULE_DESCRIPTION("Aims fault injection at profbuf");
MODULE_LICENSE("GPL");
