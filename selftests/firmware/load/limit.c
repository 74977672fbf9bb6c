// SPDX-License-Identifier: GPL-2.0
/*
 * Sets each counter to just below its limit, and then marks while work() takes them past it.
 */
#include <profbuf/format.h>

#include "load.h"

/* The start of struct profbuf_plugin_table, on a 32-bit machine. */
struct table {
	uint32_t head[4];
	uint32_t *counters, *counters_end;
};

extern const struct table *const __start_profbuf_objects[];

static void work_and_mark(const char *label, uint32_t calls)
{
	static volatile struct own own;

	while (calls--)
		work(&own);
	host_log(label, own.calls);
	if (profbuf_mark(&log_sink, label, 0))
		host_exit(false);
}

void run(void)
{
	const struct table *table = __start_profbuf_objects[0];

	for (uint32_t *counter = table->counters; counter < table->counters_end; counter++)
		*counter = PROFBUF_SATURATED - 100;
	profbuf_init("limit", 1);
	work_and_mark("preset", 0);
	work_and_mark("below", 10);
	work_and_mark("past", 70000); /* enough to wrap */
	work_and_mark("idle", 0);
	work_and_mark("again", 10);
	host_exit(true);
}
