// SPDX-License-Identifier: GPL-2.0
/*
 * Coverage counters: found when a module loads, and kept when it goes.
 */
#include <linux/mm.h>
#include <linux/slab.h>

#include "anchor.h"
#include "bulk.h"
#include "clang.h"
#include "coverage.h"
#include "held.h"
#include "lists.h"
#include "live.h"
#include "load.h"
#include "object.h"
#include "profbuf_port.h"
#include "slices.h"

/**
 * struct profbuf_covered_object - one object of a module
 * @layout_size: of its LAYOUT payload
 * @path_size: of the path field that begins it
 * @nr_counters: in all its functions
 * @nr_runs: the arrays that those are in
 * @can_tear: they are the compiler's own
 * @layout: all of its LAYOUT record but the trailer
 * @counts: its COUNTS record, up to the first counter
 */
struct profbuf_covered_object {
	u32 layout_size;
	u32 path_size;
	u32 nr_counters;
	u32 nr_runs;
	bool can_tear;
	struct profbuf_opening layout;
	struct profbuf_opening counts;
};

/* Returns false if the object has no code, or cannot be read. */
static bool open_anchor(struct profbuf_object *object, const struct profbuf_anchor *anchor,
			u32 *unknown_version)
{
	*unknown_version = 0;
	if (anchor->begin == anchor->end || !*anchor->begin)
		return false;
	if (profbuf_object_open(object, *anchor->begin) && object->width == sizeof(u64))
		return true;
	*unknown_version = profbuf_object_version(*anchor->begin);
	return false;
}

/* NULL unless Clang instrumented the object. */
static const void *clang_table(const struct profbuf_anchor *anchor)
{
	const void *table = anchor->begin != anchor->end ? *anchor->begin : NULL;

	return table && profbuf_is_clang(table) ? table : NULL;
}

/* A pass over the functions of an object from Clang. It fills in @runs unless that is NULL. */
struct clang_pass {
	struct profbuf_run *runs;
	size_t nr_runs;
	size_t nr_counters;
};

static void add_run(void *context, const struct profbuf_counters *counters)
{
	struct clang_pass *pass = context;

	if (pass->runs)
		pass->runs[pass->nr_runs] =
			(struct profbuf_run){ counters->values, counters->count };
	pass->nr_runs++;
	pass->nr_counters += counters->count;
}

static size_t measure_clang(struct profbuf_coverage *coverage, const void *table)
{
	struct clang_pass pass = {};

	profbuf_clang_visit(table, add_run, &pass);
	coverage->can_tear = true;
	coverage->by_clang = true;
	coverage->nr_objects++;
	coverage->nr_counters += pass.nr_counters;
	return pass.nr_runs;
}

/* Returns the number of arrays that the counters are in. */
static size_t measure(struct profbuf_coverage *coverage, const struct profbuf_load *load)
{
	size_t nr_runs = 0;
	const struct profbuf_anchor *anchor;

	for_each_anchor(anchor, load) {
		struct profbuf_cursor cursor = {};
		const struct profbuf_counters *counters;
		struct profbuf_object object;
		u32 version;

		if (clang_table(anchor)) {
			nr_runs += measure_clang(coverage, clang_table(anchor));
		} else if (open_anchor(&object, anchor, &version)) {
			coverage->can_tear |= !profbuf_is_direct(object.table);
			coverage->nr_objects++;
			while ((counters = profbuf_object_next(&object, &cursor))) {
				coverage->nr_counters += counters->count;
				nr_runs++;
			}
		} else if (version) {
			coverage->refused++;
			coverage->refused_version = version;
		}
	}
	return nr_runs;
}

static int describe(struct profbuf_covered_object *covered, const struct profbuf_object *object,
		    struct profbuf_buffer *layouts)
{
	struct profbuf_cursor cursor = {};
	struct profbuf_writer writer;
	size_t start = layouts->size;
	int err;

	profbuf_writer_init(&writer, layouts, PROFBUF_UNFRAMED);
	profbuf_put_string(&writer.enc, object->path);
	profbuf_writer_flush(&writer);
	covered->path_size = layouts->size - start;

	if (profbuf_is_clang(object->table)) {
		profbuf_clang_put_layout(&writer.enc, object->table);
	} else {
		while (profbuf_put_layout(&writer.enc, object, &cursor))
			;
	}
	err = profbuf_writer_flush(&writer);
	covered->layout_size = layouts->size - start;
	return err;
}

/* Fills in @runs. To profbuf_object_next(), @object then looks empty. */
static void open_clang(struct profbuf_object *object, const void *table, struct profbuf_run *runs,
		       struct profbuf_covered_object *covered)
{
	struct clang_pass pass = { .runs = runs };

	profbuf_clang_visit(table, add_run, &pass);
	covered->nr_counters = pass.nr_counters;
	covered->nr_runs = pass.nr_runs;
	*object = (struct profbuf_object){ .table = table, .path = profbuf_clang_path(table) };
}

static int collect(struct profbuf_coverage *coverage, const struct profbuf_load *load)
{
	struct profbuf_covered_object *covered = coverage->objects;
	struct profbuf_run *runs = coverage->live->runs;
	struct profbuf_hold *holds = coverage->holds;
	const struct profbuf_anchor *anchor;
	size_t run = 0;

	for_each_anchor(anchor, load) {
		struct profbuf_cursor cursor = {};
		const struct profbuf_counters *counters;
		struct profbuf_object object;
		u32 version;
		int err;

		if (clang_table(anchor))
			open_clang(&object, clang_table(anchor), runs + run, covered);
		else if (!open_anchor(&object, anchor, &version))
			continue;
		covered->can_tear = !profbuf_is_direct(object.table);
		coverage->tears_per_cpu |= covered->can_tear && anchor->block;
		/* So far there are only Clang's runs, one for each function. */
		for (u32 i = 0; i < covered->nr_runs; i++)
			holds[run++] = (struct profbuf_hold){ i, .can_tear = true };
		while ((counters = profbuf_object_next(&object, &cursor))) {
			bool bits = profbuf_cursor_rule(&cursor) == PROFBUF_RULE_OR;

			/* A function's first run is that of its flow graph. */
			if (covered->can_tear && cursor.slot == 1)
				holds[run] =
					(struct profbuf_hold){ cursor.function, .can_tear = true,
							       .training = anchor->targets };
			runs[run++] = (struct profbuf_run){ counters->values, counters->count,
							    .bits = bits };
			coverage->has_bits |= bits && counters->count;
			covered->nr_counters += counters->count;
			covered->nr_runs++;
		}
		if (covered->nr_counters > PROFBUF_MAX_COUNTERS)
			return -E2BIG;
		err = describe(covered++, &object, &coverage->layouts);
		if (err)
			return err;
	}
	return profbuf_live_plan(coverage->live);
}

/*
 * Leaves @coverage empty for a module that is not instrumented. On failure,
 * @nr_objects says how many were lost, and the caller still has to uninit.
 */
int profbuf_coverage_init(struct profbuf_coverage *coverage, const struct profbuf_load *load)
{
	struct profbuf_lists *lists;

	*coverage = (struct profbuf_coverage){};
	coverage->nr_runs = measure(coverage, load);
	if (!coverage->nr_objects)
		return 0;

	coverage->objects = kvcalloc(coverage->nr_objects, sizeof(*coverage->objects), GFP_KERNEL);
	coverage->live = profbuf_live_alloc(coverage->nr_runs, load->percpu);
	coverage->base = kvcalloc(coverage->nr_counters, sizeof(u64), GFP_KERNEL);
	coverage->total = kvcalloc(coverage->nr_counters, sizeof(u64), GFP_KERNEL);
	coverage->marked = kvcalloc(coverage->nr_counters, sizeof(u64), GFP_KERNEL);
	if (coverage->can_tear)
		coverage->holds = kvcalloc(coverage->nr_runs, sizeof(*coverage->holds), GFP_KERNEL);
	if (!coverage->objects || !coverage->live || !coverage->base || !coverage->total ||
	    !coverage->marked || (coverage->can_tear && !coverage->holds))
		return -ENOMEM;
	lists = profbuf_lists_alloc(load);
	if (IS_ERR(lists))
		return PTR_ERR(lists);
	coverage->lists = lists;
	return collect(coverage, load);
}

/* Makes snapshots faster. If memory is short, they do without. */
void profbuf_coverage_prepare(struct profbuf_coverage *coverage, u32 image)
{
	const u8 *layout = coverage->layouts.data;
	struct profbuf_writer writer;

	profbuf_writer_init(&writer, &coverage->openings, PROFBUF_BINARY);
	for (u32 part = 0; part < coverage->nr_objects; part++) {
		struct profbuf_covered_object *object = &coverage->objects[part];

		object->layout.start = coverage->openings.size;
		profbuf_record_begin(&writer.enc, PROFBUF_RECORD_LAYOUT, image, 0, part);
		profbuf_bulk_open(&writer, &object->layout, layout, object->layout_size);

		object->counts.start = coverage->openings.size;
		profbuf_record_begin(&writer.enc, PROFBUF_RECORD_COUNTS, image, 0, part);
		profbuf_bulk_open(&writer, &object->counts, layout, object->path_size);
		layout += object->layout_size;
	}
	if (profbuf_writer_flush(&writer))
		profbuf_buffer_free(&coverage->openings);
}

void profbuf_coverage_uninit(struct profbuf_coverage *coverage)
{
	profbuf_lists_free(coverage->lists);
	kvfree(coverage->holds);
	kvfree(coverage->marked);
	kvfree(coverage->total);
	kvfree(coverage->base);
	profbuf_live_free(coverage->live);
	kvfree(coverage->objects);
	profbuf_buffer_free(&coverage->openings);
	profbuf_buffer_free(&coverage->layouts);
	*coverage = (struct profbuf_coverage){};
}

bool profbuf_coverage_same_build(const struct profbuf_coverage *a, const struct profbuf_coverage *b)
{
	return a->refused == b->refused && a->layouts.size == b->layouts.size &&
	       !memcmp(a->layouts.data, b->layouts.data, a->layouts.size);
}

/* Goes on counting in a new load of the same build, and consumes @reloaded. */
void profbuf_coverage_resume(struct profbuf_coverage *coverage, struct profbuf_coverage *reloaded)
{
	swap(coverage->live, reloaded->live);
	profbuf_lists_resume(coverage->lists, reloaded->lists);
	profbuf_coverage_uninit(reloaded);
}

/* The module has run its last instruction, and its memory is about to go. */
void profbuf_coverage_retire(struct profbuf_coverage *coverage)
{
	profbuf_lists_retire(coverage->lists);
	profbuf_coverage_copy(coverage);
	profbuf_held_trust_all(coverage, true);
	profbuf_coverage_settle(coverage);
	/* In this order, a panic at any point still finds the right counts. */
	profbuf_live_free(xchg(&coverage->live, NULL));
	memcpy(coverage->base, coverage->total, coverage->nr_counters * sizeof(u64));
}

static void take_bits(const u64 *value, u64 *total, u64 *marked)
{
	u64 bits = profbuf_port_read(value);

	if (!bits)
		return;
	/* Only the bits that are kept are cleared, so a panic at any point loses none. */
	*total |= bits;
	*marked &= ~bits;
	barrier();
	atomic64_andnot(bits, (atomic64_t *)value);
}

void profbuf_coverage_copy(struct profbuf_coverage *coverage)
{
	const struct profbuf_live *live = coverage->live;
	size_t at = 0, spent = 0;

	if (!live)
		return;
	if (READ_ONCE(coverage->settling))
		profbuf_coverage_settle(coverage);
	profbuf_held_trust_all(coverage, false);
	profbuf_live_copy(live);
	for (size_t i = 0; coverage->has_bits && i < live->nr_runs; i++) {
		const struct profbuf_run *run = &live->runs[i];

		for (size_t j = 0; run->bits && j < run->count; j++)
			take_bits(run->values + j, coverage->total + at + j,
				  coverage->marked + at + j);
		at += run->count;
		profbuf_slice_spend(&spent, run->count + 1);
	}
}

void profbuf_coverage_settle(struct profbuf_coverage *coverage)
{
	const struct profbuf_live *live = coverage->live;
	const u64 *base = coverage->base;
	u64 *total = coverage->total;
	size_t spent = 0;

	if (live)
		profbuf_lists_unpause(coverage->lists);
	barrier();
	WRITE_ONCE(coverage->settling, true);
	barrier();
	for (size_t i = 0; live && i < live->nr_runs; i++) {
		const u64 *copy = live->runs[i].copy;
		size_t count = live->runs[i].count;

		if (coverage->holds && coverage->holds[i].can_tear) {
			profbuf_held_settle(coverage, i, total - coverage->total);
		} else if (!live->runs[i].bits) {
			for (size_t j = 0; j < count; j++)
				total[j] = base[j] + copy[j];
		}
		total += count;
		base += count;
		profbuf_slice_spend(&spent, count + 1);
	}
	barrier();
	WRITE_ONCE(coverage->settling, false);
}

/* Starts the next interval at the moment when @total was read. */
void profbuf_coverage_mark(struct profbuf_coverage *coverage)
{
	for_each_slice(at, count, coverage->nr_counters)
		memcpy(coverage->marked + at, coverage->total + at, count * sizeof(u64));
	profbuf_held_mark(coverage);
}

/* Makes the moment at which @total was read the new zero. */
void profbuf_coverage_reset(struct profbuf_coverage *coverage)
{
	for_each_slice(at, count, coverage->nr_counters) {
		for (size_t i = at; i < at + count; i++) {
			coverage->base[i] -= coverage->total[i];
			coverage->total[i] = 0;
			coverage->marked[i] = 0;
		}
	}
	profbuf_held_reset(coverage);
}

/* Whether the open interval has all its counts, or with @interval 0 the totals have. */
bool profbuf_coverage_is_whole(const struct profbuf_coverage *coverage, u32 interval)
{
	return !profbuf_held_any(coverage->holds, coverage->nr_runs, interval);
}

/* Even an empty record tells the host that the counts are proven, so it comes before them. */
static void put_held(struct profbuf_encoder *enc, const struct profbuf_coverage *coverage,
		     u32 image, u32 interval)
{
	const u64 *total = coverage->total, *marked = coverage->marked;
	const struct profbuf_hold *holds = coverage->holds;

	for (u32 part = 0; holds && part < coverage->nr_objects; part++) {
		const struct profbuf_covered_object *object = &coverage->objects[part];

		if (object->can_tear &&
		    (!interval || profbuf_held_any(holds, object->nr_runs, interval) ||
		     memcmp(total, marked, object->nr_counters * sizeof(u64)))) {
			profbuf_record_begin(enc,
					     PROFBUF_RECORD_HELD | (interval ? PROFBUF_DETAIL : 0),
					     image, interval, part);
			profbuf_held_put(enc, holds, object->nr_runs, interval);
			profbuf_record_end(enc);
		}
		holds += object->nr_runs;
		total += object->nr_counters;
		marked += object->nr_counters;
	}
}

static struct profbuf_writer *bulk_writer(struct profbuf_encoder *enc,
					  const struct profbuf_coverage *coverage)
{
	return coverage->openings.size ? profbuf_binary_writer(enc) : NULL;
}

void profbuf_coverage_put_layouts(struct profbuf_encoder *enc,
				  const struct profbuf_coverage *coverage, u32 image)
{
	struct profbuf_writer *writer = bulk_writer(enc, coverage);
	const u8 *layout = coverage->layouts.data;

	/* About what the counts will need too, so that the buffer need not grow in steps. */
	if (writer)
		profbuf_writer_reserve(writer, coverage->openings.size + coverage->nr_counters);

	for (u32 part = 0; part < coverage->nr_objects; part++) {
		const struct profbuf_covered_object *object = &coverage->objects[part];

		if (writer) {
			profbuf_bulk_put(writer, &coverage->openings, &object->layout, NULL, 0);
			continue;
		}
		profbuf_record_begin(enc, PROFBUF_RECORD_LAYOUT, image, 0, part);
		profbuf_put_raw(enc, layout, object->layout_size);
		profbuf_record_end(enc);
		layout += object->layout_size;
	}
	if (coverage->refused) {
		profbuf_record_begin(enc, PROFBUF_RECORD_LOSSES, image, 0, 0);
		profbuf_put_uint(enc, PROFBUF_LOSS_COMPILER);
		profbuf_put_uint(enc, coverage->refused);
		profbuf_put_uint(enc, coverage->refused_version);
		profbuf_record_end(enc);
	}
}

void profbuf_coverage_put_counts(struct profbuf_encoder *enc,
				 const struct profbuf_coverage *coverage, u32 image)
{
	struct profbuf_writer *writer = bulk_writer(enc, coverage);
	const u8 *layout = coverage->layouts.data;
	const u64 *total = coverage->total;

	put_held(enc, coverage, image, 0);
	for (u32 part = 0; part < coverage->nr_objects; part++) {
		const struct profbuf_covered_object *object = &coverage->objects[part];

		if (writer) {
			profbuf_bulk_put(writer, &coverage->openings, &object->counts, total,
					 object->nr_counters);
			total += object->nr_counters;
			continue;
		}
		profbuf_record_begin(enc, PROFBUF_RECORD_COUNTS, image, 0, part);
		profbuf_put_raw(enc, layout, object->path_size);
		for (u32 i = 0; i < object->nr_counters; i++)
			profbuf_put_counter(enc, *total++);
		profbuf_record_end(enc);
		layout += object->layout_size;
	}
}

void profbuf_coverage_put_interval(struct profbuf_encoder *enc,
				   const struct profbuf_coverage *coverage, u32 image, u32 interval)
{
	const u64 *total = coverage->total, *marked = coverage->marked;

	put_held(enc, coverage, image, interval);
	for (u32 part = 0; part < coverage->nr_objects; part++) {
		u32 count = coverage->objects[part].nr_counters;

		if (memcmp(total, marked, count * sizeof(u64))) {
			profbuf_record_begin(enc, PROFBUF_RECORD_COUNTS | PROFBUF_DETAIL, image,
					     interval, part);
			profbuf_put_string(enc, "");
			for (u32 i = 0; i < count; i++)
				profbuf_put_counter(enc, total[i] - marked[i]);
			profbuf_record_end(enc);
		}
		total += count;
		marked += count;
	}
}
