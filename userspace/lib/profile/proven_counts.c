// SPDX-License-Identifier: GPL-2.0
/*
 * Decides which of an object's counts gcov may see. gcov derives most counts from the compiler's
 * own counters by subtraction, so those are false if they were read while a task was in the function.
 */
#include "lib/profile/coverage.h"

struct judge {
	const struct selection *selection;
	const struct recording *recording;
	const struct layout *layout;
	bool adds_up; /* the result is the sum of every interval */
};

/* A HELD record has flags, and then the entries whose latest counts the target has held back. */
struct held {
	bool training;
	struct cursor entries;
};

static struct held held_parse(const struct record *record)
{
	struct held held = { .entries = cursor_of(record->payload) };

	held.training = cursor_uint(&held.entries) & PROFBUF_HELD_TRAINING;
	return held;
}

bool held_fits(const struct record *held, const struct layout *layout)
{
	struct cursor entries = held_parse(held).entries;

	while (entries.left)
		cursor_require(&entries, cursor_uint(&entries) < layout->entry_count);
	return !entries.bad;
}

static int has_interval(const void *interval, const void *group)
{
	return cmp_int(*(const uint32_t *)interval, ((const struct group *)group)->interval);
}

static const struct group *group_of(const struct judge *judge, const struct record *record)
{
	return array_find(judge->recording->groups, &record->key.interval, has_interval);
}

static const struct record *beside(const struct judge *judge, const struct record *counts,
				   uint32_t type)
{
	return capture_find_beside(judge->selection->capture, counts, type, counts->key.interval);
}

static bool ends_consistent(const struct group *group)
{
	return group->verdict == VERDICT_COMPLETE && group->seal.flags & PROFBUF_SEAL_CONSISTENT;
}

/* Linux flags an interval for both its ends, and firmware only for the last. */
static bool begins_consistent(const struct judge *judge, const struct record *counts)
{
	struct key key = { counts->key.recording, counts->key.interval - 1, PROFBUF_RECORD_SEAL };
	const struct record *before;
	struct seal seal;

	if (counts->key.interval <= 1 || counts->flags & PROFBUF_HEAD_DETAIL)
		return true;
	before = capture_find(judge->selection->capture, &key);
	return before && seal_parse(before, &seal) && seal.flags & PROFBUF_SEAL_CONSISTENT;
}

/* An earlier dump of firmware's open interval stands for all before it, but for their bit sets. */
static const struct record *find_cumulative(const struct judge *judge, const struct record *counts)
{
	counts = beside(judge, counts, PROFBUF_RECORD_COUNTS | PROFBUF_RECORD_CUMULATIVE);
	if (!counts || !judge->adds_up || layout_has_bit_sets(judge->layout))
		return NULL;
	return proofs_find(judge->selection->capture, counts);
}

/* What to use for @counts: itself, an earlier record, or NULL. */
static const struct record *find_proven(const struct judge *judge, const struct record *counts)
{
	const struct record *held = beside(judge, counts, PROFBUF_RECORD_HELD), *earlier;
	const struct group *group = group_of(judge, counts);

	if (held && held_parse(held).training)
		return !held_parse(held).entries.left && group->verdict == VERDICT_COMPLETE ?
			       counts :
			       NULL;
	if (held || judge->selection->filter.quiescent)
		return counts;
	if (!judge->adds_up && !begins_consistent(judge, counts))
		return NULL;
	if (ends_consistent(group))
		return counts;
	earlier = proofs_find(judge->selection->capture, counts) ?: find_cumulative(judge, counts);
	if (earlier && earlier != counts && !counts_fit(earlier, judge->layout->value_count))
		return NULL;
	return earlier;
}

/* What a torn mark takes from one interval it gives to the next, so their sum is right. */
static uint32_t last_consistent_interval(const struct judge *judge)
{
	for (size_t i = judge->recording->groups.count; judge->adds_up && i--;) {
		const struct group *group = &judge->recording->groups.items[i];

		if (ends_consistent(group) && !(group->sealed_by->flags & PROFBUF_HEAD_DETAIL))
			return group->interval;
	}
	return 0;
}

static const char *why_unproven(const struct group *group)
{
	if (group->seal.flags & PROFBUF_SEAL_PANIC)
		return "the target had crashed";
	if (group->seal.flags & PROFBUF_SEAL_PREEMPTIBLE)
		return "the kernel can preempt a task anywhere";
	if (group->seal.flags & PROFBUF_SEAL_CLANG)
		return "a task may be asleep in a module that Clang built";
	if (group->verdict != VERDICT_COMPLETE)
		return "part of it is missing";
	return "instrumented code could run while it was taken, or at the mark before";
}

static bool has_value_kinds(const struct layout *layout)
{
	for (uint32_t k = 0; k < layout->kind_count; k++)
		if (layout->kinds[k].index > PROFBUF_GCC_ARCS &&
		    layout->kinds[k].index < PROFBUF_GCC_CONDITIONS)
			return true;
	return false;
}

/* Goes from the last record to the first, because a proven one can vouch for earlier intervals. */
void object_prove(struct object *object, const struct selection *selection,
		  const struct recording *recording)
{
	bool no_gap =
		recording->verdict != VERDICT_LOST || array_last(recording->groups)->cumulative;
	const struct judge judge = { selection, recording, &object->layout,
				     selection->totals && no_gap };
	bool can_tear = !layout_is_direct(&object->layout), has_earlier = false;
	uint32_t proven_below = can_tear ? last_consistent_interval(&judge) : 0;
	const struct group *unproven = NULL;
	AUTO_FREE bool *lacking = NULL;

	object->training = can_tear && has_value_kinds(&object->layout);
	for (size_t i = object->latest.count; i--;) {
		const struct record *record = object->latest.items[i], *proven = record;
		bool counts = record->key.type == PROFBUF_RECORD_COUNTS;

		if (record->key.type == PROFBUF_RECORD_HELD) {
			object->training |= held_parse(record).training;
			object->doubted |= held_parse(record).entries.left > 0;
			continue;
		}
		if (counts && has_earlier)
			continue;
		if (counts && can_tear &&
		    (!record->key.interval || record->key.interval >= proven_below)) {
			proven = find_proven(&judge, record);
			if (proven && judge.adds_up)
				proven_below = record->key.interval;
			has_earlier = proven && record_is_cumulative(proven);
		}
		if (proven)
			*append(object->proven) = proven;
		object->doubted |= proven != record;
		if (proven != record && !beside(&judge, record, PROFBUF_RECORD_HELD))
			unproven = group_of(&judge, record);
	}
	lacking = unproven ? object_unproven(object) : NULL;
	if (lacking)
		diag_warning(
			"recording %016" PRIx64
			": the snapshot is not consistent, because %s; if no instrumented function was in progress, give --quiescent",
			recording->id, why_unproven(unproven));
}

bool *object_held(const struct object *object)
{
	bool *held = xcalloc(object->layout.entry_count, sizeof(*held));

	for_each_value(record, object->latest) {
		struct cursor entries = held_parse(record).entries;

		while (record->key.type == PROFBUF_RECORD_HELD && entries.left)
			held[cursor_uint(&entries)] = true;
	}
	return held;
}

static void note_differing(const struct object *object, bool *lacking)
{
	AUTO_FREE uint64_t *proven = object_values(object, object->proven);
	AUTO_FREE uint64_t *latest = object_values(object, object->latest);

	for_each_counter_run(run, &object->layout)
		for (uint32_t i = run.first; latest && i < run.end; i++)
			lacking[run.entry] |= latest[i] != (proven ? proven[i] : 0);
}

bool *object_unproven(const struct object *object)
{
	bool *lacking;

	if (!object->doubted)
		return NULL;
	lacking = object_held(object);
	note_differing(object, lacking);
	if (memchr(lacking, true, object->layout.entry_count))
		return lacking;
	free(lacking);
	return NULL;
}
