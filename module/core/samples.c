// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "tally.h"

static struct profbuf_table *samples;

int profbuf_samples_start(uint64_t *table, size_t size, uint32_t rate)
{
	return rate ? profbuf_tally_start(&samples, table, size, rate) : PROFBUF_ERR_INVALID;
}

PROFBUF_HOOK void profbuf_sample(uintptr_t pc)
{
	struct profbuf_table *table = samples;

	if (table)
		profbuf_table_probe(table, PROFBUF_FROM_TIMER, pc ? pc : 1);
}
