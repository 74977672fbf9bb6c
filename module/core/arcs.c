// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Counts calls in a statically linked program, for a port's -pg hook. All contexts share one table.
 */
#include "export_source.h"

#ifndef PROFBUF_PORT_CALLS

int profbuf_calls_start(uint64_t *table, size_t size)
{
	return profbuf_table_start(table, size, 0, &profbuf_hooks.arcs);
}

/* A task's first function may have a return address of 0. */
PROFBUF_HOOK void profbuf_call(uintptr_t from, uintptr_t to)
{
	struct profbuf_table *table = profbuf_hooks.arcs;

	if (profbuf_hooks_valid() && table)
		profbuf_table_count(table, profbuf_nonzero(from), to);
}

#endif
