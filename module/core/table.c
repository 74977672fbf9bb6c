// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "table.h"

PROFBUF_HOOK void profbuf_table_probe(struct profbuf_table *table, uintptr_t from, uintptr_t to)
{
	struct profbuf_slot *slot = profbuf_table_find(table, from, to, 1);

	profbuf_port_increment(slot ? &slot->count : &table->dropped);
}
