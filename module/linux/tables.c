// SPDX-License-Identifier: GPL-2.0
/*
 * The tables that the hooks count in: one for each CPU, and a large shared one for what
 * does not fit there. Using the shared one brings on a drain, which makes the CPU's larger.
 *
 * Draining gives the hooks an empty table in exchange for theirs, and moves the counts
 * into the images at leisure. So a table need only hold what is distinct between two
 * drains, and nobody ever takes counts from one that a hook can write.
 */
#include <linux/cpu.h>
#include <linux/irq_work.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/workqueue.h>

#include "callers.h"
#include "compat/compat.h"
#include "image.h"
#include "sampler.h"
#include "stacks.h"
#include "tables.h"
#include "timing.h"

#define MIN_SLOTS 16
#define MAX_SLOTS (1U << 20)

/* The shared table is so many times as large as a CPU's first. */
#define SHARED_FACTOR 16

static unsigned int slots = 8192;
module_param(slots, uint, 0444);
MODULE_PARM_DESC(slots, "Entries that each CPU's tables start with (a power of two)");

DEFINE_PER_CPU(struct profbuf_table *[PROFBUF_SOURCES], profbuf_tables);

/**
 * struct source - what the CPUs' tables of one source have in common
 * @shared: takes what they have no room for. It is NULL for a moment if memory is short.
 * @spare: the next to be handed to a CPU; always empty, outside profbuf_tables_drain()
 * @slots: the size that a CPU's table should have by now
 */
static struct source {
	struct profbuf_table *shared;
	struct profbuf_table *spare;
	unsigned int slots;
} sources[PROFBUF_SOURCES];

/* Bit 0 is set from a hook's request for a drain until that drain begins. */
static unsigned long drain_requested;

static void drain_on_request(struct work_struct *work)
{
	mutex_lock(&profbuf_lock);
	clear_bit(0, &drain_requested);
	profbuf_tables_drain();
	mutex_unlock(&profbuf_lock);
}

static DECLARE_WORK(drain_work, drain_on_request);

/* A hook may run in an NMI or under the scheduler's locks, so it cannot queue work itself. */
static void queue_drain(struct irq_work *work)
{
	queue_work(system_long_wq, &drain_work);
}

/* Hard, or on PREEMPT_RT it would wait for a thread that a dying CPU has parked. */
static struct irq_work drain_irq_work = IRQ_WORK_INIT_HARD(queue_drain);

static __always_inline unsigned int width_of(enum profbuf_source source)
{
	return source == PROFBUF_SOURCE_TIMING ? PROFBUF_TIMED_WIDTH : 1;
}

/* Here a glob could match the lock that generic atomics take, and the hook would recurse. */
#define CAN_SHARE(source) (!IS_ENABLED(CONFIG_GENERIC_ATOMIC64) || (source) != PROFBUF_SOURCE_GLOBS)

bool notrace profbuf_tables_spill(enum profbuf_source source, unsigned long from, unsigned long to,
				  const struct profbuf_spent *spent)
{
	struct profbuf_table *shared = READ_ONCE(sources[source].shared);
	struct profbuf_timed_arc *arc = NULL;

	/* The bit is set first, because a glob may match what irq_work_queue() calls. */
	if (!test_bit(0, &drain_requested) && cpu_online(raw_smp_processor_id()) &&
	    !test_and_set_bit(0, &drain_requested))
		irq_work_queue(&drain_irq_work);

	if (shared && CAN_SHARE(source))
		arc = (void *)profbuf_table_find(shared, from, to, width_of(source));
	if (arc && spent) {
		profbuf_port_add(&arc->self, spent->self);
		profbuf_port_add(&arc->total, spent->total);
	} else if (arc) {
		profbuf_port_add(&arc->slot.count, 1);
	}
	return arc;
}

void notrace profbuf_tables_probe(struct profbuf_table *table, unsigned long from, unsigned long to,
				  enum profbuf_source source)
{
	struct profbuf_slot *slot = profbuf_table_find(table, from, to, 1);

	if (likely(slot))
		profbuf_port_increment(&slot->count);
	else if (!profbuf_tables_spill(source, from, to, NULL))
		profbuf_port_increment(&table->dropped);
}

static struct profbuf_table *alloc_table(unsigned int size, int node)
{
	struct profbuf_table *table =
		kvzalloc_node(PROFBUF_TABLE_SIZE(size), GFP_KERNEL | __GFP_NOWARN, node);

	if (table)
		table->shift = 32 - ilog2(size);
	return table;
}

static int make_table(struct profbuf_table **table, unsigned int size, int node)
{
	if (!*table)
		*table = alloc_table(size, node);
	return *table ? 0 : -ENOMEM;
}

/* Tables cost nothing until their first use, and then stay until profbuf is unloaded. */
int profbuf_tables_prepare(enum profbuf_source source)
{
	struct source *common = &sources[source];
	unsigned int cpu;
	int err;

	err = make_table(&common->spare, slots, NUMA_NO_NODE);
	err = err   ?:
		      make_table(&common->shared, min(slots * SHARED_FACTOR, MAX_SLOTS),
				 NUMA_NO_NODE);
	for_each_possible_cpu(cpu)
		err = err   ?:
			      make_table(&per_cpu(profbuf_tables, cpu)[source], slots,
					 cpu_to_node(cpu));
	return err;
}

/*
 * Runs as a task on the table's CPU, so no hook is under way there. An interrupt
 * uses one table or the other, and is over before the task goes on.
 */
static int exchange_table(void *tables)
{
	struct profbuf_table ***pair = tables;

	*pair[1] = xchg(pair[0], *pair[1]);
	return 0;
}

static int do_nothing(void *unused)
{
	return 0;
}

/* An RCU grace period would not do, because hooks also run where RCU is not watching. */
static void wait_for_hooks(void)
{
	unsigned int cpu;

	cpus_read_lock();
	for_each_online_cpu(cpu)
		smp_call_on_cpu(cpu, do_nothing, NULL, false);
	cpus_read_unlock();
}

#define for_each_slot(slot, table, source)                                              \
	for (slot = (table)->slots; slot < (table)->slots + profbuf_table_slots(table); \
	     slot += width_of(source))

static bool is_used(const struct profbuf_table *table)
{
	return table && READ_ONCE(table->used);
}

/* Hooks may be counting in @table. */
static void learn_callers(struct profbuf_table *table, enum profbuf_source source, bool may_sleep)
{
	const struct profbuf_slot *slot;

	if (source == PROFBUF_SOURCE_SAMPLES)
		return;
	for_each_slot(slot, table, source) {
		if (!READ_ONCE(slot->to))
			continue;
		profbuf_callers_learn(source, slot, may_sleep);
		if (may_sleep)
			cond_resched();
	}
}

static void empty_table(struct profbuf_table *table, enum profbuf_source source, bool may_sleep)
{
	u64 *losses = profbuf_recording.losses;
	unsigned int width = width_of(source);
	bool samples = source == PROFBUF_SOURCE_SAMPLES;
	struct profbuf_slot *slot;

	learn_callers(table, source, may_sleep);
	losses[samples ? PROFBUF_LOSS_SAMPLES : PROFBUF_LOSS_CALLS] += table->dropped;
	for_each_slot(slot, table, source) {
		if (!slot->to)
			continue;
		/* A panic can catch a slot that is claimed and has not counted yet. */
		if (slot->count || (width > 1 && slot->from))
			profbuf_sites_add(source, slot);
		memset(slot, 0, width * sizeof(*slot));
		if (may_sleep)
			cond_resched();
	}
	table->dropped = 0;
	table->used = 0;
}

/* A table that is over half full is followed by a larger one, if there is memory for that. */
static void grow_spare(enum profbuf_source source, const struct profbuf_table *table, int node)
{
	unsigned long needed = 2UL * width_of(source) * READ_ONCE(table->used);
	struct source *common = &sources[source];
	struct profbuf_table *larger;

	if (needed > profbuf_table_slots(table))
		common->slots = clamp_t(unsigned long, 2 * roundup_pow_of_two(needed),
					common->slots, MAX_SLOTS);
	if (common->slots <= profbuf_table_slots(common->spare))
		return;
	larger = alloc_table(common->slots, node);
	if (!larger)
		return;
	kvfree(common->spare);
	common->spare = larger;
}

static void drain_table(unsigned int cpu, enum profbuf_source source)
{
	struct profbuf_table **table = &per_cpu(profbuf_tables, cpu)[source];
	struct profbuf_table **pair[] = { table, &sources[source].spare };

	if (!is_used(*table))
		return;
	grow_spare(source, *table, cpu_to_node(cpu));

	smp_store_mb(profbuf_recording.rearranging, true); /* for profbuf_snapshot_put_panic() */
	cpus_read_lock();
	if (cpu_online(cpu))
		smp_call_on_cpu(cpu, exchange_table, pair, false);
	else
		exchange_table(pair);
	cpus_read_unlock();
	empty_table(sources[source].spare, source, true);
	smp_store_release(&profbuf_recording.rearranging, false); /* likewise */
}

static void drain_shared(enum profbuf_source source)
{
	struct profbuf_table **shared = &sources[source].shared;
	struct profbuf_table *table = *shared, *empty;

	if (!is_used(table))
		return;
	empty = alloc_table(profbuf_table_slots(table), NUMA_NO_NODE);

	smp_store_mb(profbuf_recording.rearranging, true); /* as above */
	WRITE_ONCE(*shared, empty);
	wait_for_hooks();
	empty_table(table, source, true);
	if (empty)
		kvfree(table);
	else
		smp_store_release(shared, table); /* a hook must find it empty */
	smp_store_release(&profbuf_recording.rearranging, false); /* as above */
}

static void drain_others(bool in_panic)
{
	struct profbuf_image *image;

	profbuf_sampler_drain();
	profbuf_timing_drain(in_panic);
	for_each_image(image)
		profbuf_scopes_drain(&image->scopes);
}

static void visit_used_tables(void (*visit)(struct profbuf_table *, enum profbuf_source, bool),
			      bool may_sleep)
{
	unsigned int cpu;

	for (int source = 0; source < PROFBUF_SOURCES; source++) {
		for_each_possible_cpu(cpu) {
			if (is_used(per_cpu(profbuf_tables, cpu)[source]))
				visit(per_cpu(profbuf_tables, cpu)[source], source, may_sleep);
		}
		if (is_used(sources[source].shared))
			visit(sources[source].shared, source, may_sleep);
	}
}

void profbuf_tables_drain(void)
{
	unsigned int cpu;

	lockdep_assert_held(&profbuf_lock);
	/* A task can start a function on one CPU, and make its tail call on another. */
	visit_used_tables(learn_callers, true);
	for (int source = 0; source < PROFBUF_SOURCES; source++) {
		for_each_possible_cpu(cpu)
			drain_table(cpu, source);
		drain_shared(source);
	}
	drain_others(false);
}

/* The other CPUs are stopped, and a hook that this one calls runs to its end. */
void profbuf_tables_drain_in_panic(void)
{
	visit_used_tables(learn_callers, false);
	visit_used_tables(empty_table, false);
	drain_others(true);
}

/* A departed module's last code can still run a hook, so this keeps the request for good. */
void profbuf_tables_cancel_drain(void)
{
	while (test_and_set_bit(0, &drain_requested)) {
		irq_work_sync(&drain_irq_work);
		flush_work(&drain_work);
		cond_resched();
	}
	irq_work_sync(&drain_irq_work);
	flush_work(&drain_work);
}

int profbuf_tables_init(void)
{
	if (is_power_of_2(slots) && slots >= MIN_SLOTS && slots <= MAX_SLOTS)
		return 0;
	pr_err("slots must be a power of two from %u to %u, not %u\n", MIN_SLOTS, MAX_SLOTS, slots);
	return -EINVAL;
}

/* Calls and samples are off. */
void profbuf_tables_uninit(void)
{
	unsigned int cpu;

	for (int source = 0; source < PROFBUF_SOURCES; source++) {
		for_each_possible_cpu(cpu)
			kvfree(per_cpu(profbuf_tables, cpu)[source]);
		kvfree(sources[source].shared);
		kvfree(sources[source].spare);
	}
}
