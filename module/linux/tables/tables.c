// SPDX-License-Identifier: GPL-2.0
/*
 * The per-CPU tables that hooks count in, and their drain.
 *
 * A drain gives the hooks an empty table in exchange for theirs, and then moves the counts into
 * the images. So a table need only hold what is distinct between two drains, and nobody takes
 * counts from one that a hook can write. A hook that has to use the shared table asks for a drain,
 * which also makes its CPU's table larger.
 */
#include <linux/cpu.h>

#include "compat/kretprobes.h"
#include "tables/tables.h"

#define MIN_SLOTS 16
#define MAX_SLOTS (1U << 20)

/* The shared table is so many times as large as a CPU's first. */
#define SHARED_FACTOR 16

static unsigned int slots = 8192;
module_param(slots, uint, 0444);
MODULE_PARM_DESC(
	slots,
	"Entries that each CPU's tables start with (a power of two); samples get twice as many");

/* Those that have been prepared. They stay until profbuf is unloaded. */
static LIST_HEAD(all_tables);

#define for_each_tables(tables) list_for_each_entry(tables, &all_tables, node)

/*
 * A drain is changing the histograms' trees, so a panic must not walk them. It is never set during
 * a wait for another CPU: that CPU may be locked up, which is when a panic's samples matter most.
 */
static bool draining;

/*
 * Bit 0 is set from a hook's request for a drain until that drain ends. The drain's own waiting
 * must not ask for another, and a table that is still full asks again at its next count.
 */
static unsigned long drain_requested;

/* The drain is one that a hook asked for, so nobody is waiting for the counts. */
static bool making_room;

static void drain_on_request(struct work_struct *work)
{
	guard(mutex)(&profbuf.lock);
	making_room = true;
	if (!profbuf.exiting)
		profbuf_drain();
	making_room = false;
	clear_bit(0, &drain_requested);
}

static DECLARE_WORK(drain_work, drain_on_request);

/* A hook may run in an NMI or under the scheduler's locks, so it cannot queue work itself. */
static void queue_drain(struct irq_work *work)
{
	queue_work(system_long_wq, &drain_work);
}

/* Hard, or on PREEMPT_RT it would wait for a thread that a dying CPU has parked. */
static struct irq_work drain_irq_work = IRQ_WORK_INIT_HARD(queue_drain);

/* For a hook, with preemption off. */
void notrace profbuf_tables_request_drain(void)
{
	/* The bit is set first, because a glob may match what irq_work_queue() calls. */
	if (!test_bit(0, &drain_requested) && cpu_online(raw_smp_processor_id()) &&
	    !test_and_set_bit(0, &drain_requested))
		irq_work_queue(&drain_irq_work);
}

/* False in a panic that cut a drain short. What the tables are emptied into must not be read. */
bool profbuf_tables_are_whole(void)
{
	return !draining;
}

/* The slots that each pair of addresses takes. */
static __always_inline unsigned int width_of(const struct profbuf_tables *tables)
{
	bool timed =
		tables->record == PROFBUF_RECORD_TIMES || tables->record == PROFBUF_RECORD_LATENCY;

	return timed ? PROFBUF_TIMED_WIDTH : 1;
}

/*
 * Counts an event for which this CPU's table has no room, or with @spent adds to a timed arc.
 * Preemption is off. Returns false if there is no room for it at all.
 */
bool notrace profbuf_tables_spill(struct profbuf_tables *tables, unsigned long from,
				  unsigned long to, const struct profbuf_spent *spent)
{
	struct profbuf_table *shared = READ_ONCE(tables->shared);
	struct profbuf_timed_arc *arc = NULL;

	profbuf_tables_request_drain();
	if (shared && !tables->local_only)
		arc = (void *)profbuf_table_find(shared, from, to, width_of(tables));
	if (arc && spent) {
		profbuf_port_add(&arc->self, spent->self);
		profbuf_port_add(&arc->total, spent->total);
	} else if (arc) {
		profbuf_port_add(&arc->slot.count, 1);
	}
	return arc;
}

/* The slow path of profbuf_tables_count(). */
void notrace profbuf_tables_probe(struct profbuf_table *table, unsigned long from, unsigned long to,
				  struct profbuf_tables *tables)
{
	struct profbuf_slot *slot;

	/* No slot has a return probe's trampoline as its caller, so such a call always gets here. */
	from = profbuf_true_return_address(from);
	slot = profbuf_table_find(table, from, to, 1);
	if (likely(slot))
		profbuf_port_increment(&slot->count);
	else if (!profbuf_tables_spill(tables, from, to, NULL))
		profbuf_port_increment(&table->dropped);
}

static struct profbuf_table *alloc_table(unsigned int size, int node)
{
	struct profbuf_table *table =
		kvzalloc_node(PROFBUF_TABLE_SIZE(size), GFP_KERNEL | __GFP_NOWARN, node);

	if (table)
		table->shift = PROFBUF_HASH_BITS - ilog2(size);
	return table;
}

static bool make_table(struct profbuf_table **table, unsigned int size, int node)
{
	if (!*table)
		*table = alloc_table(size, node);
	return *table;
}

/* Samples come slowly enough for a drain to keep up, so their tables start larger and never grow. */
static bool is_sampled(const struct profbuf_tables *tables)
{
	return tables->record == PROFBUF_RECORD_SAMPLES;
}

/* This must succeed before the hook runs. Until then, the tables cost no memory. */
int profbuf_tables_prepare(struct profbuf_tables *tables)
{
	unsigned int size = tables->fixed_slots ?: max(slots, tables->slots), cpu;
	unsigned int shared_size = min(size * SHARED_FACTOR, MAX_SLOTS);

	lockdep_assert_held(&profbuf.lock);
	if (is_sampled(tables))
		size = min(2 * size, MAX_SLOTS);
	if (!tables->node.next)
		list_add_tail_rcu(&tables->node, &all_tables);
	if (!make_table(&tables->spare, size, NUMA_NO_NODE) ||
	    !make_table(&tables->shared, shared_size, NUMA_NO_NODE))
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		if (!make_table(per_cpu_ptr(tables->local, cpu), size, cpu_to_node(cpu)))
			return -ENOMEM;
	}
	return 0;
}

/*
 * Runs as a task on the table's CPU, so no hook is under way there. An interrupt
 * uses one table or the other, and is over before the task goes on.
 */
static int exchange_table(void *argument)
{
	struct profbuf_table ***pair = argument;

	smp_store_mb(draining, true); /* pairs with drain_in_panic() */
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

#define for_each_slot(slot, table, width)                \
	for (struct profbuf_slot *slot = (table)->slots; \
	     slot < (table)->slots + profbuf_table_slots(table); slot += (width))

static bool is_used(const struct profbuf_table *table)
{
	return table && READ_ONCE(table->used);
}

/* Hooks may be counting in @table. */
static void learn_callers(const struct profbuf_tables *tables, struct profbuf_table *table)
{
	if (!PROFBUF_HAVE_DECODER ||
	    (tables->record != PROFBUF_RECORD_ARCS && tables->record != PROFBUF_RECORD_TIMES))
		return;
	for_each_slot(slot, table, width_of(tables)) {
		if (!READ_ONCE(slot->to))
			continue;
		profbuf_callers_learn(slot, tables->record == PROFBUF_RECORD_TIMES);
		profbuf_cond_resched();
	}
}

static void add_slots(const struct profbuf_tables *tables, struct profbuf_table *table)
{
	for_each_slot(slot, table, 1) {
		if (!slot->count)
			continue;
		tables->add(slot);
		profbuf_cond_resched();
	}
	memset(table->slots, 0, profbuf_table_slots(table) * sizeof(*table->slots));
}

static void add_to_histograms(const struct profbuf_tables *tables, struct profbuf_table *table)
{
	unsigned int width = width_of(tables);

	learn_callers(tables, table);
	for_each_slot(slot, table, width) {
		if (!slot->to)
			continue;
		/* A panic can catch a slot that is claimed and has not counted yet. */
		if (slot->count || (width > 1 && slot->from))
			profbuf_histogram_add(tables, slot);
		memset(slot, 0, width * sizeof(*slot));
		profbuf_cond_resched();
	}
}

static void empty_table(const struct profbuf_tables *tables, struct profbuf_table *table)
{
	if (tables->add)
		add_slots(tables, table);
	else
		add_to_histograms(tables, table);
	profbuf.losses[tables->loss] += table->dropped;
	table->dropped = 0;
	table->used = 0;
}

/* A table that is over half full is followed by a larger one, if there is memory for that. */
static void grow_spare(struct profbuf_tables *tables, const struct profbuf_table *table, int node)
{
	unsigned long needed = 2UL * width_of(tables) * READ_ONCE(table->used);
	struct profbuf_table *larger;

	if (needed > profbuf_table_slots(table) && !tables->fixed_slots && !is_sampled(tables))
		tables->slots = clamp_t(unsigned long, 2 * roundup_pow_of_two(needed),
					tables->slots, MAX_SLOTS);
	if (tables->slots <= profbuf_table_slots(tables->spare))
		return;
	larger = alloc_table(tables->slots, node);
	if (!larger)
		return;
	kvfree(tables->spare);
	tables->spare = larger;
}

static void drain_cpu(struct profbuf_tables *tables, unsigned int cpu)
{
	struct profbuf_table **table = per_cpu_ptr(tables->local, cpu);
	struct profbuf_table **pair[] = { table, &tables->spare };

	if (!is_used(*table))
		return;
	grow_spare(tables, *table, cpu_to_node(cpu));

	cpus_read_lock();
	if (cpu_online(cpu))
		smp_call_on_cpu(cpu, exchange_table, pair, false);
	else
		exchange_table(pair);
	cpus_read_unlock();
	empty_table(tables, tables->spare);
	smp_store_release(&draining, false); /* pairs with drain_in_panic() */
}

static void drain_shared(struct profbuf_tables *tables)
{
	struct profbuf_table *table = tables->shared, *empty;

	if (!is_used(table))
		return;
	empty = alloc_table(profbuf_table_slots(table), NUMA_NO_NODE);

	tables->detached = table;
	smp_store_release(&tables->shared, empty); /* a hook must find it initialised */
	wait_for_hooks();
	smp_store_mb(draining, true); /* pairs with drain_in_panic() */
	tables->detached = NULL;
	empty_table(tables, table);
	if (empty)
		kvfree(table);
	else
		smp_store_release(&tables->shared, table); /* a hook must find it empty */
	smp_store_release(&draining, false); /* pairs with drain_in_panic() */
}

static void visit_used_tables(void (*visit)(const struct profbuf_tables *, struct profbuf_table *))
{
	struct profbuf_tables *tables;
	unsigned int cpu;

	for_each_tables(tables) {
		for_each_possible_cpu(cpu) {
			if (is_used(*per_cpu_ptr(tables->local, cpu)))
				visit(tables, *per_cpu_ptr(tables->local, cpu));
		}
		if (is_used(tables->shared))
			visit(tables, tables->shared);
		if (is_used(tables->detached))
			visit(tables, tables->detached);
	}
}

/* The other CPUs are stopped, and a hook that this one calls runs to its end. */
static void drain_in_panic(void)
{
	/* Pairs with the stores in exchange_table(), drain_cpu() and drain_shared(). */
	if (smp_load_acquire(&draining)) {
		profbuf.losses[PROFBUF_LOSS_UNRECORDED]++;
		return;
	}
	visit_used_tables(learn_callers);
	visit_used_tables(empty_table);
}

static bool has_room(const struct profbuf_tables *tables)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		const struct profbuf_table *table = *per_cpu_ptr(tables->local, cpu);

		if (table && READ_ONCE(table->used) > profbuf_table_slots(table) / 8 * 7)
			return false;
	}
	return !is_used(tables->shared);
}

static void tables_drain(void)
{
	struct profbuf_tables *tables;
	unsigned int cpu;

	if (profbuf.panicking) {
		drain_in_panic();
		return;
	}
	/* A task can start a function on one CPU, and make its tail call on another. */
	visit_used_tables(learn_callers);
	for_each_tables(tables) {
		/* Stacks fill their tables often, and the same few addresses stay in the samples'. */
		if (making_room && is_sampled(tables) && has_room(tables))
			continue;
		for_each_possible_cpu(cpu)
			drain_cpu(tables, cpu);
		drain_shared(tables);
	}
}

static void tables_encode(struct profbuf_image *image, struct profbuf_encoder *enc, u32 interval)
{
	if (draining)
		return;
	if (!interval)
		profbuf_symbols_encode(image, enc);
	profbuf_histogram_encode(image, enc, interval, &all_tables);
}

static void tables_status(struct profbuf_image *image, struct profbuf_image_status *line,
			  struct profbuf_status *status)
{
	line->arcs = profbuf_histogram_of(image)->nr_arcs;
	line->samples = profbuf_histogram_of(image)->nr_samples;
}

static int tables_init(void)
{
	if (is_power_of_2(slots) && slots >= MIN_SLOTS && slots <= MAX_SLOTS)
		return 0;
	pr_err("slots must be a power of two from %u to %u, not %u\n", MIN_SLOTS, MAX_SLOTS, slots);
	return -EINVAL;
}

/* No hook can run any more, but one may have asked for a drain. */
static void tables_exit(void)
{
	struct profbuf_tables *tables;
	unsigned int cpu;

	irq_work_sync(&drain_irq_work);
	cancel_work_sync(&drain_work);
	for_each_tables(tables) {
		for_each_possible_cpu(cpu)
			kvfree(*per_cpu_ptr(tables->local, cpu));
		kvfree(tables->shared);
		kvfree(tables->spare);
	}
}

PROFBUF_KIND(tables) = {
	.image_size = sizeof(struct profbuf_histogram),
	.init = tables_init,
	.exit = tables_exit,
	.drain = tables_drain,
	.encode = tables_encode,
	.status = tables_status,
	.mark = profbuf_histogram_mark,
	.reset = profbuf_histogram_clear,
	.free = profbuf_histogram_clear,
};
