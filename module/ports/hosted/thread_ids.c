// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Each thread is a task, whose calls in progress end when it does.
 */
#include <pthread.h>

#include "thread_tables.h"

__thread uintptr_t profbuf_port_own_task;
__thread struct profbuf_table_source *profbuf_port_own_table;

static pthread_key_t exit_key;

PROFBUF_HOOK static void end_task(void *task)
{
	struct profbuf_table_source *arcs =
		__atomic_exchange_n(&profbuf_port_own_table, NULL, __ATOMIC_SEQ_CST);

	if (arcs)
		profbuf_table_release(arcs);
	profbuf_port_own_task = 0;
	profbuf_task_ended((uintptr_t)task);
}

PROFBUF_HOOK static void make_key(void)
{
	pthread_key_create(&exit_key, end_task);
}

PROFBUF_HOOK uintptr_t profbuf_port_new_task(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	profbuf_port_own_task = (uintptr_t)&profbuf_port_own_task;
	pthread_once(&once, make_key);
	pthread_setspecific(exit_key, &profbuf_port_own_task);
	return profbuf_port_own_task;
}

/* If a signal's handler gets here first, the thread keeps a second table in use for good. */
PROFBUF_HOOK struct profbuf_table_source *profbuf_port_new_table(struct profbuf_table_source *first)
{
	profbuf_port_task(); /* so that end_task() will run */
	profbuf_port_own_table = profbuf_table_acquire(first);
	return profbuf_port_own_table;
}
