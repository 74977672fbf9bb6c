// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Starts the timing of scopes and of functions, and tells the latter which thread runs.
 */
#include "glue.h"

#include <zephyr/init.h>

static int start_scopes(void)
{
	static uint64_t scopes[PROFBUF_SCOPES_WORDS];

	return profbuf_scopes_start(scopes, &profbuf_zephyr_clock);
}
SYS_INIT(start_scopes, POST_KERNEL, 1);

#ifdef CONFIG_PROFBUF_TIMING
DEFINE_TABLE(table, CONFIG_PROFBUF_TIMING_SLOTS);
static uint64_t
	stacks[PROFBUF_STACKS_WORDS(CONFIG_PROFBUF_TIMING_STACKS, CONFIG_PROFBUF_TIMING_DEPTH)];

/* Each level of interrupts on each CPU gets a value of its own, which is no thread's address. */
static uintptr_t running_context(void)
{
	unsigned int key = arch_irq_lock();
	const struct _cpu *cpu = arch_curr_cpu();
	uintptr_t context = cpu->nested ? (uintptr_t)cpu + cpu->nested : (uintptr_t)cpu->current;

	arch_irq_unlock(key);
	return context;
}

static int start_timing(void)
{
	return profbuf_timing_start(&(struct profbuf_timing){
		.clock = &profbuf_zephyr_clock,
		.task = running_context,
		.table = table,
		.table_size = sizeof(table),
		.stacks = stacks,
		.stacks_size = sizeof(stacks),
		.depth = CONFIG_PROFBUF_TIMING_DEPTH,
	});
}
SYS_INIT(start_timing, POST_KERNEL, 1);

#ifdef CONFIG_PROFBUF_TREE
static int start_tree(void)
{
	static uint64_t tree[PROFBUF_TREE_WORDS(CONFIG_PROFBUF_TREE_NODES)];

	return profbuf_tree_start(tree, sizeof(tree));
}
SYS_INIT(start_tree, POST_KERNEL, 2);
#endif

#ifdef CONFIG_MULTITHREADING
DECLARE_WRAPPER(z_impl_k_thread_abort);

/* A thread that aborts itself does not come back. Any other may run until it has been aborted. */
void __wrap_z_impl_k_thread_abort(k_tid_t thread)
{
	if (thread == k_sched_current_thread_query())
		profbuf_task_ended((uintptr_t)thread);
	__real_z_impl_k_thread_abort(thread);
	profbuf_task_ended((uintptr_t)thread);
}
#endif
#endif
