// SPDX-License-Identifier: GPL-2.0
/*
 * Copies a module's counters, which for the compiler's own is done with the machine stopped. There
 * each function has an array. To copy those one by one takes several times as long as to copy the
 * memory that they lie in, gaps and all, so arrays that are close are joined into extents.
 */
#include <linux/bsearch.h>
#include <linux/sort.h>

#include "coverage/coverage.h"

/* In counters. A gap holds other variables, between which KASAN allows no read. */
#define MAX_GAP (IS_ENABLED(CONFIG_KASAN) ? 0 : 8)

static size_t nr_chunks(const struct profbuf_percpu *percpu)
{
	return percpu ? percpu->nr_chunks : 0;
}

/* The caller fills in each function's array, and then calls profbuf_map_finish(). */
struct profbuf_counter_map *profbuf_map_alloc(size_t nr_arrays, const struct profbuf_percpu *percpu)
{
	struct profbuf_counter_map *map;

	map = kvzalloc(struct_size(map, arrays, nr_arrays + nr_chunks(percpu)), GFP_KERNEL);
	if (!map)
		return NULL;
	map->percpu = percpu;
	map->nr_arrays = nr_arrays;
	for (size_t i = 0; i < nr_chunks(percpu); i++) {
		map->arrays[nr_arrays + i].values = percpu->chunks[i].shared;
		map->arrays[nr_arrays + i].count = percpu->chunks[i].count;
	}
	return map;
}

void profbuf_map_free(struct profbuf_counter_map *map)
{
	if (!map)
		return;
	kvfree(map->copy);
	kvfree(map->extents);
	kvfree(map);
}

static int by_address(const void *a, const void *b)
{
	const struct profbuf_array *x = a, *y = b;

	return (x->values > y->values) - (x->values < y->values);
}

static int within(const void *key, const void *element)
{
	const struct profbuf_array *array = key, *extent = element;

	return array->values < extent->values ? -1 :
						array->values >= extent->values + extent->count;
}

/* Joins sorted arrays in place, and returns how many are left. */
static size_t join(struct profbuf_array *arrays, size_t count)
{
	struct profbuf_array *last = NULL;

	for (const struct profbuf_array *array = arrays; array < arrays + count; array++) {
		if (!array->count)
			continue;
		if (last && array->values <= last->values + last->count + MAX_GAP &&
		    IS_ALIGNED((uintptr_t)array->values - (uintptr_t)last->values, sizeof(u64))) {
			last->count = max(last->count, array->values - last->values + array->count);
		} else {
			last = last ? last + 1 : arrays;
			*last = *array;
		}
	}
	return last ? last - arrays + 1 : 0;
}

int profbuf_map_finish(struct profbuf_counter_map *map)
{
	size_t count = map->nr_arrays + nr_chunks(map->percpu), size = 0;
	struct profbuf_array *extent;

	map->extents = kvmalloc_array(count, sizeof(*extent), GFP_KERNEL);
	if (!map->extents)
		return -ENOMEM;
	memcpy(map->extents, map->arrays, count * sizeof(*extent));
	sort(map->extents, count, sizeof(*extent), by_address, NULL);
	map->nr_extents = join(map->extents, count);

	for (extent = map->extents; extent < map->extents + map->nr_extents; extent++)
		size += extent->count;
	map->copy = kvcalloc(size, sizeof(u64), GFP_KERNEL);
	if (!map->copy)
		return -ENOMEM;
	for (extent = map->extents, size = 0; extent < map->extents + map->nr_extents; extent++) {
		extent->copy = map->copy + size;
		size += extent->count;
	}

	for (struct profbuf_array *array = map->arrays; array < map->arrays + count; array++) {
		extent = bsearch(array, map->extents, map->nr_extents, sizeof(*extent), within);
		if (extent)
			array->copy = extent->copy + (array->values - extent->values);
	}
	return 0;
}

/* False if no counter is at @address. */
bool profbuf_map_may_hold(const struct profbuf_counter_map *map, unsigned long address)
{
	const struct profbuf_array key = { (const u64 *)address };

	return bsearch(&key, map->extents, map->nr_extents, sizeof(key), within);
}

/* Not memcpy(), which may tear a counter that an NMI or a running CPU is changing. */
static void copy_counters(u64 *to, const u64 *from, size_t count)
{
#pragma GCC unroll 16
	for (size_t i = 0; i < count; i++)
		to[i] = profbuf_port_read(from + i);
}

static void add_counters(u64 *to, const u64 *from, size_t count)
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
		for_each_batch(at, count, chunk->count)
			add_counters(to + at, per_cpu_ptr(chunk->copies, cpu) + at, count);
	}
}

void profbuf_map_copy(const struct profbuf_counter_map *map)
{
	for (size_t i = 0; i < map->nr_extents; i++) {
		const struct profbuf_array *extent = &map->extents[i];

		for_each_batch(at, count, extent->count)
			copy_counters(extent->copy + at, extent->values + at, count);
	}
	for (size_t i = 0; i < nr_chunks(map->percpu); i++)
		add_copies(map->arrays[map->nr_arrays + i].copy, &map->percpu->chunks[i]);
}
