// SPDX-License-Identifier: GPL-2.0
/*
 * Prints a last snapshot when the kernel panics. It calls the console drivers itself, as kdb does.
 *
 * printk() would only queue the lines in an NMI, or if a stopped CPU holds the
 * console lock. A capture is often larger than the log buffer, so it would then lose
 * its own start, and in any case push out the report that kdump and pstore are for.
 * The log level could hide it too.
 */
#include <linux/delay.h>
#include <linux/nmi.h>

#include "compat/console.h"
#include "io/io.h"

/* For profbuf_alloc(): room for some ten thousand arcs and names that no snapshot has seen yet. */
#define RESERVE_SIZE SZ_1M

/* Netconsole has no flow control, and its receiver would drop most of a burst of lines. */
#define PACKET_GAP_US 200

static bool dump_on_panic;
module_param(dump_on_panic, bool, 0444);
MODULE_PARM_DESC(dump_on_panic, "Print a text capture on the console if the kernel panics");

/* A serial line takes about ten seconds for these, and the totals' seal has to wait. */
static unsigned int panic_interval_bytes = SZ_64K;
module_param(panic_interval_bytes, uint, 0644);
MODULE_PARM_DESC(panic_interval_bytes, "How much of the newest closed intervals a panic prints");

/* On a screen or in one of pstore's small rings, a capture would push the report out. */
static bool holds_little(const char *name)
{
	return !strcmp(name, "tty") || !strcmp(name, "ramoops") || !strcmp(name, "pstore_blk");
}

static bool is_wanted(struct console *console)
{
	/* Unlike a serial driver, netconsole would wait for ever for a stopped CPU's locks. */
	if (!console->device && console_was_interrupted(console))
		return false;
	return (console->flags & (CON_ENABLED | CON_SUSPENDED)) == CON_ENABLED &&
	       !holds_little(console->name);
}

/* panic() has raised oops_in_progress, so a serial driver does not wait for its port's lock. */
static long write_line(void *context, const void *line, size_t size)
{
	struct console *console;

	for_each_console_in_panic(console) {
		if (!is_wanted(console))
			continue;
		console_write_in_panic(console, line, size);
		if (!console->device)
			udelay(PACKET_GAP_US);
	}
	touch_nmi_watchdog();
	return size;
}

static int dump(struct notifier_block *block, unsigned long event, void *message)
{
	static const struct profbuf_sink sink = { write_line, NULL, PROFBUF_TEXT };
	static u8 line[PROFBUF_TEXT_LINE];
	struct profbuf_encoder enc = { .sink = &sink, .buffer = line, .size = sizeof(line) };

	/* Had the dump itself crashed, a second attempt would only do the same. */
	if (profbuf.panicking)
		return NOTIFY_DONE;
	profbuf.panicking = true;
	profbuf_snapshot_in_panic(&enc, READ_ONCE(panic_interval_bytes));
	profbuf_flush(&enc);
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = dump };

int profbuf_panic_init(void)
{
	if (!dump_on_panic)
		return 0;
	profbuf.reserve = kvzalloc(RESERVE_SIZE, GFP_KERNEL);
	if (!profbuf.reserve)
		return -ENOMEM;
	profbuf.reserve_size = RESERVE_SIZE;
	return atomic_notifier_chain_register(&panic_notifier_list, &notifier);
}

void profbuf_panic_uninit(void)
{
	if (profbuf.reserve)
		atomic_notifier_chain_unregister(&panic_notifier_list, &notifier);
	kvfree(profbuf.reserve);
}
