// SPDX-License-Identifier: GPL-2.0
/*
 * Finds which points each test reaches. A test is the intervals of one label, and their objects
 * are counted again for it, as far as they ran.
 */
#include "lib/profile/gather.h"

static uint32_t find_test(struct gathering *gathering, const struct label *label)
{
	const struct test test = { lasting(gathering, label->text),
				   lasting(gathering, label->name) };
	struct sources *sources = gathering->sources;

	for_each(known, sources->tests)
		if (known->label == test.label)
			return known - sources->tests.items;
	*append(sources->tests) = test;
	return sources->tests.count - 1;
}

/* A point that the merged file lacks was excluded by a marker. */
static void move_points(struct gathering *gathering, uint32_t test)
{
	for_each(part, gathering->files) {
		struct source *file = part->points.count && part->name && !part->left_out ?
					      sources_find(gathering->sources, part->name) :
					      NULL;

		for_each(point, part->points) {
			const struct point *own =
				file && point->count ?
					array_find(file->points, point, point_compare) :
					NULL;

			if (own)
				*append(file->reaches) = (struct reach){ own - file->points.items,
									 test, point->count };
		}
		part->points.count = part->merged = 0;
	}
}

/* Returns false if the work would be out of scale with the capture. */
static bool add_labels(struct gathering *gathering, const struct selection *selection,
		       struct labels *labels, enum origin origin)
{
	if (!split_is_within_limits(labels, selection))
		return false;
	for_each(label, labels->list) {
		CLEANUP(selection_free) struct selection part = {};

		if (!*label->text)
			continue;
		selection_narrow(&part, selection, label->intervals);
		gather_objects(gathering, &part, origin, true);
		move_points(gathering, find_test(gathering, label));
	}
	return true;
}

void gather_tests(struct gathering *gathering, struct capture *capture, struct filter filter,
		  enum origin origin)
{
	CLEANUP(selection_free) struct selection selection = {};
	CLEANUP(labels_free) struct labels labels = {};
	struct diagnostics before = diagnostics_begin();
	bool whole = true;

	filter.intervals = true;
	if (selection_init(&selection, capture, &filter)) {
		labels_init(&labels, &selection);
		whole = !labels.list.count || add_labels(gathering, &selection, &labels, origin);
	}
	for_each(recording, selection.recordings)
		whole &= !recording->folded &&
			 (recording->verdict != VERDICT_LOST || !labels.list.count);
	/* The totals have had their messages, which these would repeat for each label. */
	diagnostics_end(before, NULL);
	if (!whole)
		diag_warning(
			"the counts of some tests are missing, though the totals have them; 'profbuf extract --split' says why");
}
