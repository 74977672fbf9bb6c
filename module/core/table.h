/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A table that counts pairs of addresses: a call site and its callee, or a sample.
 *
 * It belongs to one CPU or thread, where any number of interrupts may nest in
 * profbuf_table_count(). There is no lock. A slot is claimed by one atomic write
 * to @to, and matches nothing until @from follows. An interrupt in between takes
 * another slot for the same pair, and readers add the two. On bare metal, claims and
 * increments hold against other cores too, so all cores share one table.
 */
#ifndef PROFBUF_TABLE_H
#define PROFBUF_TABLE_H

#include "port.h"

/* Fibonacci hashing: the top bits of a 32-bit product are the index. */
#define PROFBUF_HASH_BITS 32
#define PROFBUF_HASH_FACTOR 0x9e3779b1

/* What a sample has in place of a caller. */
#define PROFBUF_FROM_TIMER 1

/* The callee, and the site, of the calls that measure the hooks' cost. No snapshot has them. */
#define PROFBUF_CALIBRATION 2

struct profbuf_slot {
	uintptr_t from;
	uintptr_t to;
	uint64_t count;
#if defined(PROFBUF_PORT_THREADS) && __SIZEOF_POINTER__ == 8
	uint64_t padding; /* so that a hook finds a slot with one shift */
#endif
};

/* An empty table is zeroed memory of PROFBUF_TABLE_SIZE(), with @shift set. */
struct profbuf_table {
	/*
	 * PROFBUF_HASH_BITS less the base-2 logarithm of the number of slots, which is at least 2.
	 */
	uint32_t shift;
	/* In Linux, how many pairs it holds. Claims that interrupt each other may count as one. */
	uint32_t used;
	/* Events that found no slot. */
	_Alignas(8) uint64_t dropped;
	/* @to is 0 in a free one. */
	struct profbuf_slot slots[];
};

/* In a table of timed arcs, each takes two slots. */
struct profbuf_timed_arc {
	struct profbuf_slot slot;
	uint64_t self;
	uint64_t total;
};

#define PROFBUF_TIMED_WIDTH \
	((uint32_t)((sizeof(struct profbuf_timed_arc) - 1) / sizeof(struct profbuf_slot) + 1))

#define PROFBUF_TABLE_SIZE(slots) \
	(sizeof(struct profbuf_table) + (slots) * sizeof(struct profbuf_slot))

PROFBUF_INLINE uint32_t profbuf_table_slots(const struct profbuf_table *table)
{
	return (~0U >> table->shift) + 1;
}

PROFBUF_INLINE uint32_t profbuf_table_hash(const struct profbuf_table *table, uintptr_t from,
					   uintptr_t to)
{
	return (uint32_t)(from + to * 8) * PROFBUF_HASH_FACTOR >> table->shift;
}

/* The pair's slot, or NULL if there is no room. In one table, each pair takes @width slots. */
struct profbuf_slot *profbuf_table_find(struct profbuf_table *table, uintptr_t from, uintptr_t to,
					uint32_t width);

void profbuf_table_probe(struct profbuf_table *table, uintptr_t from, uintptr_t to);

/* Neither address may be 0. */
PROFBUF_INLINE void profbuf_table_count(struct profbuf_table *table, uintptr_t from, uintptr_t to)
{
	struct profbuf_slot *slot = &table->slots[profbuf_table_hash(table, from, to)];

	if (__builtin_expect(slot->from == from && slot->to == to, 1))
		profbuf_port_increment(&slot->count);
	else
		profbuf_table_probe(table, from, to);
}

#endif
