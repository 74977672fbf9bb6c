// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The timers' clock in a statically linked program: the application's own, or else the port's.
 */
#include "export_source.h"

/* Enough to see a tick of a counter that is ten thousand times slower than the core. */
#define MAX_READS 4096

/*
 * Some cores leave their cycle counter stopped at reset. The application's own clock may be slow,
 * or may start later with its scheduler, so it is the host that checks that one.
 */
bool profbuf_clock_start(struct profbuf_clock *clock)
{
	uint32_t first, reads = MAX_READS;

	if (!clock->read)
		profbuf_port_clock_start(&clock->rate);
	if (!clock->rate)
		return false;
	if (clock->read)
		return true;
	first = profbuf_clock_read(clock);
	while ((uint32_t)profbuf_clock_read(clock) == first) {
		if (!--reads)
			return false;
	}
	return true;
}

PROFBUF_HOOK uint64_t profbuf_clock_read(struct profbuf_clock *clock)
{
	return clock->read ? clock->read() : profbuf_port_clock(&clock->last);
}
