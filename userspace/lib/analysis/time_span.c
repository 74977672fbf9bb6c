// SPDX-License-Identifier: GPL-2.0
/*
 * Works out when a selection was recorded and for how long, from the times in its seals.
 */
#include "lib/analysis/analysis.h"

static void add_recording(struct time_span *span, const struct recording *recording, uint64_t start)
{
	uint64_t covered = 0; /* the totals hold the intervals that follow them */

	for_each(group, recording->groups) {
		uint64_t end = group->seal.time;

		if (!start || start > end)
			start = end;
		if (group->chosen && end > covered) {
			covered = end;
			span->duration = add_saturating(span->duration, end - start);
			span->start = MIN(span->start ?: start, start);
		}
		if (group->interval)
			start = end;
	}
}

/* The stream does not say when a recording began, so its first load of an image stands in. */
struct time_span selection_time_span(const struct selection *selection)
{
	AUTO_FREE uint64_t *first_loads = xcalloc(selection->recordings.count, sizeof(uint64_t));
	const struct recording *recordings = selection->recordings.items;
	struct time_span span = {};

	for_each(instance, selection->instances) {
		uint64_t *first = &first_loads[instance->recording - recordings];

		if (instance->image.time)
			*first = MIN(*first ?: UINT64_MAX, instance->image.time);
	}
	for_each(recording, selection->recordings)
		add_recording(&span, recording, first_loads[recording - recordings]);
	return span;
}
