// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "tally.h"

#ifndef PROFBUF_PORT_CALLS

static struct profbuf_table *arcs;

int profbuf_calls_start(uint64_t *table, size_t size)
{
	return profbuf_tally_start(&arcs, table, size, 0);
}

/* A task's first function may have a return address of 0, which a table cannot hold. */
PROFBUF_HOOK void profbuf_call(uintptr_t from, uintptr_t to)
{
	struct profbuf_table *table = arcs;

	if (table)
		profbuf_table_count(table, from ? from : 1, to);
}

#endif
