// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Counts the samples that the application's timer takes, in a statically linked program.
 */
#include "export_source.h"

#pragma weak profbuf_task_sampled

int profbuf_samples_start(uint64_t *table, size_t size, uint32_t rate)
{
	return rate ? profbuf_table_start(table, size, rate, &profbuf_hooks.samples) :
		      PROFBUF_ERR_INVALID;
}

PROFBUF_HOOK void profbuf_sample(uintptr_t pc)
{
	struct profbuf_table *table = profbuf_hooks.samples;

	if (!profbuf_hooks_valid() || !table)
		return;
	profbuf_table_probe(table, PROFBUF_FROM_TIMER, profbuf_nonzero(pc));
	if (profbuf_task_sampled)
		profbuf_task_sampled();
}
