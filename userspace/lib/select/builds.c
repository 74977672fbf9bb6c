// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the images of each selected recording, and gathers those with one name and build id
 * into a build. A record's image number leads to its build through these.
 */
#include "lib/select/select.h"

static void add_instance(struct selection *selection, const struct recording *recording,
			 const struct record *record, struct image image)
{
	image.name = set_intern(&selection->names, image.name)->key;
	image.build_id = set_intern(&selection->names, image.build_id)->key;
	*append(selection->instances) =
		(struct instance){ recording, record->key.image, record->arrival, image };
}

/*
 * An image whose own record is lost cannot be told from another build of the same
 * name, so its records are only usable if the recording has no other image.
 */
static void add_nameless_instance(struct selection *selection, const struct recording *recording)
{
	const struct record *only = NULL;

	for_each_value(record, recording->groups.items->records) {
		if (record->key.image > 1)
			return;
		if (record->key.image)
			only = record;
	}
	if (only)
		add_instance(selection, recording, only, (struct image){ span_of("(unnamed)") });
}

static void find_instances(struct selection *selection, struct recording *recording)
{
	size_t before = selection->instances.count;

	recording->target = (struct target){ .word = 8 };
	recording->system = "";
	for_each_value(record, recording->groups.items->records) {
		struct target target;
		struct image image;
		struct span system;

		if (target_parse(record, &target, &system)) {
			recording->target = target;
			recording->system =
				(const char *)set_intern(&selection->names, system)->key.data;
		}
		if (record->key.image && !record->key.part && image_parse(record, &image))
			add_instance(selection, recording, record, image);
	}
	if (selection->instances.count == before)
		add_nameless_instance(selection, recording);
}

static int by_build(const void *left, const void *right)
{
	const struct image *a = &(*(struct instance *const *)left)->image;
	const struct image *b = &(*(struct instance *const *)right)->image;

	return span_compare(a->name, b->name) ?: span_compare(a->build_id, b->build_id);
}

static void add_to_build(struct build *build, struct instance *instance)
{
	instance->build = build;
	build->loads += instance->image.loads;
	build->arrival = MIN(build->arrival, instance->arrival);
	if (instance->image.time >= build->time) {
		build->time = instance->image.time;
		build->flags = instance->image.flags;
	}
	if (!build->target.machine)
		build->target = instance->recording->target;
}

void builds_find(struct selection *selection)
{
	AUTO_FREE ARRAY(struct instance *) sorted = {};
	struct build *build;

	for_each_loaded(recording, selection)
		find_instances(selection, recording);
	for_each(instance, selection->instances)
		*append(sorted) = instance;
	array_sort(sorted, by_build);
	for_each_run(first, end, sorted, by_build)
		*append(selection->builds) = (struct build){
			.name = span_text((*first)->image.name),
			.id = span_hex((*first)->image.build_id),
			.arrival = UINT64_MAX,
		};

	/* The builds no longer move, so instances can point to them. */
	build = selection->builds.items;
	for_each_run(first, end, sorted, by_build) {
		while (first < end)
			add_to_build(build, *first++);
		build++;
	}
}

static int is_instance(const void *wanted, const void *item)
{
	const struct instance *instance = item;
	const struct key *key = wanted;

	return cmp_int(key->recording, instance->recording->id) ?:
		       cmp_int(key->image, instance->number);
}

struct instance *selection_instance(const struct selection *selection, const struct key *key)
{
	return array_find(selection->instances, key, is_instance);
}

struct build *selection_build(const struct selection *selection, const struct key *key)
{
	const struct instance *instance = selection_instance(selection, key);

	return instance ? instance->build : NULL;
}
