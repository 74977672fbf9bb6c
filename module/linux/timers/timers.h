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

#endif
