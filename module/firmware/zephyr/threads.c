// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Tells profbuf of each thread switch. It wraps the function from which Zephyr calls its tracing
 * hook, so it needs no CONFIG_TRACING, and works beside any tracer that the application has.
 */
#include "glue.h"

#include <kernel_internal.h>
#include <zephyr/init.h>

static uint64_t names[PROFBUF_TASKS_WORDS(CONFIG_PROFBUF_TASK_NAMES + CONFIG_MP_MAX_NUM_CPUS - 1)];

extern k_thread_stack_t ztest_thread_stack[];

static const char *name_of(const struct k_thread *thread)
{
	/* A slow console would otherwise make the thread that dumps look busy. */
	if (thread == profbuf_zephyr_exporter)
		return "profbuf";
#ifdef CONFIG_ZTEST
	/* This thread takes each test's name in turn, and so many names would fill the table. */
	if (thread->stack_info.start - (uintptr_t)ztest_thread_stack < CONFIG_ZTEST_STACK_SIZE)
		return "ztest";
#endif
	return thread->name;
}

void profbuf_zephyr_note_thread(void)
{
	unsigned int key = arch_irq_lock();
	const struct k_thread *thread = arch_curr_cpu()->current;

	profbuf_task_switch((uintptr_t)thread, name_of(thread));
	arch_irq_unlock(key);
}

DECLARE_WRAPPER(z_thread_mark_switched_in);

void __wrap_z_thread_mark_switched_in(void)
{
	__real_z_thread_mark_switched_in();
	profbuf_zephyr_note_thread();
}

static unsigned int cpu_id(void)
{
	return arch_curr_cpu()->id;
}

static int start_threads(void)
{
	int result = profbuf_tasks_start_smp(names, sizeof(names), &profbuf_zephyr_clock,
					     CONFIG_MP_MAX_NUM_CPUS, cpu_id);

	profbuf_zephyr_note_thread();
	return result;
}
SYS_INIT(start_threads, POST_KERNEL, 1);
