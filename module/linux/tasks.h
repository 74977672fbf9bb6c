/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_TASKS_H
#define PROFBUF_TASKS_H

#include <linux/sched.h>

/* A task may go on at @address. With @in_call, it is waiting there for a call to return. */
typedef void profbuf_task_visitor(void *context, unsigned long address, bool in_call);

bool profbuf_tasks_visit(const struct task_struct *reader, profbuf_task_visitor *visit,
			 void *context);

#endif
