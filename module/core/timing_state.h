/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What timing.c keeps in the application's memory, and shares with the tree of calls.
 */
#ifndef PROFBUF_TIMING_STATE_H
#define PROFBUF_TIMING_STATE_H

#include "export_source.h"
#include "timing.h"

/* The application's memory for stacks begins with this. */
struct profbuf_timing_state {
	struct profbuf_stacks stacks;
	struct profbuf_source untimed;
	struct profbuf_source unended;
	struct profbuf_clock *clock;
	uintptr_t (*task)(void);
	struct profbuf_table_source *arcs;
	struct profbuf_timed_head head;
};

/* An interrupt's context is its number, and a task's is its handle plus this. */
#define PROFBUF_FIRST_TASK PROFBUF_MAX_INTERRUPTS

#endif
