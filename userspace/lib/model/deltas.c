// SPDX-License-Identifier: GPL-2.0
/*
 * Follows each table and object of a recording through its intervals, and subtracts
 * each record from the next.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/model/deltas.h"
#include "lib/model/subtract.h"

struct member {
	const struct record *record;
	const struct group *group;
};

struct subtracter {
	struct selection *selection;
	struct findings *findings;
	bool totals;
};

/* Records that differ only in their interval are a series. */
static int by_series(const struct member *a, const struct member *b)
{
	const struct record *x = a->record, *y = b->record;

	if (record_plain_type(x) != record_plain_type(y))
		return compare_numbers(record_plain_type(x), record_plain_type(y));
	if (x->key.image != y->key.image)
		return compare_numbers(x->key.image, y->key.image);
	return compare_numbers(x->key.part, y->key.part);
}

static int by_series_and_time(const void *a, const void *b)
{
	const struct member *x = a, *y = b;
	int order = by_series(x, y);

	return order ? order : key_compare(&x->record->key, &y->record->key);
}

static bool find_layout(const struct capture *capture, const struct record *record,
			struct layout *layout)
{
	struct key key = { record->key.recording, 0, PROFBUF_RECORD_LAYOUT, record->key.image,
			   record->key.part };
	uint32_t type = record_plain_type(record);

	if (type != PROFBUF_RECORD_COUNTS && type != PROFBUF_RECORD_VALUES)
		return false;
	record = capture_find(capture, &key);
	return record && layout_parse(record, layout);
}

/* GCC's own tables have no room for the bits of earlier intervals. */
static void report_lost_bits(const struct subtracter *subtracter, const struct layout *layout)
{
	char *path;

	if (layout_is_direct(layout) ||
	    layout->kinds[layout->kind_count - 1].index < PROFBUF_KIND_BIT_SETS)
		return;
	path = span_text(layout->path);
	findings_add(
		subtracter->findings, FINDING_PARTIAL,
		"%s: the conditions and paths of a lost mark are missing; a build with the GCC plugin keeps them",
		path);
	free(path);
}

static void add_delta(const struct subtracter *subtracter, struct subtraction *job)
{
	struct record delta = *job->later;
	bool good = subtract(job);

	delta.key.type = record_plain_type(job->later);
	delta.payload = (struct span){ job->payload.data, job->payload.size };
	delta.saturated = job->saturated;
	/* COUNTS still has its path, by which the object will be named as lost. */
	if (good || delta.key.type == PROFBUF_RECORD_COUNTS)
		capture_add(&subtracter->selection->deltas, &delta, false);
	else if (job->layout || delta.key.type != PROFBUF_RECORD_VALUES)
		findings_add(
			subtracter->findings, FINDING_PARTIAL,
			"recording %016" PRIx64
			": a record of type %u is malformed or past the limits, and is left out",
			delta.key.recording, job->later->key.type);
	buffer_free(&job->payload);
}

static void subtract_series(const struct subtracter *subtracter, const struct member *series,
			    size_t count)
{
	struct layout layout;
	bool has_layout = find_layout(subtracter->selection->capture, series->record, &layout);

	for (const struct member *member = series; member < series + count; member++) {
		const struct member *before = member > series ? member - 1 : NULL;
		const struct group *group = member->group;
		struct subtraction job = {
			.later = member->record,
			.earlier = before ? before->record : NULL,
			.layout = has_layout ? &layout : NULL,
			.totals = subtracter->totals,
		};
		bool follows = before && before->group->interval + 1 == group->interval &&
			       before->group->seal.flags & PROFBUF_SEAL_CLOSED;
		bool separable = follows || !group->follows_gap;

		if (!group->chosen)
			continue;
		if (!separable && job.totals && has_layout)
			report_lost_bits(subtracter, &layout);
		if (!record_is_cumulative(member->record))
			capture_add(&subtracter->selection->deltas, member->record, false);
		else if (separable || job.totals)
			add_delta(subtracter, &job);
	}
}

static void subtract_recording(const struct subtracter *subtracter,
			       const struct recording *recording)
{
	struct member *members = NULL;
	size_t count = 0;

	for (const struct group *group = recording->groups;
	     group < recording->groups + recording->group_count; group++) {
		for (size_t i = 0; group->cumulative && i < group->count; i++) {
			const struct record *record = &group->slots[i]->record;

			if (group_holds(group, record) && record_is_known(record))
				*append(members, count) = (struct member){ record, group };
		}
	}
	sort_array(members, count, by_series_and_time);
	for (size_t start = 0, end = 1; start < count; end++) {
		if (end < count && !by_series(&members[start], &members[end]))
			continue;
		subtract_series(subtracter, members + start, end - start);
		start = end;
	}
	free(members);
}

/* Gives the group its own of the sorted @deltas, which begin at *@next. */
static void take_deltas(struct group *group, uint64_t recording, const struct capture *deltas,
			size_t *next)
{
	group->slots = *next < deltas->count ? deltas->slots + *next : NULL;
	group->count = 0;
	for (; *next < deltas->count; ++*next, group->count++) {
		const struct key *key = &deltas->slots[*next]->record.key;

		if (key->recording != recording || key->interval != group->interval)
			break;
	}
}

void deltas_find(struct selection *selection, bool totals, struct findings *findings)
{
	const struct subtracter subtracter = { selection, findings, totals };
	size_t next = 0;

	for (size_t i = 0; i < selection->recording_count; i++)
		subtract_recording(&subtracter, &selection->recordings[i]);
	capture_sort(&selection->deltas);
	for (size_t r = 0; r < selection->recording_count; r++) {
		const struct recording *recording = &selection->recordings[r];

		for (size_t i = 0; i < recording->group_count; i++)
			if (recording->groups[i].cumulative)
				take_deltas(&recording->groups[i], recording->id,
					    &selection->deltas, &next);
	}
}
