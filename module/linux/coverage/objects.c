// SPDX-License-Identifier: GPL-2.0
/*
 * Builds a struct profbuf_coverage from the compiler's tables in a module that is being loaded.
 * One scan counts the objects, arrays and counters, and a second fills in what was allocated.
 */
#include "coverage/coverage.h"

struct scan {
	struct profbuf_coverage *coverage;
	const struct profbuf_anchor *anchor;
	/* The object so far. */
	struct profbuf_covered_object object;
};

/* @hold is NULL for counters that cannot be torn. */
static void add_array(struct scan *scan, const struct profbuf_counters *counters, bool bits,
		      const struct profbuf_hold *hold)
{
	struct profbuf_coverage *coverage = scan->coverage;
	size_t index = scan->object.first_array + scan->object.nr_arrays++;

	scan->object.nr_counters += counters->count;
	coverage->has_bits |= bits && counters->count;
	if (!coverage->map)
		return;
	coverage->map->arrays[index] =
		(struct profbuf_array){ counters->values, counters->count, .bits = bits };
	if (hold)
		coverage->holds[index] = *hold;
}

/* Clang has one array for each function. */
static void add_clang_function(void *context, const struct profbuf_counters *counters)
{
	struct scan *scan = context;
	const struct profbuf_hold hold = { scan->object.nr_arrays, .can_tear = true };

	add_array(scan, counters, false, &hold);
}

static void add_gcc_functions(struct scan *scan, const struct profbuf_object *object)
{
	const struct profbuf_counters *counters;
	struct profbuf_cursor cursor = {};

	while ((counters = profbuf_object_next(object, &cursor))) {
		const struct profbuf_hold hold = { cursor.function, .can_tear = true,
						   .training = scan->anchor->targets };
		/* A function's first array is that of its flow graph. */
		bool can_tear = scan->object.can_tear && cursor.slot == 1;

		add_array(scan, counters, profbuf_gcc_rule(cursor.kind - 1) == PROFBUF_RULE_OR,
			  can_tear ? &hold : NULL);
	}
}

static int add_layout(struct profbuf_buffer *layouts, struct profbuf_covered_object *covered,
		      const struct profbuf_object *object)
{
	bool clang = profbuf_is_clang(object->table);
	struct profbuf_cursor cursor = {};
	struct profbuf_writer writer;
	int err;

	covered->layout_start = layouts->size;
	profbuf_writer_init(&writer, layouts, PROFBUF_UNFRAMED);
	profbuf_put_string(&writer.enc, clang ? profbuf_clang_path(object->table) : object->path);
	profbuf_writer_flush(&writer);
	covered->path_size = layouts->size - covered->layout_start;

	if (clang) {
		profbuf_clang_put_layout(&writer.enc, object->table);
	} else {
		while (profbuf_put_layout(&writer.enc, object, &cursor))
			;
	}
	err = profbuf_writer_flush(&writer);
	covered->layout_size = layouts->size - covered->layout_start;
	return err;
}

static int add_object(struct profbuf_coverage *coverage, const struct profbuf_anchor *anchor,
		      const struct profbuf_object *object)
{
	struct scan scan = { coverage, anchor };
	u32 part = coverage->nr_objects++;

	scan.object.first_array = coverage->nr_arrays;
	scan.object.first_counter = coverage->nr_counters;
	scan.object.can_tear = !profbuf_is_from_plugin(object->table);
	if (profbuf_is_clang(object->table))
		profbuf_clang_visit(object->table, add_clang_function, &scan);
	else
		add_gcc_functions(&scan, object);

	coverage->nr_arrays += scan.object.nr_arrays;
	coverage->nr_counters += scan.object.nr_counters;
	coverage->can_tear |= scan.object.can_tear;
	coverage->tears_per_cpu |= scan.object.can_tear && anchor->percpu;
	coverage->by_clang |= profbuf_is_clang(object->table);
	coverage->training |= !!anchor->targets;
	if (scan.object.nr_counters > PROFBUF_MAX_COUNTERS)
		return -E2BIG;
	if (!coverage->map)
		return 0;
	coverage->objects[part] = scan.object;
	return add_layout(&coverage->layouts, &coverage->objects[part], object);
}

/* On a zeroed @coverage, this only counts. Even after a failure, it has counted all objects. */
int profbuf_coverage_scan(struct profbuf_coverage *coverage, const struct module *mod)
{
	const struct profbuf_anchor *anchor;
	struct profbuf_object object;
	int err = 0;

	coverage->nr_objects = 0;
	coverage->nr_arrays = 0;
	coverage->nr_counters = 0;
	coverage->refused = 0;
	for_each_anchor(anchor, mod) {
		if (profbuf_anchor_open(anchor, &object)) {
			err = add_object(coverage, anchor, &object) ?: err;
		} else if (object.table && profbuf_object_version(object.table)) {
			coverage->refused++;
			coverage->refused_version = profbuf_object_version(object.table);
		}
	}
	return err;
}

/* Completes a @coverage that has been counted. After a failure, the caller still frees it. */
int profbuf_coverage_build(struct profbuf_coverage *coverage, const struct module *mod,
			   const struct profbuf_percpu *percpu)
{
	if (!coverage->nr_objects)
		return 0;

	coverage->objects = kvcalloc(coverage->nr_objects, sizeof(*coverage->objects), GFP_KERNEL);
	coverage->map = profbuf_map_alloc(coverage->nr_arrays, percpu);
	coverage->base = kvcalloc(coverage->nr_counters, sizeof(u64), GFP_KERNEL);
	coverage->total = kvcalloc(coverage->nr_counters, sizeof(u64), GFP_KERNEL);
	coverage->marked = kvcalloc(coverage->nr_counters, sizeof(u64), GFP_KERNEL);
	if (coverage->can_tear)
		coverage->holds =
			kvcalloc(coverage->nr_arrays, sizeof(*coverage->holds), GFP_KERNEL);
	if (!coverage->objects || !coverage->map || !coverage->base || !coverage->total ||
	    !coverage->marked || (coverage->can_tear && !coverage->holds))
		return -ENOMEM;
	return profbuf_coverage_scan(coverage, mod) ?: profbuf_map_finish(coverage->map);
}

void profbuf_coverage_free(struct profbuf_coverage *coverage)
{
	if (!coverage)
		return;
	kvfree(coverage->holds);
	kvfree(coverage->marked);
	kvfree(coverage->total);
	kvfree(coverage->base);
	profbuf_map_free(coverage->map);
	kvfree(coverage->objects);
	profbuf_buffer_free(&coverage->prefixes);
	profbuf_buffer_free(&coverage->layouts);
	kfree(coverage);
}
