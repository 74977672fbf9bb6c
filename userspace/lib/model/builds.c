// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/model/batch.h"
#include "lib/model/builds.h"

static void add_instance(struct selection *selection, const struct recording *recording,
			 const struct slot *slot, const struct image *image)
{
	struct instance *instance = append(selection->instances, selection->instance_count);

	*instance = (struct instance){
		.recording = recording,
		.number = slot->record.key.image,
		.arrival = slot->arrival,
		.image = *image,
	};
	pool_keep(&selection->names, &instance->image.name);
	pool_keep(&selection->names, &instance->image.build_id);
}

/*
 * An image whose own record is lost cannot be told from another build of the same
 * name, so its records are only usable if the recording has no other image.
 */
static void add_nameless_instance(struct selection *selection, const struct recording *recording)
{
	static const uint8_t name[] = "(unnamed)";
	const struct slot *only = NULL;

	for (size_t i = 0; i < recording->groups->count; i++) {
		const struct slot *slot = recording->groups->slots[i];

		if (slot->record.key.image > 1)
			return;
		if (slot->record.key.image)
			only = slot;
	}
	if (only)
		add_instance(selection, recording, only,
			     &(struct image){ .name = { name, sizeof(name) - 1 } });
}

static void find_instances(struct selection *selection, struct recording *recording)
{
	size_t before = selection->instance_count;

	recording->target = (struct target){ .word = 8 };
	for (size_t i = 0; i < recording->groups->count; i++) {
		const struct slot *slot = recording->groups->slots[i];
		const struct record *record = &slot->record;
		struct target target;
		struct image image;

		if (record->key.type == PROFBUF_RECORD_TARGET && target_parse(record, &target))
			recording->target = target;
		if (record->key.type == PROFBUF_RECORD_IMAGE && record->key.image &&
		    !record->key.part && image_parse(record, &image))
			add_instance(selection, recording, slot, &image);
	}
	pool_keep(&selection->names, &recording->target.system);
	if (selection->instance_count == before)
		add_nameless_instance(selection, recording);
}

static int by_build(const void *a, const void *b)
{
	const struct instance *const *x = a, *const *y = b;
	int order = span_compare((*x)->image.name, (*y)->image.name);

	return order ? order : span_compare((*x)->image.build_id, (*y)->image.build_id);
}

static void build_init(struct build *build, const struct instance *instance)
{
	build->name = span_text(instance->image.name);
	build->id = span_hex(instance->image.build_id);
	build->arrival = instance->arrival;
}

static void build_absorb(struct build *build, struct instance *instance)
{
	instance->build = build;
	build->loads += instance->image.loads;
	if (instance->arrival < build->arrival)
		build->arrival = instance->arrival;
	if (instance->image.time >= build->time) {
		build->time = instance->image.time;
		build->flags = instance->image.flags;
	}
	if (!build->target.machine)
		build->target = instance->recording->target;
}

static void gather_instances(struct selection *selection)
{
	size_t count = selection->instance_count;
	struct instance **sorted = xcalloc(count, sizeof(struct instance *));
	struct build *build = NULL;
	size_t builds = 0;

	for (size_t i = 0; i < count; i++)
		sorted[i] = &selection->instances[i];
	sort_array(sorted, count, by_build);
	for (size_t i = 0; i < count; i++)
		builds += !i || by_build(&sorted[i - 1], &sorted[i]);
	selection->builds = xcalloc(builds, sizeof(*selection->builds));
	for (size_t i = 0; i < count; i++) {
		if (!build || by_build(&sorted[i - 1], &sorted[i])) {
			build = &selection->builds[selection->build_count++];
			build_init(build, sorted[i]);
		}
		build_absorb(build, sorted[i]);
	}
	free(sorted);
}

void builds_find(struct selection *selection)
{
	for (struct batch batch = {}; batch_next(&batch, selection);)
		for (size_t i = 0; i < batch.part.recording_count; i++)
			find_instances(selection, &batch.part.recordings[i]);
	gather_instances(selection);
}
