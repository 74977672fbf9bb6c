// SPDX-License-Identifier: GPL-2.0
/*
 * Firmware sends each interval's counts together with those of all before it. This follows each
 * object and table through the intervals, and subtracts, so that later code only has to add.
 */
#include "lib/select/select.h"

/* Records that differ only in their interval form a series. */
struct member {
	const struct record *record;
	const struct group *group;
};

static int by_series(const void *left, const void *right)
{
	const struct record *a = ((const struct member *)left)->record;
	const struct record *b = ((const struct member *)right)->record;

	if (record_plain_type(a) != record_plain_type(b))
		return cmp_int(record_plain_type(a), record_plain_type(b));
	return cmp_int(a->key.image, b->key.image) ?: cmp_int(a->key.part, b->key.part);
}

static int by_series_and_time(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	return by_series(a, b) ?: key_compare(&a->record->key, &b->record->key);
}

static bool find_layout(const struct capture *capture, const struct record *record,
			struct layout *layout)
{
	uint32_t type = record_plain_type(record);

	if (type != PROFBUF_RECORD_COUNTS && type != PROFBUF_RECORD_VALUES)
		return false;
	record = capture_find_beside(capture, record, PROFBUF_RECORD_LAYOUT, 0);
	return record && layout_parse(record, layout);
}

static void add_delta(struct selection *selection, struct subtraction *job)
{
	struct record delta = *job->later;
	bool good = subtract(job);

	delta.key.type = record_plain_type(job->later);
	delta.payload = buffer_span(&job->payload);
	delta.saturated = job->saturated;
	/* COUNTS still has its path, by which the object will be named as lost. */
	if (good || delta.key.type == PROFBUF_RECORD_COUNTS)
		capture_add(&selection->deltas, &delta);
	else if (job->layout || delta.key.type != PROFBUF_RECORD_VALUES)
		diag_error("recording %016" PRIx64
			   ": a record of type %u is malformed or past the limits, and is left out",
			   delta.key.recording, job->later->key.type);
	buffer_free(&job->payload);
}

static void subtract_series(struct selection *selection, const struct member *first,
			    const struct member *end)
{
	struct layout layout;
	bool has_layout = find_layout(selection->capture, first->record, &layout);

	for (const struct member *member = first; member < end; member++) {
		const struct member *before = member > first ? member - 1 : NULL;
		const struct group *group = member->group;
		struct subtraction job = {
			.later = member->record,
			.earlier = before ? before->record : NULL,
			.layout = has_layout ? &layout : NULL,
			.totals = selection->totals,
		};
		bool follows = before && before->group->interval + 1 == group->interval &&
			       before->group->seal.flags & PROFBUF_SEAL_CLOSED;
		bool separable = follows || !group->follows_gap;

		if (!group->chosen)
			continue;
		/* GCC's own tables have no room for the bits of earlier intervals. */
		if (!separable && job.totals && has_layout && !layout_is_direct(&layout) &&
		    layout_has_bit_sets(&layout))
			diag_error(
				"%.*s: the conditions and paths of a lost mark are missing; a build with the GCC plugin keeps them",
				(int)layout.path.size, layout.path.data);
		if (!record_is_cumulative(member->record))
			capture_add(&selection->deltas, member->record);
		else if (separable || job.totals)
			add_delta(selection, &job);
	}
}

static void subtract_recording(struct selection *selection, const struct recording *recording)
{
	AUTO_FREE ARRAY(struct member) members = {};

	for_each(group, recording->groups)
		for_each_value(record, group->records)
			if (group->cumulative && group_holds(group, record) &&
			    record_is_known(record))
				*append(members) = (struct member){ record, group };
	array_sort(members, by_series_and_time);
	for_each_run(first, end, members, by_series)
		subtract_series(selection, first, end);
}

void deltas_find(struct selection *selection)
{
	struct capture *deltas = &selection->deltas;

	for_each(recording, selection->recordings)
		subtract_recording(selection, recording);
	capture_sort(deltas);
	for_each(recording, selection->recordings)
		for_each(group, recording->groups)
			if (group->cumulative)
				group->records =
					capture_interval(deltas, recording->id, group->interval);
}
