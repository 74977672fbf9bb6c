/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What the features of a statically linked program share: calls, samples, timers and values. Each
 * has hooks that count in memory from the application, and is a source for the export.
 */
#ifndef PROFBUF_EXPORT_SOURCE_H
#define PROFBUF_EXPORT_SOURCE_H

#include <profbuf/ram.h>

#include "export.h"
#include "table.h"

/*
 * Where the hooks find that memory. Each member is NULL until its feature has started. But a hook
 * may run before .bss is cleared, so it believes them only if @self is right.
 */
struct profbuf_hooks {
	struct profbuf_table *arcs;
	struct profbuf_table *samples;
	struct profbuf_scopes_state *scopes;
	struct profbuf_timing_state *timing;
	struct profbuf_pool *pool;
	struct profbuf_hooks
		*self; /* not first, since a RAM test leaves each word its own address */
};

extern struct profbuf_hooks profbuf_hooks;

PROFBUF_INLINE bool profbuf_hooks_valid(void)
{
	return profbuf_hooks.self == &profbuf_hooks;
}

/* Sets a member, once all that it points to is ready. */
void profbuf_hooks_start(void *member, void *memory);

void profbuf_zero(uint64_t *memory, size_t words);

/* Reads a count whole, and writes it. */
void profbuf_source_count(struct profbuf_export *ex, const uint64_t *count);

/*
 * A source's last steps, which write its one loss if there is any. They begin when
 * @ex->phase is 0 or PROFBUF_PHASE_LOSS, and raise it. Returns as a step does.
 */
#define PROFBUF_PHASE_LOSS 16
bool profbuf_source_loss(struct profbuf_export *ex, enum profbuf_loss cause, const uint64_t *count);

/* What a TIMES record begins with. */
struct profbuf_timed_head {
	uint64_t rate;
	uint32_t cost;
};

/* table_source.c: a table of arcs or samples, at the start of the application's memory for it. */
struct profbuf_table_source {
	struct profbuf_source source;
	/* Samples a second, or 0 for arcs. */
	uint32_t rate;
	/* For a port that has threads: one of them counts in it. */
	uint32_t in_use;
	/* NULL unless the arcs are timed. */
	const struct profbuf_timed_head *timed;
	struct profbuf_table table;
};

/* Returns NULL if @size is too small. The caller passes the result to profbuf_source_add(). */
struct profbuf_table_source *profbuf_table_init(uint64_t *memory, size_t size, uint32_t rate);

/* The same, but with retain.c it gives the last boot's table, if @memory still holds that. */
struct profbuf_table_source *profbuf_retain_table(uint64_t *memory, size_t size, uint32_t rate);

/* Starts a feature that has one table, which its hook then finds in @home. */
int profbuf_table_start(uint64_t *memory, size_t size, uint32_t rate, struct profbuf_table **home);

/* A table cannot hold the address 0. A bare port ignores the lowest bit, so that can mark it. */
#ifdef PROFBUF_BARE_H
#define profbuf_nonzero(address) ((address) | 1)
#else
#define profbuf_nonzero(address) ((address) ?: 1)
#endif

/* A port's hook for -pg calls this, with the return address and an address in the callee. */
void profbuf_call(uintptr_t from, uintptr_t to);

/* clock.c. Starting returns false if the rate is not known, or the port's clock stands still. */
bool profbuf_clock_start(struct profbuf_clock *clock);
uint64_t profbuf_clock_read(struct profbuf_clock *clock);

/*
 * What samples, timing and tasks tell each other. A caller makes its reference weak, and tests
 * the function's address, so that a program links only the features that it starts.
 */
uintptr_t profbuf_task_running(void);
void profbuf_timing_switch(uintptr_t from, uintptr_t to);

/* Counts a sample in @table, or with packed_samples.c in its slots. @pc is not 0. */
void profbuf_sample_count(struct profbuf_table *table, uintptr_t pc);

/* All that needs a clock at a sample. The first calls the second, which returns the core's number. */
void profbuf_sample_timed(void);
uint32_t profbuf_task_sampled(void);

/* The lasting name of @task, which may be empty; or NULL if this core is running another task. */
const char *profbuf_task_name(uintptr_t task);

/* count.c: the hooks of the GCC plugin's coverage. Both are safe in any context. */
void profbuf_count(uint32_t *count);
void profbuf_count_bits(uint64_t *set, uint64_t bits);

#endif
