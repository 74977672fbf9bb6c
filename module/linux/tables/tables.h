/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the kinds that count addresses share: calls, samples and timed functions. A hook counts in
 * its CPU's table, and a drain moves the counts into each image's histogram, with the names of the
 * functions. This layer also encodes, marks and resets those, so a kind only supplies its hook.
 */
#ifndef PROFBUF_TABLES_H
#define PROFBUF_TABLES_H

#include "callers/callers.h"
#include "timing.h"

/*
 * The tables of one hook: one for each CPU, and a large shared one for what does not fit there.
 * Hooks count in @local and @shared with preemption off. profbuf.lock protects the rest.
 */
struct profbuf_tables {
	/* A per-CPU variable of the kind's, so that its hook finds the table in one instruction. */
	struct profbuf_table *__percpu *local;
	/* PROFBUF_RECORD_ARCS, _SAMPLES, _TIMES, _STACKS or _LATENCY. */
	enum profbuf_record_type record;
	/* Where events that find no room are counted. */
	enum profbuf_loss loss;
	/* The hook must keep out of the shared table. */
	bool local_only;
	/* Optional: returns true for a slot that does not belong in a histogram. */
	bool (*discard)(const struct profbuf_slot *slot);
	/* Optional: takes each slot that has a count, in place of a histogram. The rest are intact. */
	void (*add)(const struct profbuf_slot *slot);
	/* Unless 0, a CPU's table has this many slots, and never grows. */
	unsigned int fixed_slots;
	/* Optional: writes the fields that come before a record's list. */
	void (*put_head)(struct profbuf_encoder *enc);
	/* Optional: the least size for a CPU's table. It rises when a table fills. */
	unsigned int slots;

	/* The kind leaves the rest zero. */
	struct list_head node;
	/* It is NULL for a moment if memory is short. */
	struct profbuf_table *shared;
	/* The last shared table, while a drain waits for the hooks to leave it. */
	struct profbuf_table *detached;
	/* The next to be handed to a CPU. It is empty outside a drain. */
	struct profbuf_table *spare;
};

/* An image's counts by address, and the functions that those are in. profbuf.lock protects it. */
struct profbuf_histogram {
	struct rb_root bins;
	struct rb_root symbols;
	u64 nr_arcs;
	u64 nr_samples;
};

extern struct profbuf_kind profbuf_tables_kind;

static inline struct profbuf_histogram *profbuf_histogram_of(const struct profbuf_image *image)
{
	return profbuf_image_data(image, &profbuf_tables_kind);
}

int profbuf_tables_prepare(struct profbuf_tables *tables);
void profbuf_tables_request_drain(void);
bool profbuf_tables_are_whole(void);
bool profbuf_tables_spill(struct profbuf_tables *tables, unsigned long from, unsigned long to,
			  const struct profbuf_spent *spent);
void profbuf_tables_probe(struct profbuf_table *table, unsigned long from, unsigned long to,
			  struct profbuf_tables *tables);

/* Safe in any context, NMIs included, once @tables is prepared. @local is the same as its own. */
static __always_inline void profbuf_tables_count(struct profbuf_tables *tables,
						 struct profbuf_table *__percpu *local,
						 unsigned long from, unsigned long to)
{
	struct profbuf_table *table;
	struct profbuf_slot *slot;

	/* Keeps exchange_table() from running on this CPU. */
	preempt_disable_notrace();
	table = raw_cpu_read(*local);
	slot = &table->slots[profbuf_table_hash(table, from, to)];
	if (likely(slot->from == from && slot->to == to))
		profbuf_port_increment(&slot->count);
	else
		profbuf_tables_probe(table, from, to, tables);
	preempt_enable_notrace();
}

/* symbols.c */
int profbuf_symbols_find(struct profbuf_location *where, unsigned long address, u32 *start);

static inline int profbuf_symbols_add(struct profbuf_location *where, unsigned long address)
{
	u32 start;

	return profbuf_symbols_find(where, address, &start);
}

/*
 * The part in which the stream carries an address. It depends on nothing else, so
 * an item never moves, and an update resends little more than what changed.
 */
static inline u32 profbuf_part_of(u32 section, u32 offset)
{
	return offset / SZ_16K * PROFBUF_NR_SECTIONS + section;
}

/* The rest is private to this folder. */

void profbuf_histogram_add(const struct profbuf_tables *tables, const struct profbuf_slot *slot);
void profbuf_histogram_encode(struct profbuf_image *image, struct profbuf_encoder *enc,
			      u32 interval, const struct list_head *all_tables);
void profbuf_histogram_mark(struct profbuf_image *image);
void profbuf_histogram_clear(struct profbuf_image *image);

void profbuf_symbols_encode(struct profbuf_image *image, struct profbuf_encoder *enc);
void profbuf_symbols_free(struct rb_root *symbols);

#endif
