/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef PROFBUF_CLOCK_H
#define PROFBUF_CLOCK_H

#include <profbuf/profbuf.h>

#include "profbuf_port.h"

/* Returns false if the clock's rate is not known. */
static inline bool profbuf_clock_start(struct profbuf_clock *clock)
{
	if (!clock->read)
		profbuf_port_clock_start(&clock->rate);
	return clock->rate;
}

PROFBUF_INLINE uint64_t profbuf_clock_read(struct profbuf_clock *clock)
{
	return clock->read ? clock->read() : profbuf_port_clock(&clock->last);
}

#endif
