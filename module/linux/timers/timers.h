/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Timers are of two sorts: named scopes, in timers.c, and timed functions, in functions.c.
 */
#ifndef PROFBUF_TIMERS_H
#define PROFBUF_TIMERS_H

/* This declares the hooks of <profbuf/scope.h>. */
#define PROFBUF_SCOPES

#include "tables/tables.h"

int profbuf_functions_prepare(void);
void profbuf_functions_drain(void);
void profbuf_functions_exit(void);

/* These return NULL if there is no such stack. The second is for the calls that were interrupted. */
struct profbuf_stack *profbuf_task_stack(const struct task_struct *task);
struct profbuf_stack *profbuf_stack_below(const struct profbuf_stack *stack);

/* clock.c: the times of timed functions. */
int profbuf_clock_get(void);
void profbuf_clock_put(void);
u32 profbuf_clock_calibrate(void);

#endif
