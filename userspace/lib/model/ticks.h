/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sums that stop at UINT64_MAX, and the target's clock in nanoseconds.
 */
#ifndef PROFBUF_TICKS_H
#define PROFBUF_TICKS_H

#include <profbuf/format.h>

#include "lib/stream/cursor.h"

/* What SCOPE and TIMES records begin with. */
struct clock {
	uint64_t rate; /* ticks a second; never 0 */
	double cost; /* nanoseconds that the hooks of one call take */
};

static inline uint64_t add_counts(uint64_t a, uint64_t b)
{
	return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static inline uint64_t clock_nanoseconds(const struct clock *clock, uint64_t ticks)
{
	long double nanoseconds = (long double)ticks * 1e9L / (long double)clock->rate + 0.5L;

	return nanoseconds < 0x1p64L ? (uint64_t)nanoseconds : UINT64_MAX;
}

static inline struct clock clock_parse(struct cursor *cursor)
{
	struct clock clock = { .rate = cursor_uint(cursor) };

	if (!cursor_require(cursor, clock.rate))
		clock.rate = 1;
	clock.cost = (double)clock_nanoseconds(&clock, cursor_uint(cursor)) / PROFBUF_COST_CALLS;
	return clock;
}

#endif
