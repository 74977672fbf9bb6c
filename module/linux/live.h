/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_LIVE_H
#define PROFBUF_LIVE_H

#include "percpu.h"

/**
 * struct profbuf_run - counters that are next to each other in a module
 * @values: the first
 * @count: how many
 * @copy: the first one's place in the copy
 * @bits: they are a function's bit sets, which combine by OR
 */
struct profbuf_run {
	const u64 *values;
	size_t count;
	u64 *copy;
	bool bits;
};

/**
 * struct profbuf_live - a loaded module's own counters, and a copy of them
 * @percpu: its per-CPU memory, or NULL
 * @copy: what @spans held when they were last read
 * @spans: few and long runs that cover @runs, in order of address
 * @nr_spans: in @spans
 * @nr_runs: those in @runs that are a function's
 * @runs: each function's counters in the stream's order, then each chunk of @percpu
 */
struct profbuf_live {
	const struct profbuf_percpu *percpu;
	u64 *copy;
	struct profbuf_run *spans;
	size_t nr_spans;
	size_t nr_runs;
	struct profbuf_run runs[];
};

/* The caller fills in each function's values and count, and then calls _plan(). */
struct profbuf_live *profbuf_live_alloc(size_t nr_runs, const struct profbuf_percpu *percpu);
int profbuf_live_plan(struct profbuf_live *live);
void profbuf_live_free(struct profbuf_live *live);

bool profbuf_live_may_hold(const struct profbuf_live *live, unsigned long address);
void profbuf_live_copy(const struct profbuf_live *live);

#endif
