// SPDX-License-Identifier: GPL-2.0
/*
 * Combines the objects of the chosen builds by path, across images, recordings and intervals.
 * An object refers to its records, whose values are decoded on demand, one object at a time.
 */
#include "lib/profile/coverage.h"

/* An object as one image of one recording has it. With no runs, its counts are lost. */
struct copy {
	struct object object;
	const struct instance *instance; /* the newest, once others have been added */
	bool is_new; /* it points into the present batch */
};

struct gatherer {
	const struct selection *selection; /* the present batch */
	const struct remaps *remaps;
	ARRAY(struct copy) copies;
	struct set damaged; /* damage_key() of each object that has lost a copy in a recording */
	uint64_t *max_arcs; /* the greatest arc counter of each instance */
};

uint64_t *object_values(const struct object *object, struct records records)
{
	uint64_t *values = NULL;

	for_each_value(record, records) {
		if (record_plain_type(record) != PROFBUF_RECORD_COUNTS)
			continue;
		values = values ?: xcalloc(object->layout.value_count, sizeof(*values));
		counts_combine(record, &object->layout, values);
	}
	return values;
}

static void object_free(struct object *object)
{
	free(object->path);
	free(object->name);
	free(object->proven.items);
	free(object->latest.items);
	free(object->linked);
	object_sums_free(object->sums);
}

static char *damage_key(uint64_t recording, const char *name)
{
	return xasprintf("%016" PRIx64 "%s", recording, name);
}

/* Returns false, for the caller to pass on. */
static bool report(struct gatherer *gatherer, enum severity severity, const struct record *record,
		   const char *problem)
{
	const struct key *key = &record->key;
	bool has_path = key->type == PROFBUF_RECORD_LAYOUT || key->type == PROFBUF_RECORD_COUNTS;
	struct cursor cursor = has_path ? cursor_of(record->payload) : (struct cursor){};
	AUTO_FREE char *path = path_remap(cursor_string(&cursor), gatherer->remaps);
	AUTO_FREE char *name = path_confine(path);
	AUTO_FREE char *damage = damage_key(key->recording, name);

	if (*path)
		diagnose(severity, "%s: %s", path, problem);
	else
		diagnose(severity, "object %u of image %u: %s", key->part, key->image, problem);
	if (severity == DIAG_ERROR)
		set_add(&gatherer->damaged, span_of(damage));
	return false;
}

static bool fits(const struct record *record, const struct layout *layout)
{
	if (record->key.type == PROFBUF_RECORD_VALUES)
		return values_fit(record, layout);
	if (record->key.type == PROFBUF_RECORD_HELD)
		return held_fits(record, layout);
	return record->key.type == PROFBUF_RECORD_COUNTS && counts_fit(record, layout->value_count);
}

/* Takes the @records that follow the layout's own, @head. Returns whether they are usable. */
static bool take_counts(struct gatherer *gatherer, struct copy *copy, const struct record *head,
			struct records records)
{
	const struct recording *recording = copy->instance->recording;
	uint64_t bytes = head->payload.size + PROFBUF_TRAILER_SIZE;
	struct object *object = &copy->object;
	const struct layout *layout = &object->layout;
	bool counted = false, saturated = false;

	for_each_value(record, records) {
		counted |= record->key.type == PROFBUF_RECORD_COUNTS;
		bytes += record->payload.size + PROFBUF_TRAILER_SIZE;
	}
	if (path_depth(object->name) > MAX_PATH_DEPTH)
		return report(gatherer, DIAG_ERROR, head,
			      "its path is past the limit of 100 folders; shorten it with --remap");
	/* Where nothing is lost, only a closed interval can have left the counts out: as zeros. */
	if (!counted && recording->verdict == VERDICT_LOST)
		return report(gatherer, DIAG_ERROR, head, "its counts are lost");
	if (!counted && recording->verdict == VERDICT_UNFINISHED)
		return report(gatherer, DIAG_WARNING, head, "its counts have not arrived");
	if ((uint64_t)layout->entry_count * (records.count + 1) > allowed_function_visits(bytes))
		return report(
			gatherer, DIAG_ERROR, head,
			"it has too many functions and intervals for so few counts; choose with --label");

	for_each_value(record, records)
		if (!fits(record, layout))
			return report(gatherer, DIAG_ERROR, head,
				      "its counts do not fit its layout");
	for_each_value(record, records) {
		*append(object->latest) = record;
		if (record->key.type == PROFBUF_RECORD_COUNTS)
			saturated |= record->saturated || counts_saturated(record, layout);
	}
	object_prove(object, gatherer->selection, recording);
	if (saturated)
		report(gatherer, DIAG_WARNING, head,
		       "a counter has stopped at its limit of 4294901760, so counts that depend on it are too low");
	return true;
}

/* @head and @records are those of one object of one instance. */
static void add_copy(struct gatherer *gatherer, const struct record *head, struct records records)
{
	struct copy copy = { .instance = selection_instance(gatherer->selection, &head->key) };
	const struct build *build = copy.instance->build;
	struct object *object = &copy.object;

	if (head->key.type != PROFBUF_RECORD_LAYOUT) {
		report(gatherer, DIAG_ERROR, head, "its layout is lost");
	} else if (!layout_parse(head, &object->layout)) {
		report(gatherer, DIAG_ERROR, head,
		       "its layout is malformed, or past the limits of the format");
	} else if (object->layout.elf_key.size && !build->elf) {
		diag_error("%s keeps its tables in its ELF file; give that file with --elf",
			   build->name);
	} else if (object->layout.elf_key.size && !layout_complete(&object->layout, build->elf)) {
		diag_error("%s lacks some tables of %s; give the file as the linker wrote it",
			   build->elf->path, build->name);
	} else {
		copy.is_new = true;
		object->path = path_remap(object->layout.path, gatherer->remaps);
		object->name = path_confine(object->path);
		object->build = build;
		object->runs = take_counts(gatherer, &copy, head, records);
		*append(gatherer->copies) = copy;
	}
}

static int by_owner(const void *left, const void *right)
{
	const struct key *a = &(*(const struct record *const *)left)->key;
	const struct key *b = &(*(const struct record *const *)right)->key;

	if (a->recording != b->recording)
		return cmp_int(a->recording, b->recording);
	return cmp_int(a->image, b->image) ?: cmp_int(a->part, b->part);
}

static int by_owner_and_key(const void *left, const void *right)
{
	const struct record *const *a = left, *const *b = right;

	return by_owner(a, b) ?: key_compare(&(*a)->key, &(*b)->key);
}

static void gather_build(struct gatherer *gatherer, const struct build *build)
{
	AUTO_FREE struct records records = {};

	for_each_value(record, build->records) {
		uint32_t type = record->key.type;

		if (type == PROFBUF_RECORD_LAYOUT || type == PROFBUF_RECORD_COUNTS ||
		    type == PROFBUF_RECORD_VALUES || type == PROFBUF_RECORD_HELD)
			*append(records) = record;
	}
	array_sort(records, by_owner_and_key);
	for_each_run(first, end, records, by_owner)
		add_copy(gatherer, *first, (struct records){ first + 1, end - first - 1 });
}

/* Where a recording has lost one copy of an object, its other copies would show too little. */
static void withhold_damaged(struct gatherer *gatherer)
{
	if (!gatherer->damaged.count)
		return;
	for_each(copy, gatherer->copies) {
		AUTO_FREE char *key = damage_key(copy->instance->recording->id, copy->object.name);

		if (set_has(&gatherer->damaged, span_of(key))) {
			copy->object.runs = 0;
			copy->object.proven.count = 0;
			copy->object.latest.count = 0;
		}
	}
	set_free(&gatherer->damaged);
}

static int by_name(const void *left, const void *right)
{
	const struct copy *a = left, *b = right;

	return strcmp(a->object.name, b->object.name);
}

static int by_name_and_shape(const void *left, const void *right)
{
	const struct copy *a = left, *b = right;

	return by_name(a, b) ?: span_compare(a->object.layout.shape, b->object.layout.shape);
}

static int newest_first(const struct copy *a, const struct copy *b)
{
	if (!a->object.build->elf != !b->object.build->elf)
		return a->object.build->elf ? -1 : 1;
	if (a->instance->image.time != b->instance->image.time)
		return cmp_int(b->instance->image.time, a->instance->image.time);
	return cmp_int(b->instance->arrival, a->instance->arrival);
}

static int by_name_newest_first(const void *a, const void *b)
{
	return by_name(a, b) ?: newest_first(a, b);
}

static int by_shape_newest_first(const void *a, const void *b)
{
	return by_name_and_shape(a, b) ?: newest_first(a, b);
}

static void absorb(struct object *object, const struct object *other)
{
	object->runs += other->runs;
	object->sum_max += other->sum_max;
	for_each_value(record, other->proven)
		*append(object->proven) = record;
	for_each_value(record, other->latest)
		*append(object->latest) = record;
	object->doubted |= other->doubted;
	object->training |= other->training;
	if (!other->linked) {
		free(object->linked);
		object->linked = NULL;
	}
	for (uint32_t i = 0; object->linked && i < object->layout.edge_counters; i++)
		object->linked[i] |= other->linked[i];
}

/* Leaves one copy for each shape of each object. Which shape wins is known only at the end. */
static void merge_copies(struct gatherer *gatherer, bool spooled)
{
	size_t kept = 0;

	for_each_run(sum, end, gatherer->copies, by_name_and_shape) {
		bool must_add = spooled && (sum->is_new || end > sum + 1);

		for (struct copy *copy = sum; copy < end; copy++) {
			if (layout_has_gaps(&copy->object.layout))
				object_add_up(&copy->object);
			if (copy == sum)
				continue;
			absorb(&sum->object, &copy->object);
			must_add |= !!copy->object.sums; /* which are about to be freed */
		}
		if (must_add)
			object_add_up(&sum->object);
		for (struct copy *copy = sum + 1; copy < end; copy++)
			object_free(&copy->object);
		sum->is_new = false;
		gatherer->copies.items[kept++] = *sum;
	}
	gatherer->copies.count = kept;
}

static uint64_t max_arc(const struct object *object)
{
	struct records records = object->training ? object->latest : object->proven;
	AUTO_FREE uint64_t *values = object_values(object, records);
	uint64_t max = 0;

	for_each_counter_run(run, &object->layout)
		if (values && run.kind.index == PROFBUF_GCC_ARCS)
			for (uint32_t i = run.first; i < run.end; i++)
				max = MAX(max, values[i]);
	return max;
}

static void set_sum_max(struct gatherer *gatherer)
{
	const struct instance *instances = gatherer->selection->instances.items;

	for_each(copy, gatherer->copies) {
		uint64_t own = copy->is_new && copy->object.runs ? max_arc(&copy->object) : 0;
		uint64_t *max = &gatherer->max_arcs[copy->instance - instances];

		*max = MAX(*max, own);
	}
	for_each(copy, gatherer->copies)
		if (copy->is_new && copy->object.runs)
			copy->object.sum_max = gatherer->max_arcs[copy->instance - instances];
}

/* The copies are sorted, and no new one has been decoded yet. Those that combine count once. */
static bool is_within_limits(const struct gatherer *gatherer)
{
	uint64_t allowed = allowed_counters(gatherer->selection->bytes), counters = 0;
	const struct copy *last = NULL;
	size_t objects = 0;

	for_each(copy, gatherer->copies) {
		bool is_repeat = last && !by_name_and_shape(last, copy);

		/* Each copy that has gaps is decoded by itself. */
		if (!layout_has_gaps(&copy->object.layout) && (!copy->object.runs || is_repeat))
			continue;
		last = copy;
		objects += !is_repeat;
		counters += MAX(copy->object.layout.counter_count,
				copy->object.layout.compiled_counters);
	}
	if (objects > MAX_OBJECTS)
		diag_error("%zu objects are past the limit of %lu; choose with --image", objects,
			   MAX_OBJECTS);
	else if (counters > allowed)
		diag_error("%" PRIu64 " counters are past the limit of %" PRIu64
			   " for a capture of this size; choose with --image",
			   counters, allowed);
	return objects <= MAX_OBJECTS && counters <= allowed;
}

/* Returns false, with no copy left, once the objects are past a limit. */
static bool gather_batch(struct gatherer *gatherer, const struct batch *batch)
{
	gatherer->selection = &batch->part;
	for_each(build, batch->part.builds)
		if (build->chosen)
			gather_build(gatherer, build);
	for_each_value(layout, batch->part.orphans)
		report(gatherer, DIAG_ERROR, layout, "the record of its image is lost");
	withhold_damaged(gatherer);
	array_sort(gatherer->copies, by_shape_newest_first);
	if (!is_within_limits(gatherer)) {
		for_each(copy, gatherer->copies)
			object_free(&copy->object);
		gatherer->copies.count = 0;
		return false;
	}
	set_sum_max(gatherer);
	merge_copies(gatherer, batch->spooled);
	return true;
}

static void drop_older(const struct object *newest, struct object *older)
{
	diag_warning(
		"%s comes from two builds: using stamp %08x of %s, and not the older %08x of %s%s; --image, --build or --recording chooses",
		newest->path, newest->layout.stamp, newest->build->name, older->layout.stamp,
		older->build->name,
		newest->layout.stamp == older->layout.stamp ? ", whose functions differ" : "");
	object_free(older);
}

void objects_init(struct objects *objects, const struct selection *selection,
		  const struct remaps *remaps)
{
	AUTO_FREE uint64_t *max_arcs = xcalloc(selection->instances.count, sizeof(*max_arcs));
	struct gatherer gatherer = { .remaps = remaps, .max_arcs = max_arcs };
	bool within = true;

	for_each_batch(batch, selection)
		within = within && gather_batch(&gatherer, &batch);
	array_sort(gatherer.copies, by_name_newest_first);

	*objects = (struct objects){};
	for_each_run(newest, end, gatherer.copies, by_name) {
		for (struct copy *older = newest + 1; older < end; older++)
			drop_older(&newest->object, &older->object);
		if (newest->object.runs)
			*append(*objects) = newest->object;
		else
			object_free(&newest->object);
	}
	free(gatherer.copies.items);
}

void objects_free(struct objects *objects)
{
	for_each(object, *objects)
		object_free(object);
	free(objects->items);
}

bool build_tree_matched(const struct build_tree *tree)
{
	bool matched = true, searched = false, used = false;

	for_each(remap, tree->remaps) {
		if (!remap->used)
			diag_error(
				"no object's path starts with '%s' of --remap; 'profbuf inspect --objects' lists them",
				remap->from);
		matched &= remap->used;
	}
	for_each(dir, tree->build_dirs) {
		searched |= dir->searched;
		used |= dir->used;
	}
	if (searched && !used)
		diag_error(
			"--build-dir holds the .gcno of no object; give the tree that was built");
	return matched && searched == used;
}
