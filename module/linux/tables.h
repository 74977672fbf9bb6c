/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_TABLES_H
#define PROFBUF_TABLES_H

#include <linux/percpu.h>

#include "table.h"

enum profbuf_source {
	PROFBUF_SOURCE_MODULES, /* calls into the chosen modules */
	PROFBUF_SOURCE_GLOBS, /* calls into functions that match a glob */
	PROFBUF_SOURCE_SAMPLES,
	PROFBUF_SOURCE_TIMING, /* timed arcs */
	PROFBUF_SOURCES,
};

DECLARE_PER_CPU(struct profbuf_table *[PROFBUF_SOURCES], profbuf_tables);

struct profbuf_spent;

/*
 * Counts an event for which this CPU's table has no room, or with @spent adds to a timed arc.
 * Preemption is off. Returns false if there is no room for it at all.
 */
bool profbuf_tables_spill(enum profbuf_source source, unsigned long from, unsigned long to,
			  const struct profbuf_spent *spent);

void profbuf_tables_probe(struct profbuf_table *table, unsigned long from, unsigned long to,
			  enum profbuf_source source);

/* Safe in any context, NMIs included, once the source is prepared. */
static __always_inline void profbuf_tables_count(enum profbuf_source source, unsigned long from,
						 unsigned long to)
{
	struct profbuf_table *table;
	struct profbuf_slot *slot;

	/* Keeps exchange_table() from running on this CPU. */
	preempt_disable_notrace();
	table = raw_cpu_read(profbuf_tables[source]);
	slot = &table->slots[profbuf_table_hash(table, from, to)];
	if (likely(slot->from == from && slot->to == to))
		profbuf_port_increment(&slot->count);
	else
		profbuf_tables_probe(table, from, to, source);
	preempt_enable_notrace();
}

int profbuf_tables_prepare(enum profbuf_source source);
void profbuf_tables_drain(void);
void profbuf_tables_drain_in_panic(void);
void profbuf_tables_cancel_drain(void);

int profbuf_tables_init(void);
void profbuf_tables_uninit(void);

#endif
