// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The timers' clock in a statically linked program: the application's own, or else the port's.
 */
#include "export_source.h"

bool profbuf_clock_start(struct profbuf_clock *clock)
{
	if (!clock->read)
		profbuf_port_clock_start(&clock->rate);
	return clock->rate;
}

PROFBUF_HOOK uint64_t profbuf_clock_read(struct profbuf_clock *clock)
{
	return clock->read ? clock->read() : profbuf_port_clock(&clock->last);
}
