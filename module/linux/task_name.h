/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The name that a task's figures are kept under. Every kind of data uses this one rule, so that a
 * name selects the same tasks in all of them.
 */
#ifndef PROFBUF_TASK_NAME_H
#define PROFBUF_TASK_NAME_H

#include "compat/compat.h"

#define PROFBUF_TASK_NAME_SIZE 16

static __always_inline bool profbuf_starts_thread_number(const char *text)
{
	return text[0] == '/' && (u8)(text[1 + (text[1] == 'u')] - '0') < 10;
}

/*
 * The kernel numbers its threads without end, so "kworker/u8:3" is kept as "kworker". The number in
 * "irq/24-nvme0q1" stays, because it tells devices apart. @name is padded with NULs. This calls
 * nothing, so any hook may use it.
 */
static __always_inline void profbuf_task_name(char name[PROFBUF_TASK_NAME_SIZE],
					      const struct task_struct *task)
{
	/* A copy, because the task may be renamed meanwhile. */
	char comm[PROFBUF_TASK_NAME_SIZE + 1] = {};
	bool numbered;

	__builtin_memcpy(comm, task->comm, PROFBUF_TASK_NAME_SIZE - 1);
	numbered = task->flags & PF_KTHREAD &&
		   !(comm[0] == 'i' && comm[1] == 'r' && comm[2] == 'q' && comm[3] == '/');
	__builtin_memset(name, 0, PROFBUF_TASK_NAME_SIZE);
	for (size_t i = 0; comm[i] && !(numbered && profbuf_starts_thread_number(comm + i)); i++)
		name[i] = comm[i];
}

#endif
