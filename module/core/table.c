// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Finds or claims the slot for a pair of addresses, by open addressing and without a lock.
 */
#include "table.h"

/* Bounds the time spent in a hook. Drops begin when a table is about nine tenths full. */
#define MAX_PROBES 64

PROFBUF_HOOK struct profbuf_slot *profbuf_table_find(struct profbuf_table *table, uintptr_t from,
						     uintptr_t to, uint32_t width)
{
	uint32_t last = profbuf_table_slots(table) - 1;
	uint32_t index = profbuf_table_hash(table, from, to) & -width;

	/* Steps of 1, 2, 3... visit every slot of a power of two, and form no clusters. */
	for (uint32_t step = 1; step <= MAX_PROBES; index = (index + width * step++) & last) {
		struct profbuf_slot *slot = &table->slots[index];

		if (slot->from == from && slot->to == to)
			return slot;
		if (!slot->to && profbuf_port_claim(&slot->to, to)) {
			slot->from = from;
#ifdef PROFBUF_PORT_EXCLUSIVE
			/* Another core's export reads the count, and then expects a caller. */
			__atomic_thread_fence(__ATOMIC_RELEASE);
#endif
#ifdef __KERNEL__
			table->used++;
#endif
			return slot;
		}
	}
	return NULL;
}

PROFBUF_HOOK void profbuf_table_probe(struct profbuf_table *table, uintptr_t from, uintptr_t to)
{
	struct profbuf_slot *slot = profbuf_table_find(table, from, to, 1);

	profbuf_port_increment(slot ? &slot->count : &table->dropped);
}
