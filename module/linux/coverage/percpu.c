// SPDX-License-Identifier: GPL-2.0
/*
 * Memory for modules that were built with per-CPU counters. Their code increments
 * through a pointer for each chunk, with no check, so each pointer must lead to
 * per-CPU memory for as long as any of that code can run.
 *
 * That is past MODULE_STATE_GOING: sysfs may still be in a parameter's get(), and
 * its free() is yet to come. So then the pointers are turned to a scratch chunk that
 * nobody reads, and the memory is freed once the module has left the kernel's list.
 */
#include "coverage/coverage.h"

#define CHUNK_COUNTERS 4096

static_assert(CHUNK_COUNTERS * sizeof(u64) <= PCPU_MIN_UNIT_SIZE);

static u64 __percpu *scratch;

static u64 __percpu *alloc_counters(u32 count)
{
	return __alloc_percpu(count * sizeof(u64), sizeof(u64));
}

void profbuf_percpu_free(struct profbuf_percpu *percpu)
{
	for (unsigned int i = 0; percpu && i < percpu->nr_chunks; i++)
		free_percpu(percpu->chunks[i].copies);
	kvfree(percpu);
}

static int add_chunks(struct profbuf_percpu *percpu, const struct profbuf_percpu_table *table)
{
	for (size_t first = 0; first < table->count; first += CHUNK_COUNTERS) {
		struct profbuf_chunk *chunk = &percpu->chunks[percpu->nr_chunks++];

		chunk->shared = table->counters + first;
		chunk->count = min_t(size_t, table->count - first, CHUNK_COUNTERS);
		chunk->pointer = &table->pointers[first / CHUNK_COUNTERS];
		chunk->copies = alloc_counters(chunk->count);
		if (!chunk->copies)
			return -ENOMEM;
		*chunk->pointer = chunk->copies;
	}
	return 0;
}

/* Returns NULL for a module with no per-CPU counters. After an ERR_PTR(), it must not run. */
struct profbuf_percpu *profbuf_percpu_attach(const struct module *mod)
{
	const struct profbuf_anchor *anchor;
	struct profbuf_percpu *percpu;
	size_t nr_chunks = 0;

	for_each_anchor(anchor, mod) {
		if (anchor->percpu)
			nr_chunks += DIV_ROUND_UP(anchor->percpu->count, CHUNK_COUNTERS);
	}
	if (!nr_chunks)
		return NULL;

	scratch = scratch ?: alloc_counters(CHUNK_COUNTERS);
	percpu = scratch ? kvzalloc(struct_size(percpu, chunks, nr_chunks), GFP_KERNEL) : NULL;
	if (!percpu)
		return ERR_PTR(-ENOMEM);

	for_each_anchor(anchor, mod) {
		if (anchor->percpu && add_chunks(percpu, anchor->percpu)) {
			profbuf_percpu_free(percpu);
			return ERR_PTR(-ENOMEM);
		}
	}
	return percpu;
}

void profbuf_percpu_detach(struct profbuf_percpu *percpu)
{
	for (unsigned int i = 0; percpu && i < percpu->nr_chunks; i++)
		WRITE_ONCE(*percpu->chunks[i].pointer, scratch);
}

void profbuf_percpu_exit(void)
{
	free_percpu(scratch);
}
