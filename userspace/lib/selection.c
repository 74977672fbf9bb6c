// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/alloc.h"
#include "lib/losses.h"
#include "lib/selection.h"

/* The words of one kind in a filter, and which of them have matched. */
struct matcher {
	const struct words *words;
	bool prefix;
	bool *used;
};

struct selector {
	struct selection *selection;
	struct findings *findings;
	struct matcher images, builds, recordings, labels;
};

static struct matcher matcher_init(const struct words *words, bool prefix)
{
	return (struct matcher){ words, prefix, xcalloc(words->count, sizeof(bool)) };
}

static bool matches(struct matcher *matcher, const char *text)
{
	bool any = !matcher->words->count;

	for (size_t i = 0; i < matcher->words->count; i++) {
		const char *word = matcher->words->list[i];

		if (matcher->prefix ? !strncasecmp(word, text, strlen(word)) : !strcmp(word, text))
			any = matcher->used[i] = true;
	}
	return any;
}

static bool matcher_finish(struct matcher *matcher, const char *noun, struct findings *findings)
{
	bool all = true;

	for (size_t i = 0; i < matcher->words->count; i++) {
		if (matcher->used[i])
			continue;
		findings_add(findings, FINDING_PARTIAL,
			     "no %s matches '%s'; 'profbuf inspect' lists what the capture holds",
			     noun, matcher->words->list[i]);
		all = false;
	}
	free(matcher->used);
	return all;
}

static bool group_is_wanted(struct selector *selector, const struct group *group)
{
	char *label = span_text(group->seal.label);
	bool wanted = matches(&selector->labels, label);

	free(label);
	return wanted && (!selector->labels.words->count || group->interval);
}

static void add_instance(struct selection *selection, const struct recording *recording,
			 const struct slot *slot, const struct image *image)
{
	*append(selection->instances, selection->instance_count) = (struct instance){
		.recording = recording,
		.number = slot->record.key.image,
		.arrival = slot->arrival,
		.image = *image,
	};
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
	if (selection->instance_count == before)
		add_nameless_instance(selection, recording);
}

static void add_recording(struct selector *selector, struct slot *const *slots, size_t count)
{
	struct recording recording = {
		.id = slots[0]->record.key.recording,
		.anonymous = slots[0]->anonymous,
		.consistent = true,
	};
	struct selection *selection = selector->selection;
	bool wanted = false;
	char id[17];

	snprintf(id, sizeof(id), "%016" PRIx64, recording.id);
	if (!matches(&selector->recordings, id))
		return;
	recording.verdict = groups_judge(slots, count, &recording.groups, &recording.group_count,
					 selector->findings);
	for (size_t i = 0; i < recording.group_count; i++)
		wanted |= group_is_wanted(selector, &recording.groups[i]);
	if (wanted)
		*append(selection->recordings, selection->recording_count) = recording;
	else
		free(recording.groups);
}

static void find_recordings(struct selector *selector, const struct capture *capture)
{
	struct selection *selection = selector->selection;

	for (size_t start = 0, size; start < capture->count; start += size) {
		size = capture_recording_size(capture, start);
		add_recording(selector, capture->slots + start, size);
	}
	for (size_t i = 0; i < selection->recording_count; i++)
		find_instances(selection, &selection->recordings[i]);
}

static int by_build(const void *a, const void *b)
{
	const struct instance *const *x = a, *const *y = b;
	int order = span_compare((*x)->image.name, (*y)->image.name);

	return order ? order : span_compare((*x)->image.build_id, (*y)->image.build_id);
}

static void build_init(struct build *build, const struct instance *instance)
{
	struct span id = instance->image.build_id;

	build->name = span_text(instance->image.name);
	build->id = xcalloc(2 * id.size + 1, 1);
	for (size_t i = 0; i < id.size; i++)
		snprintf(build->id + 2 * i, 3, "%02x", id.data[i]);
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

static void find_builds(struct selection *selection)
{
	size_t count = selection->instance_count;
	struct instance **sorted = xcalloc(count, sizeof(struct instance *));
	struct build *build = NULL;

	for (size_t i = 0; i < count; i++)
		sorted[i] = &selection->instances[i];
	sort_array(sorted, count, by_build);
	selection->builds = xcalloc(count, sizeof(*selection->builds));
	for (size_t i = 0; i < count; i++) {
		if (!build || by_build(&sorted[i - 1], &sorted[i])) {
			build = &selection->builds[selection->build_count++];
			build_init(build, sorted[i]);
		}
		build_absorb(build, sorted[i]);
	}
	free(sorted);
}

static void choose_among(struct selector *selector, struct build *first, struct build *end)
{
	struct build *newest = NULL, *build;

	if (!matches(&selector->images, first->name))
		return;
	for (build = first; build < end; build++) {
		if (!matches(&selector->builds, build->id))
			continue;
		build->superseded = true;
		if (!newest || build->time > newest->time ||
		    (build->time == newest->time && build->arrival > newest->arrival))
			newest = build;
	}
	if (!newest)
		return;
	newest->superseded = false;
	newest->chosen = true;
	for (build = first; build < end; build++)
		if (build->superseded)
			findings_add(
				selector->findings, FINDING_NOTE,
				"%s: using the newest build, %s, and not the older %s; --build chooses",
				build->name, newest->id, build->id);
}

static void choose_builds(struct selector *selector)
{
	struct build *builds = selector->selection->builds;
	size_t count = selector->selection->build_count;

	for (size_t start = 0, end = 1; start < count; end++) {
		if (end < count && !strcmp(builds[end].name, builds[start].name))
			continue;
		choose_among(selector, builds + start, builds + end);
		start = end;
	}
}

/* Returns whether the group gave counters to a chosen build. */
static bool distribute_group(struct selector *selector, const struct group *group)
{
	struct selection *selection = selector->selection;
	bool wanted = group_is_wanted(selector, group), counters = false;

	for (size_t i = 0; i < group->count; i++) {
		const struct record *record = &group->slots[i]->record;
		struct build *build =
			selection_build(selection, record->key.recording, record->key.image);
		uint32_t type = record->key.type;
		bool counts =
			wanted && group_holds(group, record) &&
			(selector->labels.words->count || !(record->flags & PROFBUF_HEAD_DETAIL));

		if (!counts && type != PROFBUF_RECORD_LAYOUT && type != PROFBUF_RECORD_SYMBOLS)
			continue;
		if (type == PROFBUF_RECORD_LOSSES && (!build || build->chosen))
			losses_add(&selection->losses, &selection->loss_count, record,
				   selector->findings);
		if (!build) {
			if (type == PROFBUF_RECORD_LAYOUT)
				*append(selection->orphans, selection->orphan_count) = record;
			continue;
		}
		*append(build->records, build->record_count) = record;
		counters |= type == PROFBUF_RECORD_COUNTS && build->chosen;
	}
	return counters;
}

static const char *why_inconsistent(uint64_t flags)
{
	if (flags & PROFBUF_SEAL_PANIC)
		return "the target had crashed";
	if (flags & PROFBUF_SEAL_PREEMPTIBLE)
		return "the kernel can preempt a task anywhere (preempt=voluntary cannot)";
	return "instrumented code could run while it was taken";
}

static void distribute(struct selector *selector, struct recording *recording)
{
	for (size_t i = 0; i < recording->group_count; i++) {
		const struct group *group = &recording->groups[i];

		if (!distribute_group(selector, group) || !group->sealed_by ||
		    (group->seal.flags & PROFBUF_SEAL_CONSISTENT) || !recording->consistent)
			continue;
		recording->consistent = false;
		findings_add(
			selector->findings, FINDING_WARNING,
			"recording %016" PRIx64
			": the snapshot is not consistent, because %s; code that was running may show negative counts or false hits",
			recording->id, why_inconsistent(group->seal.flags));
	}
}

bool selection_init(struct selection *selection, struct capture *capture,
		    const struct filter *filter, struct findings *findings)
{
	struct selector selector = {
		.selection = selection,
		.findings = findings,
		.images = matcher_init(&filter->images, false),
		.builds = matcher_init(&filter->builds, true),
		.recordings = matcher_init(&filter->recordings, true),
		.labels = matcher_init(&filter->labels, false),
	};
	bool matched;

	*selection = (struct selection){ .capture = capture };
	capture_sort(capture);
	find_recordings(&selector, capture);
	find_builds(selection);
	choose_builds(&selector);
	for (size_t i = 0; i < selection->recording_count; i++)
		distribute(&selector, &selection->recordings[i]);
	losses_finish(selection->losses, &selection->loss_count, findings);

	matched = matcher_finish(&selector.recordings, "recording", findings);
	matched &= matcher_finish(&selector.labels, "label", findings);
	matched &= matcher_finish(&selector.images, "image", findings);
	matched &= matcher_finish(&selector.builds, "build", findings);
	return matched;
}

void selection_free(struct selection *selection)
{
	for (size_t i = 0; i < selection->recording_count; i++)
		free(selection->recordings[i].groups);
	for (size_t i = 0; i < selection->build_count; i++) {
		free(selection->builds[i].name);
		free(selection->builds[i].id);
		free(selection->builds[i].records);
	}
	free(selection->recordings);
	free(selection->builds);
	free(selection->instances);
	free(selection->orphans);
	free(selection->losses);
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
