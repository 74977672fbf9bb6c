// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The timers' clock. The generic timer is the better one, since it has 64 bits and all cores share
 * it. Older cores, such as the Cortex-A9 and the Cortex-R5, have only a cycle counter.
 */
#include "port.h"

#define HAS_GENERIC_TIMER 0xf0000 /* in ID_PFR1 */
#define COUNTERS_ON 0x1 /* in PMCR */
#define EVERY_64TH_CYCLE 0x8
#define CYCLE_COUNTER 0x80000000 /* in PMCNTENSET */

static bool generic;

/* Boot code that starts the generic timer also records its rate. */
void profbuf_port_clock_start(uint64_t *rate)
{
	uint32_t control;

	generic = PROFBUF_MRC(PROFBUF_ID_PFR1) & HAS_GENERIC_TIMER && PROFBUF_MRC(PROFBUF_CNTFRQ);
	if (generic) {
		*rate = PROFBUF_MRC(PROFBUF_CNTFRQ);
		return;
	}
	control = (PROFBUF_MRC(PROFBUF_PMCR) | COUNTERS_ON) & ~EVERY_64TH_CYCLE;
	__asm__ __volatile__("mcr p15, " PROFBUF_PMCR : : "r"(control));
	__asm__ __volatile__("mcr p15, " PROFBUF_PMCNTENSET "\n\tisb" : : "r"(CYCLE_COUNTER));
}

PROFBUF_HOOK uint64_t profbuf_counter(uint64_t *last)
{
	uint32_t low, high;

	if (!generic)
		return profbuf_widened_cycles(last);
	/* This is CNTVCT. Without the barrier, the core may read it early. */
	__asm__ __volatile__("isb\n\tmrrc p15, 1, %0, %1, c14" : "=r"(low), "=r"(high));
	return (uint64_t)high << 32 | low;
}
