// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Each thread is a task, whose calls in progress end when it does.
 */
#include <pthread.h>

#include <profbuf/profbuf.h>

#include "table.h"

__thread uintptr_t profbuf_port_own_task;

static pthread_key_t exit_key;

static void end_task(void *task)
{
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
