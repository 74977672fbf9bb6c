// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * For a GCC that cannot load profbuf's plugin. The compiler's own counters add up only if no thread
 * was preempted in an instrumented function, and if no such function runs while they are read.
 */
#include "glue.h"

/* How many ticks to wait for the other threads to block. */
#define MAX_WAITS 100

/* A thread that is waiting has called the kernel, and the counters allow for calls in progress. */
static void check_thread(const struct k_thread *thread, void *all_wait)
{
	if (thread != k_current_get() && thread->base.prio != K_IDLE_PRIO &&
	    !(thread->base.thread_state & (_THREAD_PENDING | _THREAD_SLEEPING | _THREAD_DEAD)))
		*(bool *)all_wait = false;
}

bool profbuf_zephyr_quiesce(unsigned int *key)
{
	/* Another core would go on running, and USB sends nothing without interrupts. */
	if (CONFIG_MP_MAX_NUM_CPUS > 1 ||
	    DT_NODE_HAS_COMPAT(DT_CHOSEN(zephyr_console), zephyr_cdc_acm_uart))
		return false;

	for (int waits = 0; waits < MAX_WAITS; waits++) {
		bool all_wait = true;

		*key = irq_lock();
		if (IS_ENABLED(CONFIG_MULTITHREADING))
			k_thread_foreach(check_thread, &all_wait);
		if (all_wait)
			return true;
		irq_unlock(*key);
		k_sleep(K_TICKS(1));
	}
	return false;
}
