// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/base/limits.h"
#include "lib/base/names.h"
#include "lib/model/batch.h"
#include "lib/model/builds.h"
#include "lib/model/deltas.h"
#include "lib/model/losses.h"
#include "lib/model/modules.h"

struct selector {
	struct selection *selection;
	struct findings *findings;
	struct matcher images, builds, recordings, labels;
	const struct filter *filter;
	bool totals; /* and not single intervals */
	bool quiescent;
};

static struct selector selector_init(struct selection *selection, const struct filter *filter,
				     struct findings *findings)
{
	return (struct selector){
		.selection = selection,
		.findings = findings,
		.images = matcher_init(&filter->images, means_image),
		.builds = matcher_init(&filter->builds, means_id),
		.recordings = matcher_init(&filter->recordings, means_id),
		.labels = matcher_init(&filter->labels, means_text),
		.filter = filter,
		.totals = !filter->intervals && !filter->labels.count,
		.quiescent = filter->quiescent,
	};
}

static bool selector_finish(struct selector *selector, struct findings *findings)
{
	bool matched = matcher_finish(&selector->recordings, "recording", findings);

	matched &= matcher_finish(&selector->labels, "label", findings);
	matched &= matcher_finish(&selector->images, "image", findings);
	matched &= matcher_finish(&selector->builds, "build", findings);
	return matched;
}

static bool choose_group(struct selector *selector, struct group *group)
{
	char *label = span_text(group->seal.label);

	group->chosen =
		selector->totals || (group->interval && matcher_accepts(&selector->labels, label));
	free(label);
	return group->chosen;
}

static void add_recording(struct selector *selector, struct slot *const *slots, size_t count)
{
	struct recording recording = {
		.id = slots[0]->record.key.recording,
		.anonymous = slots[0]->anonymous,
	};
	struct selection *selection = selector->selection;
	bool wanted = false;
	char id[17];

	snprintf(id, sizeof(id), "%016" PRIx64, recording.id);
	if (!matcher_accepts(&selector->recordings, id))
		return;
	recording.verdict = groups_judge(slots, count, selector->totals, &recording.groups,
					 &recording.group_count, selector->findings);
	recording.folded = groups_folded(recording.groups, recording.group_count);
	if (recording.folded && !selector->totals)
		findings_add(
			selector->findings, FINDING_WARNING,
			"recording %s: %u of intervals 1 to %u were folded into the totals, and their labels are lost; use 'profbuf stream', or give profbuf.ko a larger %s",
			id, recording.folded, recording.groups->seal.first - 1,
			recording.groups->seal.flags & PROFBUF_SEAL_PANIC ? "panic_interval_bytes" :
									    "interval_bytes");

	for (size_t i = 0; i < recording.group_count; i++)
		wanted |= choose_group(selector, &recording.groups[i]);
	if (wanted)
		*append(selection->recordings, selection->recording_count) = recording;
	else
		free(recording.groups);
}

static void add_spooled(void *context, struct capture *capture)
{
	struct selector *selector = context;
	struct selection *selection = selector->selection;
	struct selection alone = { .capture = capture, .recording_count = 1 };
	size_t index = selection->recording_count;

	selection->bytes += capture->bytes;
	add_recording(selector, capture->slots, capture->count);
	if (selection->recording_count == index)
		return;
	alone.recordings = &selection->recordings[index];
	deltas_find(&alone, selector->totals, selector->findings);
	batch_store(selection, alone.recordings, capture);
	capture_free(&alone.deltas);
}

static void add_recordings(struct selector *selector, struct capture *capture)
{
	struct selection *selection = selector->selection;

	if (spool_size(capture)) {
		/* A batch costs some work for each object so far, so it must not be small. */
		selection->batch_size = capture->spool_at / 4;
		spool_visit(capture, add_spooled, selector);
		return;
	}
	selection->bytes = capture->bytes;
	capture_sort(capture);
	for (size_t start = 0, size; start < capture->count; start += size) {
		size = capture_recording_size(capture, start);
		add_recording(selector, capture->slots + start, size);
	}
	deltas_find(selection, selector->totals, selector->findings);
}

bool selection_wants(const struct selection *selection, const struct group *group,
		     const struct record *record)
{
	uint32_t type = record->key.type;

	if (type == PROFBUF_RECORD_LAYOUT || type == PROFBUF_RECORD_SYMBOLS)
		return true;
	if (!group_holds(group, record))
		return false;
	if (selection->totals)
		return !(record->flags & PROFBUF_HEAD_DETAIL);
	/* What the whole recording lost may be missing from any interval. */
	return group->chosen || (!group->interval && type == PROFBUF_RECORD_LOSSES);
}

/* Returns whether the group gave a chosen build counters that can tear. */
static bool survey_group(struct selector *selector, const struct group *group)
{
	struct selection *selection = selector->selection;
	bool counters = false;

	for (size_t i = 0; i < group->count; i++) {
		const struct record *record = &group->slots[i]->record;
		uint32_t type = record->key.type;
		struct build *build;

		if (!selection_wants(selection, group, record))
			continue;
		build = selection_build(selection, record->key.recording, record->key.image);
		if (type == PROFBUF_RECORD_LOSSES && (!build || build->chosen))
			losses_add(&selection->losses, &selection->loss_count, record,
				   selector->totals, selector->findings);
		if (!build)
			continue;
		build->has_figures |= type != PROFBUF_RECORD_SYMBOLS &&
				      type != PROFBUF_RECORD_IMAGE && type != PROFBUF_RECORD_LOSSES;
		build->can_tear |= type == PROFBUF_RECORD_LAYOUT && layout_can_tear(record);
		counters |= (type == PROFBUF_RECORD_COUNTS || type == PROFBUF_RECORD_HELD) &&
			    build->chosen && build->can_tear;
	}
	return counters;
}

static void survey_recording(struct selector *selector, struct recording *recording)
{
	recording->consistent = true;
	for (size_t i = 0; i < recording->group_count; i++) {
		const struct group *group = &recording->groups[i];
		bool counters = survey_group(selector, group);
		uint64_t flags = group->seal.flags;

		if (!group->chosen || !group->sealed_by || (flags & PROFBUF_SEAL_CONSISTENT))
			continue;
		if (flags & PROFBUF_SEAL_PANIC)
			findings_add(selector->findings, FINDING_NOTE,
				     "recording %016" PRIx64 " ends where the target had crashed",
				     recording->id);
		recording->consistent &= !counters;
	}
}

/* An interval that is whole is no worse for damage to another. */
static enum verdict worst_chosen(const struct recording *recording)
{
	enum verdict worst = VERDICT_COMPLETE;

	for (size_t i = 0; i < recording->group_count; i++)
		if (recording->groups[i].chosen && recording->groups[i].verdict > worst)
			worst = recording->groups[i].verdict;
	return worst;
}

/* Derives all else from the recordings. Returns false if they hold too much. */
static bool arrange(struct selector *selector)
{
	struct selection *selection = selector->selection;

	selection->totals = selector->totals;
	selection->quiescent = selector->quiescent;
	builds_find(selection);
	if (selection->build_count > MAX_IMAGES) {
		findings_add(
			selector->findings, FINDING_PARTIAL,
			"%zu builds of images are past the limit of %lu; choose with --recording",
			selection->build_count, MAX_IMAGES);
		return false;
	}
	builds_choose(selection, &selector->images, &selector->builds, selector->filter->elf,
		      selector->findings);
	modules_attach(selection, selector->filter);
	for (struct batch batch = {}; batch_next(&batch, selection);) {
		for (size_t i = 0; i < batch.part.recording_count; i++) {
			struct recording *recording = &batch.part.recordings[i];

			if (!selector->totals)
				recording->verdict = worst_chosen(recording);
			survey_recording(selector, recording);
		}
	}
	losses_finish(selection->losses, &selection->loss_count, selector->findings);
	return true;
}

bool selection_init(struct selection *selection, struct capture *capture,
		    const struct filter *filter, struct findings *findings)
{
	struct selector selector = selector_init(selection, filter, findings);
	bool arranged;

	*selection = (struct selection){ .capture = capture };
	add_recordings(&selector, capture);
	arranged = arrange(&selector);
	return selector_finish(&selector, findings) && arranged &&
	       (!filter->elf || builds_have_elf(selection, filter->elf, findings));
}

struct interval *selection_intervals(const struct selection *selection, size_t *count)
{
	struct interval *list = NULL;

	*count = 0;
	for (size_t i = 0; i < selection->recording_count; i++) {
		const struct recording *recording = &selection->recordings[i];

		for (size_t j = 0; j < recording->group_count; j++) {
			const struct group *group = &recording->groups[j];

			if (group->interval && group->chosen)
				*append(list, *count) = (struct interval){ recording, group };
		}
	}
	return list;
}

/* Copies a recording with no group but that of interval 0, which describes the images. */
static struct recording *add_bare(struct selection *part, const struct recording *recording)
{
	struct recording *copy = append(part->recordings, part->recording_count);

	*copy = *recording;
	copy->groups = NULL;
	copy->group_count = 0;
	if (!recording->groups->interval)
		*append(copy->groups, copy->group_count) = *recording->groups;
	return copy;
}

void selection_narrow(struct selection *part, const struct selection *whole,
		      const struct filter *filter, const struct interval *intervals, size_t count,
		      struct findings *findings)
{
	struct selector selector = selector_init(part, filter, findings);
	struct recording *recording = NULL;
	struct findings unmatched = {};

	*part = (struct selection){ .capture = whole->capture,
				    .bytes = whole->bytes,
				    .batch_size = whole->batch_size };
	for (size_t i = 0; i < count; i++) {
		if (!recording || recording->id != intervals[i].recording->id)
			recording = add_bare(part, intervals[i].recording);
		*append(recording->groups, recording->group_count) = *intervals[i].group;
	}
	arrange(&selector);

	/* It is enough that each word matched in the whole. */
	selector_finish(&selector, &unmatched);
	findings_free(&unmatched);
}

void selection_free(struct selection *selection)
{
	for (size_t i = 0; i < selection->recording_count; i++)
		free(selection->recordings[i].groups);
	for (size_t i = 0; i < selection->build_count; i++) {
		free(selection->builds[i].name);
		free(selection->builds[i].id);
	}
	free(selection->recordings);
	free(selection->builds);
	free(selection->instances);
	free(selection->losses);
	capture_free(&selection->deltas);
	pool_free(&selection->names);
}

static int find_instance(const void *a, const void *b)
{
	const struct instance *instance = b;
	const struct key *key = a;

	if (key->recording != instance->recording->id)
		return compare_numbers(key->recording, instance->recording->id);
	return compare_numbers(key->image, instance->number);
}

struct instance *selection_instance(const struct selection *selection, uint64_t recording,
				    uint32_t image)
{
	struct key key = { .recording = recording, .image = image };

	if (!selection->instance_count)
		return NULL;
	return bsearch(&key, selection->instances, selection->instance_count,
		       sizeof(*selection->instances), find_instance);
}

struct build *selection_build(const struct selection *selection, uint64_t recording, uint32_t image)
{
	const struct instance *instance = selection_instance(selection, recording, image);

	return instance ? instance->build : NULL;
}
