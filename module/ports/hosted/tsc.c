// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The clock of a process: the time-stamp counter on x86-64, and CLOCK_MONOTONIC elsewhere.
 */
#include <time.h>

#include "port.h"

#define SECOND 1000000000ULL

PROFBUF_HOOK uint64_t profbuf_port_nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

#ifdef __x86_64__

struct reading {
	uint64_t nanoseconds;
	uint64_t ticks;
};

/* Both clocks at one moment: of several tries, the one that was shortest disturbed. */
static struct reading read_both(void)
{
	struct reading best = {};
	uint64_t shortest = UINT64_MAX;

	for (int i = 0; i < 16; i++) {
		uint64_t before = profbuf_port_clock(NULL),
			 nanoseconds = profbuf_port_nanoseconds();
		uint64_t ticks = profbuf_port_clock(NULL) - before;

		if (ticks < shortest) {
			shortest = ticks;
			best = (struct reading){ nanoseconds, before + ticks / 2 };
		}
	}
	return best;
}

/* Nothing tells a process the time-stamp counter's rate. This finds it to about 0.01%. */
void profbuf_port_clock_start(uint64_t *rate)
{
	struct reading first = read_both(), last;

	do {
		last = read_both();
	} while (last.nanoseconds - first.nanoseconds < SECOND / 500);
	*rate = (__uint128_t)(last.ticks - first.ticks) * SECOND /
		(last.nanoseconds - first.nanoseconds);
}

#else

void profbuf_port_clock_start(uint64_t *rate)
{
	*rate = SECOND;
}

#endif
