// SPDX-License-Identifier: GPL-2.0
/*
 * The sink for a panic. It calls the console drivers itself, as kdb does.
 *
 * printk() would only queue the lines in an NMI, or if a stopped CPU holds the
 * console lock. A capture is often larger than the log buffer, so it would then lose
 * its own start, and in any case push out the report that kdump and pstore are for.
 * The log level could hide it too.
 */
#include <linux/delay.h>
#include <linux/nmi.h>
#include <linux/string.h>

#include "compat/console.h"
#include "console.h"

/* Netconsole has no flow control, and its receiver would drop most of a burst of lines. */
#define PACKET_GAP_US 200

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

const struct profbuf_sink profbuf_console = { write_line, NULL, PROFBUF_TEXT };
