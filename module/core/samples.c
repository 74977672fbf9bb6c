// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Counts the samples that the application's timer takes, in a statically linked program.
 */
#include "export_source.h"

#pragma weak profbuf_sample_timed

int profbuf_samples_start(uint64_t *table, size_t size, uint32_t rate)
{
	return rate ? profbuf_table_start(table, size, rate, &profbuf_hooks.samples) :
		      PROFBUF_ERR_INVALID;
}

/* packed_samples.c replaces this. */
__attribute__((weak)) PROFBUF_HOOK void profbuf_sample_count(struct profbuf_table *table,
							     uintptr_t pc)
{
	profbuf_table_probe(table, PROFBUF_FROM_TIMER, pc);
}

PROFBUF_HOOK void profbuf_sample(uintptr_t pc)
{
	struct profbuf_table *table = profbuf_hooks.samples;

	if (!profbuf_hooks_valid() || !table)
		return;
	profbuf_sample_count(table, profbuf_nonzero(pc));
	if (profbuf_sample_timed)
		profbuf_sample_timed();
}
