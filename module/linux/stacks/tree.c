// SPDX-License-Identifier: GPL-2.0
/*
 * Counts backtraces in a per-CPU table, as a tree, and reads them out again for a drain.
 *
 * A slot's @from points to its parent's slot, and @to is the next word of the path. So stacks share
 * the slots of their common callers, and a new one usually takes two or three. A path is
 *
 *	context, the task's name, the frames from the outermost in, measure [, TIME]
 *
 * The measure's slot holds the count, and the last holds the time. Samples need no time.
 */
#include "stacks/stacks.h"

#define SLOTS 16384

/* No word may be 0. These are also less than any frame and any word of a name. */
#define CONTEXT_WORD(context) ((context) + 1)
#define MEASURE_WORD(measure) ((measure) + 1)
#define TIME_WORD MEASURE_WORD(PROFBUF_MEASURES)

static DEFINE_PER_CPU(struct profbuf_table *, stack_table);

static const struct profbuf_slot *parent_of(const struct profbuf_slot *slot)
{
	return (const struct profbuf_slot *)slot->from;
}

/* @slot is that of the innermost frame. */
static void read_path(struct profbuf_backtrace *trace, const struct profbuf_slot *slot)
{
	static unsigned long words[PROFBUF_MAX_FRAMES + PROFBUF_TASK_NAME_WORDS];
	unsigned int count = 0;

	for (; (unsigned long)slot >= PROFBUF_NO_CODE; slot = parent_of(slot))
		words[count++] = slot->to;
	trace->context = (unsigned long)slot - CONTEXT_WORD(0);
	for (size_t i = 0; i < PROFBUF_TASK_NAME_WORDS; i++)
		trace->task_words[i] = ~words[--count];
	trace->frames.depth = count;
	memcpy(trace->frames.addresses, words, count * sizeof(*words));
}

static void add_slot(const struct profbuf_slot *slot)
{
	static struct profbuf_backtrace trace; /* too large for the stack */
	u64 value = slot->count;

	if (slot->to == TIME_WORD)
		slot = parent_of(slot);
	else if (slot->to != MEASURE_WORD(PROFBUF_MEASURE_SAMPLED))
		return;
	read_path(&trace, parent_of(slot));
	profbuf_store_add(&trace, slot->to - MEASURE_WORD(0), slot->count, value);
}

/* New stacks never stop coming, so a table that grew to hold them would never stop growing. */
static struct profbuf_tables stack_tables = {
	.local = &stack_table,
	.record = PROFBUF_RECORD_STACKS,
	.loss = PROFBUF_LOSS_STACKS,
	.fixed_slots = SLOTS,
	.add = add_slot,
};

int profbuf_tree_prepare(void)
{
	return profbuf_tables_prepare(&stack_tables);
}

/* Returns NULL if there is no room. */
static __always_inline struct profbuf_slot *child_of(struct profbuf_table *table,
						     const void *parent, unsigned long word)
{
	unsigned long from = (unsigned long)parent;
	struct profbuf_slot *slot = &table->slots[profbuf_table_hash(table, from, word)];

	if (likely(slot->from == from && slot->to == word))
		return slot;
	return profbuf_table_find(table, from, word, 1);
}

static bool count_in(struct profbuf_table *table, const struct profbuf_backtrace *trace,
		     enum profbuf_measure measure, u64 count, u64 nanoseconds)
{
	struct profbuf_slot *slot = (void *)CONTEXT_WORD((unsigned long)trace->context), *time;

	for (size_t i = 0; slot && i < PROFBUF_TASK_NAME_WORDS; i++)
		slot = child_of(table, slot, max(~trace->task_words[i], PROFBUF_NO_CODE));
	for (size_t i = trace->frames.depth; slot && i--;)
		slot = child_of(table, slot, trace->frames.addresses[i]);
	if (slot)
		slot = child_of(table, slot, MEASURE_WORD(measure));
	if (!slot)
		return false;

	if (measure != PROFBUF_MEASURE_SAMPLED) {
		time = child_of(table, slot, TIME_WORD);
		if (!time)
			return false;
		profbuf_port_add(&time->count, nanoseconds);
	}
	profbuf_port_add(&slot->count, count);
	return true;
}

/* Returns true if the tables are filling up, and a hook should ask for a drain. */
bool profbuf_backtrace_count(const struct profbuf_backtrace *trace, enum profbuf_measure measure,
			     u64 count, u64 nanoseconds)
{
	struct profbuf_table *table = __this_cpu_read(stack_table), *shared;

	if (likely(count_in(table, trace, measure, count, nanoseconds)))
		return table->used > SLOTS / 8 * 5;

	shared = READ_ONCE(stack_tables.shared);
	if (!shared || !count_in(shared, trace, measure, count, nanoseconds))
		profbuf_port_increment(&table->dropped);
	return true;
}
