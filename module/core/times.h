/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Arithmetic on times, for scopes and for timed functions.
 */
#ifndef PROFBUF_TIMES_H
#define PROFBUF_TIMES_H

#include <profbuf/format.h>
#include <profbuf/scope.h>

#include "table.h"

/* Two CPUs' clocks may disagree by a little. */
PROFBUF_INLINE uint64_t profbuf_ticks_since(uint64_t start, uint64_t now)
{
	return (int64_t)(now - start) > 0 ? now - start : 0;
}

/* Safe against interrupts and other CPUs. A reader may see part of one call. */
PROFBUF_INLINE void profbuf_times_add(struct profbuf_times *times, uint64_t ticks)
{
	unsigned int top_bit = 31 - __builtin_clz(ticks >> 32 ? ~0U : (uint32_t)ticks | 1);

	profbuf_port_add(&times->total, ticks);
	profbuf_port_raise(&times->least_inverted, ~ticks);
	profbuf_port_raise(&times->greatest, ticks);
	profbuf_port_add(&times->buckets[top_bit / 2], 1);
}

static inline bool profbuf_times_any(const struct profbuf_times *times)
{
	for (int i = 0; i < PROFBUF_BUCKETS; i++) {
		if (profbuf_port_read(&times->buckets[i]))
			return true;
	}
	return false;
}

/* Ticks for PROFBUF_COST_CALLS calls of @work, from the round that was least disturbed. */
uint32_t profbuf_cost_of(void (*work)(void), uint64_t (*now)(void));

#endif
