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

/* Safe in any context, NMIs included, once the source is prepared. */
static __always_inline void profbuf_tables_count(enum profbuf_source source, unsigned long from,
						 unsigned long to)
{
	/* Keeps exchange_table() from running on this CPU. */
	preempt_disable_notrace();
	profbuf_table_count(raw_cpu_read(profbuf_tables[source]), from, to);
	preempt_enable_notrace();
}

int profbuf_tables_prepare(enum profbuf_source source);
void profbuf_tables_drain(void);
void profbuf_tables_drain_in_panic(void);

int profbuf_tables_init(void);
void profbuf_tables_uninit(void);

#endif
