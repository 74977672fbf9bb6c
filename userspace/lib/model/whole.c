// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/model/whole.h"
#include "lib/stream/proofs.h"

/* The compiler's numbers for the kinds of a value profile. */
#define FIRST_VALUE_KIND 1
#define LAST_VALUE_KIND (PROFBUF_KIND_BIT_SETS - 1)

struct judge {
	const struct selection *selection;
	const struct recording *recording;
	const struct layout *layout;
	bool adds_up; /* the result is the sum of every interval */
};

bool held_fits(const struct record *held, const struct layout *layout)
{
	struct cursor cursor = record_cursor(held);

	cursor_uint(&cursor);
	while (cursor.left && !cursor.bad)
		cursor_require(&cursor, cursor_uint(&cursor) < layout->entry_count);
	return !cursor.bad;
}

static int by_interval(const void *key, const void *group)
{
	return compare_numbers(*(const uint32_t *)key, ((const struct group *)group)->interval);
}

static const struct group *group_of(const struct judge *judge, const struct record *record)
{
	return bsearch(&record->key.interval, judge->recording->groups,
		       judge->recording->group_count, sizeof(struct group), by_interval);
}

static bool ends_whole(const struct group *group)
{
	return group->verdict == VERDICT_COMPLETE && group->seal.flags & PROFBUF_SEAL_CONSISTENT;
}

/* Linux flags an interval for both its ends, and firmware only for the last. */
static bool begins_whole(const struct judge *judge, const struct record *counts)
{
	struct key key = { .recording = counts->key.recording,
			   .interval = counts->key.interval - 1,
			   .type = PROFBUF_RECORD_SEAL };
	const struct record *before;
	struct seal seal;

	if (counts->key.interval <= 1 || counts->flags & PROFBUF_HEAD_DETAIL)
		return true;
	before = capture_find(judge->selection->capture, &key);
	return before && seal_parse(before, &seal) && seal.flags & PROFBUF_SEAL_CONSISTENT;
}

static const struct record *held_beside(const struct judge *judge, const struct record *counts)
{
	struct key key = counts->key;

	key.type = PROFBUF_RECORD_HELD;
	return capture_find(judge->selection->capture, &key);
}

static bool is_of_training(const struct record *held)
{
	struct cursor cursor = record_cursor(held);

	return cursor_uint(&cursor) & PROFBUF_HELD_TRAINING;
}

static bool names_any(const struct record *held)
{
	struct cursor cursor = record_cursor(held);

	cursor_uint(&cursor);
	return cursor.left;
}

/* An earlier dump of firmware's open interval stands for all before it, but for their bit sets. */
static const struct record *find_cumulative(const struct judge *judge, const struct record *counts)
{
	const struct layout *layout = judge->layout;
	struct key key = counts->key;

	key.type |= PROFBUF_RECORD_CUMULATIVE;
	counts = capture_find(judge->selection->capture, &key);
	if (!counts || !judge->adds_up ||
	    layout->kinds[layout->kind_count - 1].index >= PROFBUF_KIND_BIT_SETS)
		return NULL;
	return proofs_find(judge->selection->capture, counts);
}

/* What to use for @counts: itself, an earlier record, or NULL. */
static const struct record *find_whole(const struct judge *judge, const struct record *counts)
{
	const struct record *held = held_beside(judge, counts);
	const struct group *group = group_of(judge, counts);

	if (held && is_of_training(held))
		return !names_any(held) && group->verdict == VERDICT_COMPLETE ? counts : NULL;
	if (held || judge->selection->quiescent)
		return counts;
	if (!judge->adds_up && !begins_whole(judge, counts))
		return NULL;
	if (ends_whole(group))
		return counts;
	return proofs_find(judge->selection->capture, counts) ?: find_cumulative(judge, counts);
}

/* What a torn mark takes from one interval it gives to the next, so their sum is whole. */
static uint32_t last_whole_interval(const struct judge *judge)
{
	for (size_t i = judge->recording->group_count; judge->adds_up && i--;) {
		const struct group *group = &judge->recording->groups[i];

		if (ends_whole(group) && !(group->sealed_by->flags & PROFBUF_HEAD_DETAIL))
			return group->interval;
	}
	return 0;
}

static const char *why_unproven(const struct group *group)
{
	uint64_t flags = group->seal.flags;

	if (flags & PROFBUF_SEAL_PANIC)
		return "the target had crashed";
	if (flags & PROFBUF_SEAL_PREEMPTIBLE)
		return "the kernel can preempt a task anywhere";
	if (flags & PROFBUF_SEAL_CLANG)
		return "a task may be asleep in a module that Clang built";
	if (group->verdict != VERDICT_COMPLETE)
		return "part of it is missing";
	return "instrumented code could run while it was taken, or at the mark before";
}

static bool has_value_kinds(const struct layout *layout)
{
	for (uint32_t k = 0; k < layout->kind_count; k++)
		if (layout->kinds[k].index >= FIRST_VALUE_KIND &&
		    layout->kinds[k].index <= LAST_VALUE_KIND)
			return true;
	return false;
}

void whole_choose(struct object *object, const struct selection *selection,
		  const struct recording *recording, struct findings *findings)
{
	bool no_gap = recording->verdict != VERDICT_LOST ||
		      recording->groups[recording->group_count - 1].cumulative;
	const struct judge judge = { selection, recording, &object->layout,
				     selection->totals && no_gap };
	bool can_tear = !layout_is_direct(&object->layout);
	uint32_t whole_below = can_tear ? last_whole_interval(&judge) : 0;
	const struct group *unproven = NULL;
	bool has_earlier = false;

	object->training = can_tear && has_value_kinds(&object->layout);
	for (size_t i = object->read_records; i--;) {
		const struct record *record = object->read[i], *whole = record;

		if (record->key.type == PROFBUF_RECORD_HELD) {
			object->training |= is_of_training(record);
			object->doubted |= names_any(record);
			continue;
		}
		if (has_earlier && record->key.type == PROFBUF_RECORD_COUNTS)
			continue;
		if (can_tear && record->key.type == PROFBUF_RECORD_COUNTS &&
		    (!record->key.interval || record->key.interval >= whole_below)) {
			whole = find_whole(&judge, record);
			if (whole && whole != record && !counts_fit(whole, &object->layout))
				whole = NULL;
			if (whole && judge.adds_up)
				whole_below = record->key.interval;
			has_earlier = whole && record_is_cumulative(whole);
		}
		if (whole)
			*append(object->counts, object->count_records) = whole;
		object->doubted |= whole != record;
		if (whole != record && !held_beside(&judge, record))
			unproven = group_of(&judge, record);
	}
	if (unproven) {
		bool *lacking = whole_lacking(object);

		if (lacking)
			findings_add(
				findings, FINDING_WARNING,
				"recording %016" PRIx64
				": the snapshot is not consistent, because %s; if no instrumented function was in progress, give --quiescent",
				recording->id, why_unproven(unproven));
		free(lacking);
	}
}

static void note_held(const struct record *held, bool *lacking)
{
	struct cursor cursor = record_cursor(held);

	cursor_uint(&cursor);
	while (cursor.left)
		lacking[cursor_uint(&cursor)] = true;
}

bool *whole_held(const struct object *object)
{
	bool *held = xcalloc(object->layout.entry_count, sizeof(*held));

	for (size_t i = 0; i < object->read_records; i++)
		if (object->read[i]->key.type == PROFBUF_RECORD_HELD)
			note_held(object->read[i], held);
	return held;
}

static void note_differing(const struct object *object, bool *lacking)
{
	const struct layout *layout = &object->layout;
	struct object raw = object_as_read(object);
	uint64_t *whole = object_values(object), *read = object_values(&raw);
	struct cursor cursor = layout->functions;
	struct layout_function function;
	size_t at = 0;

	for (; read && layout_next(layout, &cursor, &function); lacking++) {
		for (uint32_t k = 0; k < layout->kind_count; k++) {
			uint32_t count =
				kind_in_counts(layout->kinds[k]) ? function.counters[k] : 0;

			for (; count; count--, at++)
				*lacking |= read[at] != (whole ? whole[at] : 0);
		}
	}
	free(whole);
	free(read);
}

bool *whole_lacking(const struct object *object)
{
	bool *lacking;

	if (!object->doubted)
		return NULL;
	lacking = whole_held(object);
	note_differing(object, lacking);
	for (size_t i = 0; i < object->layout.entry_count; i++)
		if (lacking[i])
			return lacking;
	free(lacking);
	return NULL;
}
