// SPDX-License-Identifier: GPL-2.0
/*
 * Coverage counters: found when a module is loaded, read for each snapshot, and kept when it goes.
 * A read copies the module's counters, finds any that may be torn, and commits the rest.
 */
#include "coverage/coverage.h"

/* The data in each load. That in each image is a pointer to its struct profbuf_coverage. */
struct load_data {
	/* NULL unless the module has per-CPU counters. */
	struct profbuf_percpu *percpu;
	/* While the module is being loaded: its counters, before they have an image. */
	struct profbuf_coverage *pending;
};

extern struct profbuf_kind profbuf_coverage_kind;

/* Stands in for the coverage of anything that is not instrumented. */
static struct profbuf_coverage none;

static struct load_data *data_of(const struct profbuf_load *load)
{
	return profbuf_load_data(load, &profbuf_coverage_kind);
}

static struct profbuf_coverage **pointer_in(const struct profbuf_image *image)
{
	return profbuf_image_data(image, &profbuf_coverage_kind);
}

struct profbuf_coverage *profbuf_coverage_of(const struct profbuf_image *image)
{
	return *pointer_in(image) ?: &none;
}

static int coverage_compare(const struct profbuf_image *image, const struct profbuf_load *load)
{
	const struct profbuf_coverage *a = profbuf_coverage_of(image);
	const struct profbuf_coverage *b = data_of(load)->pending ?: &none;

	return a->refused != b->refused || a->layouts.size != b->layouts.size ||
	       memcmp(a->layouts.data, b->layouts.data, a->layouts.size);
}

/* Gives the counters to a new image, or goes on counting in that of an earlier load. */
static int attach(struct profbuf_load *load, const struct profbuf_coverage *counted)
{
	struct profbuf_coverage *new = kmemdup(counted, sizeof(*new), GFP_KERNEL);
	struct load_data *data = data_of(load);
	int err = new ? profbuf_coverage_build(new, load->mod, data->percpu) : -ENOMEM;

	data->pending = new;
	if (!err && !profbuf_image_of(load))
		err = -ENOMEM;
	data->pending = NULL;

	if (!err && !*pointer_in(load->image)) {
		profbuf_coverage_make_prefixes(new, load->image);
		smp_store_release(pointer_in(load->image), new); /* a panic must find it complete */
		return 0;
	}
	if (!err)
		swap(profbuf_coverage_of(load->image)->map, new->map);
	profbuf_coverage_free(new);
	return err;
}

static int coverage_load(struct profbuf_load *load)
{
	struct profbuf_percpu *percpu = profbuf_percpu_attach(load->mod);
	const char *name = profbuf_load_name(load);
	struct profbuf_coverage counted = {};
	int err;

	if (IS_ERR(percpu)) {
		pr_err("%s: no memory for its per-CPU counters\n", name);
		return PTR_ERR(percpu);
	}
	data_of(load)->percpu = percpu;

	err = profbuf_coverage_scan(&counted, load->mod);
	if (counted.refused) {
		__be32 version = cpu_to_be32(counted.refused_version);

		pr_warn("%s: %u objects are from an unknown compiler (gcov version %4pE)\n", name,
			counted.refused, &version);
	}
	if (!err && (counted.nr_objects || counted.refused))
		err = attach(load, &counted);
	if (err) {
		pr_warn("%s: no coverage: %s\n", name,
			err == -E2BIG ? "an object has too many counters" : "no room for it");
		profbuf_load_lose(load, PROFBUF_LOSS_OBJECTS, counted.nr_objects);
	}
	return 0;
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

/* Brings the totals up to date with the copy. A panic can do this again. */
static void commit(struct profbuf_coverage *coverage)
{
	const struct profbuf_counter_map *map = coverage->map;
	const u64 *base = coverage->base;
	u64 *total = coverage->total;
	size_t batch = 0;

	barrier();
	WRITE_ONCE(coverage->committing, true);
	barrier();
	for (size_t i = 0; map && i < map->nr_arrays; i++) {
		const u64 *copy = map->arrays[i].copy;
		size_t count = map->arrays[i].count;

		if (coverage->holds && coverage->holds[i].can_tear) {
			profbuf_hold_commit(coverage, i, total - coverage->total);
		} else if (!map->arrays[i].bits) {
			for (size_t j = 0; j < count; j++)
				total[j] = base[j] + copy[j];
		}
		total += count;
		base += count;
		profbuf_batch_add(&batch, count + 1);
	}
	barrier();
	WRITE_ONCE(coverage->committing, false);
}

static void copy(struct profbuf_coverage *coverage)
{
	const struct profbuf_counter_map *map = coverage->map;
	size_t at = 0, batch = 0;

	if (!map)
		return;
	/* A panic has cut a commit short, which needs the copy that it was made from. */
	if (READ_ONCE(coverage->committing))
		commit(coverage);
	profbuf_holds_set_consistent(coverage, false);
	profbuf_map_copy(map);
	for (size_t i = 0; coverage->has_bits && i < map->nr_arrays; i++) {
		const struct profbuf_array *array = &map->arrays[i];

		for (size_t j = 0; array->bits && j < array->count; j++)
			take_bits(array->values + j, coverage->total + at + j,
				  coverage->marked + at + j);
		at += array->count;
		profbuf_batch_add(&batch, array->count + 1);
	}
}

/* Without @may_stop, nothing says where tasks are, so the compiler's own counters are held back. */
static void coverage_take(bool may_stop)
{
	struct profbuf_image *image;

	for_each_image(image)
		copy(profbuf_coverage_of(image));
	if (may_stop)
		profbuf_find_torn_counters();
	profbuf_unpause();
	for_each_image(image)
		commit(profbuf_coverage_of(image));
}

/* No task is in the module any more, so its last counts are consistent. */
static void coverage_unload(struct profbuf_load *load)
{
	struct profbuf_coverage *coverage = load->image ? *pointer_in(load->image) : NULL;

	if (coverage) {
		copy(coverage);
		profbuf_holds_set_consistent(coverage, true);
		commit(coverage);
		/* In this order, a panic at any point still finds the right counts. */
		profbuf_map_free(xchg(&coverage->map, NULL));
		memcpy(coverage->base, coverage->total, coverage->nr_counters * sizeof(u64));
	}
	profbuf_percpu_detach(data_of(load)->percpu);
}

static void coverage_release(struct profbuf_load *load)
{
	profbuf_percpu_free(data_of(load)->percpu);
}

static void coverage_status(struct profbuf_image *image, struct profbuf_image_status *line,
			    struct profbuf_status *status)
{
	const struct profbuf_coverage *coverage = profbuf_coverage_of(image);

	line->objects = coverage->nr_objects;
	line->refused = coverage->refused;
	line->counters = coverage->nr_counters;
	if (!coverage->map || !coverage->can_tear)
		return;
	if (preempts_anywhere())
		status->flags = 0;
	else if (coverage->by_clang)
		status->flags = PROFBUF_STATUS_CLANG;
}

static void coverage_mark(struct profbuf_image *image)
{
	struct profbuf_coverage *coverage = profbuf_coverage_of(image);

	for_each_batch(at, count, coverage->nr_counters)
		memcpy(coverage->marked + at, coverage->total + at, count * sizeof(u64));
	profbuf_holds_mark(coverage);
}

static void coverage_reset(struct profbuf_image *image)
{
	struct profbuf_coverage *coverage = profbuf_coverage_of(image);

	for_each_batch(at, count, coverage->nr_counters) {
		for (size_t i = at; i < at + count; i++) {
			coverage->base[i] -= coverage->total[i];
			coverage->total[i] = 0;
			coverage->marked[i] = 0;
		}
	}
	profbuf_holds_reset(coverage);
}

static void coverage_free(struct profbuf_image *image)
{
	profbuf_coverage_free(*pointer_in(image));
}

PROFBUF_KIND(coverage) = {
	.image_size = sizeof(struct profbuf_coverage *),
	.load_size = sizeof(struct load_data),
	.exit = profbuf_percpu_exit,
	.load = coverage_load,
	.compare = coverage_compare,
	.unload = coverage_unload,
	.release = coverage_release,
	.take = coverage_take,
	.describe = profbuf_coverage_describe,
	.encode = profbuf_coverage_encode,
	.status = coverage_status,
	.mark = coverage_mark,
	.reset = coverage_reset,
	.free = coverage_free,
};
