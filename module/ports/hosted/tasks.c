// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Each thread is a task, whose calls in progress end when it does.
 */
#include <pthread.h>

#include <profbuf/profbuf.h>

#include "tallies.h"

__thread uintptr_t profbuf_port_own_task;
__thread struct profbuf_tally *profbuf_port_own_tally;

static pthread_key_t exit_key;

PROFBUF_HOOK static void end_task(void *task)
{
	struct profbuf_tally *tally =
		__atomic_exchange_n(&profbuf_port_own_tally, NULL, __ATOMIC_SEQ_CST);

	if (tally)
		profbuf_tally_release(tally);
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
PROFBUF_HOOK struct profbuf_tally *profbuf_port_new_tally(struct profbuf_tally *first)
{
	profbuf_port_task(); /* so that end_task() will run */
	profbuf_port_own_tally = profbuf_tally_acquire(first);
	return profbuf_port_own_tally;
}
