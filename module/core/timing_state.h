/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What timing.c keeps in the application's memory, and shares with the stacks and the tree of calls.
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

/* What stacks.c asks of the pool's owner. Its hooks inline these, unless flash matters more. */
#ifdef __OPTIMIZE_SIZE__
#define PROFBUF_OWNER static PROFBUF_HOOK __attribute__((__noinline__, __unused__))
#else
#define PROFBUF_OWNER static inline PROFBUF_HOOK
#endif

PROFBUF_OWNER uint64_t profbuf_timing_now(void)
{
	struct profbuf_clock *clock = profbuf_hooks.timing->clock;

	if (PROFBUF_SHORTCUT(!clock->read))
		return profbuf_port_clock(&clock->last);
	return profbuf_clock_read(clock);
}

PROFBUF_OWNER bool profbuf_timing_add(uintptr_t from, uintptr_t to,
				      const struct profbuf_spent *spent)
{
	struct profbuf_table_source *arcs = profbuf_hooks.timing->arcs;

#ifdef PROFBUF_PORT_THREADS
	arcs = profbuf_port_tally(arcs);
	if (!arcs) {
		profbuf_port_add(&profbuf_hooks.timing->arcs->table.dropped, !spent);
		return false;
	}
#endif
	return profbuf_timed_add(&arcs->table, from, to, spent);
}

#endif
