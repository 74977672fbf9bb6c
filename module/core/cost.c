// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Measures what the timers' hooks cost, so that the host can take that out of the times.
 */
#include "timing.h"

#define ROUNDS 8

PROFBUF_HOOK uint32_t profbuf_cost_of(void (*work)(void), uint64_t (*now)(void))
{
	uint32_t shortest = ~0U / ROUNDS;

	for (unsigned int round = 0; round < ROUNDS; round++) {
		uint32_t start = now(), ticks;

		for (unsigned int call = 0; call < PROFBUF_COST_CALLS / ROUNDS; call++)
			work();
		ticks = (uint32_t)now() - start;
		if (ticks < shortest)
			shortest = ticks;
	}
	return shortest * ROUNDS;
}
