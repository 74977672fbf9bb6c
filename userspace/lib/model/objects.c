// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/limits.h"
#include "lib/model/batch.h"
#include "lib/model/condense.h"
#include "lib/model/objects.h"
#include "lib/model/values.h"
#include "lib/model/whole.h"

/* An object as one image of one recording has it. With no runs, its counts are lost. */
struct copy {
	struct object object;
	const struct instance *instance; /* the newest, once others have been added */
	bool is_new; /* it points into the present batch */
};

/* An object that has lost a copy in a recording. Its other copies there would mislead. */
struct casualty {
	char *name;
	uint64_t recording;
};

struct gatherer {
	const struct selection *selection; /* the present batch */
	const struct remaps *remaps;
	struct findings *findings;
	struct copy *copies;
	size_t copy_count;
	struct casualty *casualties;
	size_t casualty_count;
	uint64_t *greatest; /* arc counter, for each instance */
};

struct object object_as_read(const struct object *object)
{
	struct object view = *object;

	view.counts = object->read;
	view.count_records = object->read_records;
	return view;
}

uint64_t *object_values(const struct object *object)
{
	uint64_t *values = NULL;

	for (size_t i = 0; i < object->count_records; i++) {
		if (record_plain_type(object->counts[i]) != PROFBUF_RECORD_COUNTS)
			continue;
		if (!values)
			values = xcalloc(object->layout.value_count, sizeof(*values));
		counts_combine(object->counts[i], &object->layout, values);
	}
	return values;
}

static void object_free(struct object *object)
{
	free(object->path);
	free(object->name);
	free(object->counts);
	free(object->read);
	object_sums_free(object->sums);
}

static void report(struct gatherer *gatherer, enum severity severity, const struct record *record,
		   const char *problem)
{
	struct cursor cursor = record_cursor(record);
	const struct key *key = &record->key;
	char *path = key->type == PROFBUF_RECORD_VALUES || key->type == PROFBUF_RECORD_HELD ?
			     must(strdup("")) :
			     path_remap(cursor_string(&cursor), gatherer->remaps);

	if (*path)
		findings_add(gatherer->findings, severity, "%s: %s", path, problem);
	else
		findings_add(gatherer->findings, severity, "object %u of image %u: %s", key->part,
			     key->image, problem);
	if (severity == FINDING_PARTIAL)
		*append(gatherer->casualties, gatherer->casualty_count) =
			(struct casualty){ path_confine(path), key->recording };
	free(path);
}

static bool fits(const struct record *record, const struct layout *layout)
{
	if (record->key.type == PROFBUF_RECORD_VALUES)
		return values_fit(record, layout);
	if (record->key.type == PROFBUF_RECORD_HELD)
		return held_fits(record, layout);
	return record->key.type == PROFBUF_RECORD_COUNTS && counts_fit(record, layout);
}

static bool is_in_scale(const struct layout *layout, const struct record *const *records,
			size_t count)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < count; i++)
		bytes += records[i]->payload.size + PROFBUF_TRAILER_SIZE;
	return (uint64_t)layout->entry_count * count <= allowed_function_visits(bytes);
}

/* Takes the records that follow the layout. Returns whether they are usable. */
static bool take_counts(struct gatherer *gatherer, struct copy *copy,
			const struct record *const *records, size_t count)
{
	enum verdict verdict = copy->instance->recording->verdict;
	struct object *object = &copy->object;
	bool counted = false, saturated = false;

	for (size_t i = 1; i < count; i++)
		counted |= records[i]->key.type == PROFBUF_RECORD_COUNTS;
	/* Where nothing is lost, only a closed interval can have left the counts out: as zeros. */
	if (!counted && verdict > VERDICT_PATCHED) {
		report(gatherer, verdict == VERDICT_LOST ? FINDING_PARTIAL : FINDING_WARNING,
		       records[0],
		       verdict == VERDICT_LOST ? "its counts are lost" :
						 "its counts have not arrived");
		return false;
	}
	if (!is_in_scale(&object->layout, records, count)) {
		report(gatherer, FINDING_PARTIAL, records[0],
		       "it has too many functions and intervals for so few counts; choose with --label");
		return false;
	}
	for (size_t i = 1; i < count; i++) {
		if (!fits(records[i], &object->layout)) {
			report(gatherer, FINDING_PARTIAL, records[0],
			       "its counts do not fit its layout");
			object->read_records = 0;
			return false;
		}
		*append(object->read, object->read_records) = records[i];
		saturated |=
			records[i]->key.type == PROFBUF_RECORD_COUNTS &&
			(records[i]->saturated || counts_saturated(records[i], &object->layout));
	}
	whole_choose(object, gatherer->selection, copy->instance->recording, gatherer->findings);
	if (saturated)
		report(gatherer, FINDING_WARNING, records[0],
		       "a counter has stopped at its limit of 4294901760, so counts that depend on it are too low");
	return true;
}

static void note_greatest(struct gatherer *gatherer, const struct copy *copy)
{
	uint64_t *greatest = &gatherer->greatest[copy->instance - gatherer->selection->instances];
	struct object object = copy->object.training ? object_as_read(&copy->object) : copy->object;
	uint64_t *values = object_values(&object);
	uint64_t value = values ? counts_greatest_arc(&copy->object.layout, values) : 0;

	if (value > *greatest)
		*greatest = value;
	free(values);
}

/* @records are those of one object of one instance, the layout first. */
static void add_copy(struct gatherer *gatherer, const struct record *const *records, size_t count)
{
	const struct key *key = &records[0]->key;
	struct copy copy = { .instance = selection_instance(gatherer->selection, key->recording,
							    key->image),
			     .is_new = true };
	struct object *object = &copy.object;

	if (key->type != PROFBUF_RECORD_LAYOUT) {
		report(gatherer, FINDING_PARTIAL, records[0], "its layout is lost");
		return;
	}
	if (!layout_parse(records[0], &object->layout)) {
		report(gatherer, FINDING_PARTIAL, records[0],
		       "its layout is malformed, or past the limits of the format");
		return;
	}
	object->path = path_remap(object->layout.path, gatherer->remaps);
	object->name = path_confine(object->path);
	object->build = copy.instance->build;
	if (path_depth(object->name) > MAX_PATH_DEPTH)
		report(gatherer, FINDING_PARTIAL, records[0],
		       "its path is past the limit of 100 folders; shorten it with --remap");
	else
		object->runs = take_counts(gatherer, &copy, records, count);
	*append(gatherer->copies, gatherer->copy_count) = copy;
}

static int compare_owners(const struct key *a, const struct key *b)
{
	if (a->recording != b->recording)
		return compare_numbers(a->recording, b->recording);
	if (a->image != b->image)
		return compare_numbers(a->image, b->image);
	return compare_numbers(a->part, b->part);
}

static int by_owner(const void *a, const void *b)
{
	const struct record *const *x = a, *const *y = b;
	int order = compare_owners(&(*x)->key, &(*y)->key);

	return order ? order : key_compare(&(*x)->key, &(*y)->key);
}

static void gather_build(struct gatherer *gatherer, const struct build *build)
{
	const struct record **records = NULL;
	size_t count = 0;

	for (size_t i = 0; i < build->record_count; i++) {
		uint32_t type = build->records[i]->key.type;

		if (type == PROFBUF_RECORD_LAYOUT || type == PROFBUF_RECORD_COUNTS ||
		    type == PROFBUF_RECORD_VALUES || type == PROFBUF_RECORD_HELD)
			*append(records, count) = build->records[i];
	}
	sort_array(records, count, by_owner);
	for (size_t start = 0, end = 1; start < count; end++) {
		if (end < count && !compare_owners(&records[start]->key, &records[end]->key))
			continue;
		add_copy(gatherer, records + start, end - start);
		start = end;
	}
	free(records);
}

static int by_casualty(const void *a, const void *b)
{
	const struct casualty *x = a, *y = b;
	int order = strcmp(x->name, y->name);

	return order ? order : compare_numbers(x->recording, y->recording);
}

static void withhold_casualties(struct gatherer *gatherer)
{
	struct casualty *casualties = gatherer->casualties;
	size_t count = gatherer->casualty_count;

	sort_array(casualties, count, by_casualty);
	for (size_t i = 0; count && i < gatherer->copy_count; i++) {
		struct copy *copy = &gatherer->copies[i];
		struct casualty wanted = { copy->object.name, copy->instance->recording->id };

		if (bsearch(&wanted, casualties, count, sizeof(wanted), by_casualty)) {
			copy->object.runs = 0;
			copy->object.count_records = 0;
			copy->object.read_records = 0;
		}
	}
	for (size_t i = 0; i < count; i++)
		free(casualties[i].name);
	free(casualties);
	gatherer->casualties = NULL;
	gatherer->casualty_count = 0;
}

static int by_name_newest_first(const void *a, const void *b)
{
	const struct copy *x = a, *y = b;
	int order = strcmp(x->object.name, y->object.name);

	if (order)
		return order;
	if (!x->object.build->elf != !y->object.build->elf)
		return x->object.build->elf ? -1 : 1;
	if (x->instance->image.time != y->instance->image.time)
		return compare_numbers(y->instance->image.time, x->instance->image.time);
	return compare_numbers(y->instance->arrival, x->instance->arrival);
}

static void report_mismatch(struct gatherer *gatherer, const struct object *newest,
			    const struct object *older)
{
	findings_add(
		gatherer->findings, FINDING_WARNING,
		"%s comes from two builds: using stamp %08x of %s, and not the older %08x of %s%s; --image, --build or --recording chooses",
		newest->path, newest->layout.stamp, newest->build->name, older->layout.stamp,
		older->build->name,
		newest->layout.stamp == older->layout.stamp ? ", whose functions differ" : "");
}

static void absorb(struct object *object, const struct object *other)
{
	object->runs += other->runs;
	object->sum_max += other->sum_max;
	for (size_t i = 0; i < other->count_records; i++)
		*append(object->counts, object->count_records) = other->counts[i];
	for (size_t i = 0; i < other->read_records; i++)
		*append(object->read, object->read_records) = other->read[i];
	object->doubted |= other->doubted;
	object->training |= other->training;
}

static int by_name_and_shape(const struct object *a, const struct object *b)
{
	return strcmp(a->name, b->name) ?: span_compare(a->layout.shape, b->layout.shape);
}

static int by_shape_newest_first(const void *a, const void *b)
{
	const struct copy *x = a, *y = b;

	return by_name_and_shape(&x->object, &y->object) ?: by_name_newest_first(a, b);
}

/* Leaves one copy for each shape of each object. Which shape wins is known only at the end. */
static void add_up(struct gatherer *gatherer, bool fleeting)
{
	struct copy *copies = gatherer->copies;
	size_t count = gatherer->copy_count;

	gatherer->copy_count = 0;
	for (size_t start = 0, end = 1; start < count; end++) {
		struct copy *sum = &copies[start];

		if (end < count && !by_name_and_shape(&sum->object, &copies[end].object))
			continue;
		for (size_t i = start + 1; i < end; i++)
			absorb(&sum->object, &copies[i].object);
		if (fleeting && (sum->is_new || end > start + 1))
			object_condense(&sum->object);
		for (size_t i = start + 1; i < end; i++)
			object_free(&copies[i].object);
		sum->is_new = false;
		copies[gatherer->copy_count++] = *sum;
		start = end;
	}
}

static void set_sum_max(struct gatherer *gatherer)
{
	struct copy *copies = gatherer->copies;

	for (size_t i = 0; i < gatherer->copy_count; i++)
		if (copies[i].is_new && copies[i].object.runs)
			note_greatest(gatherer, &copies[i]);
	for (size_t i = 0; i < gatherer->copy_count; i++)
		if (copies[i].is_new && copies[i].object.runs)
			copies[i].object.sum_max =
				gatherer->greatest[copies[i].instance -
						   gatherer->selection->instances];
}

/* The copies are sorted, and no new one has been decoded yet. Those that combine count once. */
static bool is_within_limits(const struct gatherer *gatherer)
{
	uint64_t allowed, counters = 0;
	const struct object *last = NULL;
	size_t objects = 0;

	for (size_t i = 0; i < gatherer->copy_count; i++) {
		const struct object *object = &gatherer->copies[i].object;

		if (!object->runs || (last && !by_name_and_shape(last, object)))
			continue;
		last = object;
		objects++;
		counters += object->layout.counter_count;
	}
	if (!objects)
		return true;
	allowed = allowed_counters(gatherer->selection->bytes);
	if (objects > MAX_OBJECTS)
		findings_add(gatherer->findings, FINDING_PARTIAL,
			     "%zu objects are past the limit of %lu; choose with --image", objects,
			     MAX_OBJECTS);
	else if (counters > allowed)
		findings_add(gatherer->findings, FINDING_PARTIAL,
			     "%" PRIu64 " counters are past the limit of %" PRIu64
			     " for a capture of this size; choose with --image",
			     counters, allowed);
	return objects <= MAX_OBJECTS && counters <= allowed;
}

/* Returns false, with no copy left, once the objects are past a limit. */
static bool gather_batch(struct gatherer *gatherer, const struct batch *batch)
{
	const struct selection *part = &batch->part;

	gatherer->selection = part;
	for (size_t i = 0; i < part->build_count; i++)
		if (part->builds[i].chosen)
			gather_build(gatherer, &part->builds[i]);
	for (size_t i = 0; i < part->orphan_count; i++)
		report(gatherer, FINDING_PARTIAL, part->orphans[i],
		       "the record of its image is lost");
	withhold_casualties(gatherer);
	sort_array(gatherer->copies, gatherer->copy_count, by_shape_newest_first);
	if (!is_within_limits(gatherer)) {
		while (gatherer->copy_count)
			object_free(&gatherer->copies[--gatherer->copy_count].object);
		return false;
	}
	set_sum_max(gatherer);
	add_up(gatherer, batch->fleeting);
	return true;
}

void objects_init(struct objects *objects, const struct selection *selection,
		  const struct remaps *remaps, struct findings *findings)
{
	struct gatherer gatherer = {
		.remaps = remaps,
		.findings = findings,
		.greatest = xcalloc(selection->instance_count, sizeof(uint64_t)),
	};
	struct copy *copies;
	bool within = true;

	for (struct batch batch = {}; batch_next_by_build(&batch, selection);)
		within = within && gather_batch(&gatherer, &batch);
	copies = gatherer.copies;
	sort_array(copies, gatherer.copy_count, by_name_newest_first);

	*objects = (struct objects){};
	for (size_t i = 0; i < gatherer.copy_count;) {
		struct object *object = &copies[i++].object;

		for (; i < gatherer.copy_count && !strcmp(object->name, copies[i].object.name);
		     i++) {
			report_mismatch(&gatherer, object, &copies[i].object);
			object_free(&copies[i].object);
		}
		if (object->runs)
			*append(objects->list, objects->count) = *object;
		else
			object_free(object);
	}
	free(copies);
	free(gatherer.greatest);
}

void objects_free(struct objects *objects)
{
	for (size_t i = 0; i < objects->count; i++)
		object_free(&objects->list[i]);
	free(objects->list);
}
