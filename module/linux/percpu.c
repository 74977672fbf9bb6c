// SPDX-License-Identifier: GPL-2.0
/*
 * Memory for modules that were built with per-CPU counters. Their code increments
 * through a pointer for each chunk, with no check, so each pointer must lead to
 * per-CPU memory for as long as any of that code can run.
 *
 * That is past MODULE_STATE_GOING: sysfs may still be in a parameter's get(), and
 * its free() is yet to come. So then the pointers are turned to a chunk that nobody
 * reads, and the memory is freed once sysfs has let the module go.
 */
#include <linux/kobject.h>
#include <linux/percpu.h>
#include <linux/slab.h>

#include "anchor.h"
#include "load.h"
#include "percpu.h"
#include "vmlinux.h"

#define CHUNK_COUNTERS 4096

static_assert(CHUNK_COUNTERS * sizeof(u64) <= PCPU_MIN_UNIT_SIZE);

static u64 __percpu *unread;
static LIST_HEAD(detached);

static u64 __percpu *alloc_counters(u32 count)
{
	return __alloc_percpu(count * sizeof(u64), sizeof(u64));
}

static void free_all(struct profbuf_percpu *percpu)
{
	for (unsigned int i = 0; i < percpu->nr_chunks; i++)
		free_percpu(percpu->chunks[i].copies);
	kvfree(percpu);
}

static bool in_sysfs(const char *name)
{
	struct kset *modules = profbuf_module_kset();
	struct kobject *found = modules ? kset_find_obj(modules, name) : NULL;

	kobject_put(found);
	return found;
}

static void reap(bool all)
{
	struct profbuf_percpu *percpu, *next;

	list_for_each_entry_safe(percpu, next, &detached, node) {
		if (all || !in_sysfs(percpu->name)) {
			list_del(&percpu->node);
			free_all(percpu);
		}
	}
}

static int add_chunks(struct profbuf_percpu *percpu, const struct profbuf_block *block)
{
	for (size_t first = 0; first < block->count; first += CHUNK_COUNTERS) {
		struct profbuf_chunk *chunk = &percpu->chunks[percpu->nr_chunks++];

		chunk->shared = block->counters + first;
		chunk->count = min_t(size_t, block->count - first, CHUNK_COUNTERS);
		chunk->pointer = &block->pointers[first / CHUNK_COUNTERS];
		chunk->copies = alloc_counters(chunk->count);
		if (!chunk->copies)
			return -ENOMEM;
		*chunk->pointer = chunk->copies;
	}
	return 0;
}

struct profbuf_percpu *profbuf_percpu_attach(const struct profbuf_load *load)
{
	const struct profbuf_anchor *anchor;
	struct profbuf_percpu *percpu;
	size_t nr_chunks = 0;

	reap(false);
	for_each_anchor(anchor, load) {
		if (anchor->block)
			nr_chunks += DIV_ROUND_UP(anchor->block->count, CHUNK_COUNTERS);
	}
	if (!nr_chunks)
		return NULL;

	unread = unread ?: alloc_counters(CHUNK_COUNTERS);
	percpu = unread ? kvzalloc(struct_size(percpu, chunks, nr_chunks), GFP_KERNEL) : NULL;
	if (!percpu)
		return ERR_PTR(-ENOMEM);
	strscpy(percpu->name, profbuf_load_name(load), sizeof(percpu->name));

	for_each_anchor(anchor, load) {
		if (anchor->block && add_chunks(percpu, anchor->block)) {
			free_all(percpu);
			return ERR_PTR(-ENOMEM);
		}
	}
	return percpu;
}

void profbuf_percpu_detach(struct profbuf_percpu *percpu)
{
	reap(false);
	if (!percpu)
		return;
	for (unsigned int i = 0; i < percpu->nr_chunks; i++)
		WRITE_ONCE(*percpu->chunks[i].pointer, unread);
	list_add(&percpu->node, &detached);
}

/* An instrumented module holds profbuf until it has left sysfs. */
void profbuf_percpu_uninit(void)
{
	reap(true);
	free_percpu(unread);
}
