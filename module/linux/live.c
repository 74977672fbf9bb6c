// SPDX-License-Identifier: GPL-2.0
/*
 * Copying a module's counters. For the compiler's own counters, this is what is done while
 * the machine is stopped. There each function has an array, and to copy those one by one
 * takes several times as long as to copy the memory that they lie in, gaps and all.
 */
#include <linux/bsearch.h>
#include <linux/mm.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "live.h"
#include "profbuf_port.h"
#include "slices.h"

/* In counters. A gap holds other variables, between which KASAN allows no read. */
#define MAX_GAP (IS_ENABLED(CONFIG_KASAN) ? 0 : 8)

static size_t nr_chunks(const struct profbuf_percpu *percpu)
{
	return percpu ? percpu->nr_chunks : 0;
}

struct profbuf_live *profbuf_live_alloc(size_t nr_runs, const struct profbuf_percpu *percpu)
{
	struct profbuf_live *live;

	live = kvzalloc(struct_size(live, runs, nr_runs + nr_chunks(percpu)), GFP_KERNEL);
	if (!live)
		return NULL;
	live->percpu = percpu;
	live->nr_runs = nr_runs;
	for (size_t i = 0; i < nr_chunks(percpu); i++) {
		live->runs[nr_runs + i].values = percpu->chunks[i].shared;
		live->runs[nr_runs + i].count = percpu->chunks[i].count;
	}
	return live;
}

void profbuf_live_free(struct profbuf_live *live)
{
	if (!live)
		return;
	kvfree(live->copy);
	kvfree(live->spans);
	kvfree(live);
}

static int by_address(const void *a, const void *b)
{
	const struct profbuf_run *x = a, *y = b;

	return (x->values > y->values) - (x->values < y->values);
}

static int within(const void *key, const void *element)
{
	const struct profbuf_run *run = key, *span = element;

	return run->values < span->values ? -1 : run->values >= span->values + span->count;
}

/* Joins sorted runs in place, and returns how many are left. */
static size_t join(struct profbuf_run *runs, size_t count)
{
	struct profbuf_run *last = NULL;

	for (const struct profbuf_run *run = runs; run < runs + count; run++) {
		if (!run->count)
			continue;
		if (last && run->values <= last->values + last->count + MAX_GAP &&
		    IS_ALIGNED((uintptr_t)run->values - (uintptr_t)last->values, sizeof(u64))) {
			last->count = max(last->count, run->values - last->values + run->count);
		} else {
			last = last ? last + 1 : runs;
			*last = *run;
		}
	}
	return last ? last - runs + 1 : 0;
}

int profbuf_live_plan(struct profbuf_live *live)
{
	size_t count = live->nr_runs + nr_chunks(live->percpu), size = 0;
	struct profbuf_run *span;

	live->spans = kvmalloc_array(count, sizeof(*span), GFP_KERNEL);
	if (!live->spans)
		return -ENOMEM;
	memcpy(live->spans, live->runs, count * sizeof(*span));
	sort(live->spans, count, sizeof(*span), by_address, NULL);
	live->nr_spans = join(live->spans, count);

	for (span = live->spans; span < live->spans + live->nr_spans; span++)
		size += span->count;
	live->copy = kvcalloc(size, sizeof(u64), GFP_KERNEL);
	if (!live->copy)
		return -ENOMEM;
	for (span = live->spans, size = 0; span < live->spans + live->nr_spans; span++) {
		span->copy = live->copy + size;
		size += span->count;
	}

	for (struct profbuf_run *run = live->runs; run < live->runs + count; run++) {
		span = bsearch(run, live->spans, live->nr_spans, sizeof(*span), within);
		if (span)
			run->copy = span->copy + (run->values - span->values);
	}
	return 0;
}

/* False if no counter is at @address. */
bool profbuf_live_may_hold(const struct profbuf_live *live, unsigned long address)
{
	const struct profbuf_run key = { (const u64 *)address };

	return bsearch(&key, live->spans, live->nr_spans, sizeof(key), within);
}

/* Not memcpy(), which may tear a counter that an NMI or a running CPU is changing. */
static void copy_slice(u64 *to, const u64 *from, size_t count)
{
#pragma GCC unroll 16
	for (size_t i = 0; i < count; i++)
		to[i] = profbuf_port_read(from + i);
}

static void add_slice(u64 *to, const u64 *from, size_t count)
{
#pragma GCC unroll 8
	for (size_t i = 0; i < count; i++)
		to[i] += profbuf_port_read(from + i);
}

static void add_copies(u64 *to, const struct profbuf_chunk *chunk)
{
	unsigned int cpu;

	/* A CPU that is offline keeps its counts. */
	for_each_possible_cpu(cpu) {
		for_each_slice(at, count, chunk->count)
			add_slice(to + at, per_cpu_ptr(chunk->copies, cpu) + at, count);
	}
}

void profbuf_live_copy(const struct profbuf_live *live)
{
	for (size_t i = 0; i < live->nr_spans; i++) {
		const struct profbuf_run *span = &live->spans[i];

		for_each_slice(at, count, span->count)
			copy_slice(span->copy + at, span->values + at, count);
	}
	for (size_t i = 0; i < nr_chunks(live->percpu); i++)
		add_copies(live->runs[live->nr_runs + i].copy, &live->percpu->chunks[i]);
}
