// SPDX-License-Identifier: GPL-2.0
/*
 * The list of the kinds of data, and the module's init and exit.
 */
#include "io/io.h"
#include "kind.h"

#define HAVE_CALLS (IS_ENABLED(CONFIG_KALLSYMS) && IS_ENABLED(CONFIG_DYNAMIC_FTRACE))

#define ADD_KIND(name, configured)                                \
	do {                                                      \
		extern struct profbuf_kind profbuf_##name##_kind; \
		if (configured)                                   \
			profbuf_kind_add(&profbuf_##name##_kind); \
	} while (0)

static void __init add_kinds(void)
{
	/* First, because its layouts help to tell which image a module belongs to. */
	ADD_KIND(coverage, true);
	ADD_KIND(timers, true);
	ADD_KIND(values, true);
	ADD_KIND(samples, IS_ENABLED(CONFIG_KALLSYMS));
	ADD_KIND(waits, IS_ENABLED(CONFIG_KALLSYMS) && IS_ENABLED(CONFIG_TRACEPOINTS));
	ADD_KIND(latency, HAVE_CALLS && IS_ENABLED(CONFIG_KRETPROBES));
	/* After any other whose enable() can fail: to undo a glob, all globs stop for a moment. */
	ADD_KIND(calls, HAVE_CALLS);

	/* The layers that kinds share. The tables exit first: their work item drains every kind. */
	ADD_KIND(callers, PROFBUF_HAVE_DECODER);
	ADD_KIND(stacks, IS_ENABLED(CONFIG_KALLSYMS));
	ADD_KIND(durations, true);
	ADD_KIND(tables, true);
}

static int __init profbuf_module_init(void)
{
	int err;

	add_kinds();
	err = profbuf_recording_init() ?: profbuf_panic_init();
	if (err)
		goto err_recording;
	err = profbuf_netlink_init();
	if (err)
		goto err_panic;
	err = profbuf_device_init();
	if (err)
		goto err_netlink;
	profbuf_netlink_open();
	return 0;

err_netlink:
	profbuf_netlink_uninit();
err_panic:
	profbuf_panic_uninit();
err_recording:
	profbuf_recording_uninit();
	if (IS_BUILTIN(CONFIG_PROFBUF))
		profbuf_loads_refuse();
	return err;
}

static void __exit profbuf_module_exit(void)
{
	profbuf_device_uninit();
	profbuf_netlink_uninit();
	profbuf_panic_uninit();
	profbuf_recording_uninit();
}

/* Built in, this comes after misc devices and netlink, and before any module can load. */
fs_initcall(profbuf_module_init);
module_exit(profbuf_module_exit);

MODULE_LICENSE("GPL");
MODULE_DESCRIPTION("Coverage, call graphs and samples for modules on a stock kernel");
