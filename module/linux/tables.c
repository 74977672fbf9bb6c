// SPDX-License-Identifier: GPL-2.0
/*
 * The per-CPU tables that the hooks count in.
 *
 * Draining gives a CPU an empty table in exchange for its own, and moves the
 * counts into the images at leisure. So a table need only hold what is distinct
 * between two drains, and nobody ever reads one that a hook can write.
 */
#include <linux/cpu.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "image.h"
#include "sampler.h"
#include "tables.h"
#include "timing.h"

#define MIN_SLOTS 16
#define MAX_SLOTS (1 << 20)

static unsigned int slots = 8192;
module_param(slots, uint, 0444);
MODULE_PARM_DESC(slots, "Entries in each CPU's tables of arcs and samples (a power of two)");

DEFINE_PER_CPU(struct profbuf_table *[PROFBUF_SOURCES], profbuf_tables);

/* Always empty, outside profbuf_tables_drain(). */
static struct profbuf_table *spare;

static int make_table(struct profbuf_table **table, int node)
{
	struct profbuf_table *new;

	if (*table)
		return 0;
	new = kvzalloc_node(PROFBUF_TABLE_SIZE(slots), GFP_KERNEL, node);
	if (!new)
		return -ENOMEM;
	new->shift = 32 - ilog2(slots);
	*table = new;
	return 0;
}

/* Tables cost nothing until their first use, and then stay until profbuf is unloaded. */
int profbuf_tables_prepare(enum profbuf_source source)
{
	int err = make_table(&spare, NUMA_NO_NODE);
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		err = err ?: make_table(&per_cpu(profbuf_tables, cpu)[source], cpu_to_node(cpu));
	return err;
}

/*
 * Runs as a task on the table's CPU, so no hook is under way there. An interrupt
 * uses one table or the other, and is over before the task goes on.
 */
static int exchange_table(void *table)
{
	spare = xchg((struct profbuf_table **)table, spare);
	return 0;
}

static void empty_table(struct profbuf_table *table, enum profbuf_source source, bool may_sleep)
{
	u64 *losses = profbuf_recording.losses;
	unsigned int width = source == PROFBUF_SOURCE_TIMING ? PROFBUF_TIMED_WIDTH : 1;
	bool samples = source == PROFBUF_SOURCE_SAMPLES;

	losses[samples ? PROFBUF_LOSS_SAMPLES : PROFBUF_LOSS_CALLS] += table->dropped;
	for (struct profbuf_slot *slot = table->slots; slot < table->slots + slots; slot += width) {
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

static void drain_table(unsigned int cpu, enum profbuf_source source)
{
	struct profbuf_table **table = &per_cpu(profbuf_tables, cpu)[source];

	if (!*table || !READ_ONCE((*table)->used))
		return;

	smp_store_mb(profbuf_recording.rearranging, true); /* for profbuf_snapshot_put_panic() */
	cpus_read_lock();
	if (cpu_online(cpu))
		smp_call_on_cpu(cpu, exchange_table, table, false);
	else
		exchange_table(table);
	cpus_read_unlock();
	empty_table(spare, source, true);
	smp_store_release(&profbuf_recording.rearranging, false); /* likewise */
}

static void drain_others(bool in_panic)
{
	struct profbuf_image *image;

	profbuf_sampler_drain();
	profbuf_timing_drain(in_panic);
	for_each_image(image)
		profbuf_scopes_drain(&image->scopes);
}

void profbuf_tables_drain(void)
{
	unsigned int cpu;

	lockdep_assert_held(&profbuf_lock);
	for_each_possible_cpu(cpu) {
		for (int source = 0; source < PROFBUF_SOURCES; source++)
			drain_table(cpu, source);
	}
	drain_others(false);
}

/* The other CPUs are stopped, and a hook that this one calls runs to its end. */
void profbuf_tables_drain_in_panic(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		for (int source = 0; source < PROFBUF_SOURCES; source++) {
			struct profbuf_table *table = per_cpu(profbuf_tables, cpu)[source];

			if (table)
				empty_table(table, source, false);
		}
	}
	drain_others(true);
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

	for_each_possible_cpu(cpu) {
		for (int source = 0; source < PROFBUF_SOURCES; source++)
			kvfree(per_cpu(profbuf_tables, cpu)[source]);
	}
	kvfree(spare);
}
