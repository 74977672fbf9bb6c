// SPDX-License-Identifier: GPL-2.0
#include "lib/model/period.h"
#include "lib/model/ticks.h"

/* The stream does not say when a recording began, so the first load stands in for that. */
static uint64_t first_load(const struct selection *selection, const struct recording *recording,
			   size_t *next)
{
	uint64_t first = 0;

	for (; *next < selection->instance_count; ++*next) {
		const struct instance *instance = &selection->instances[*next];

		if (instance->recording != recording)
			break;
		if (instance->image.time && (!first || instance->image.time < first))
			first = instance->image.time;
	}
	return first;
}

static void add_recording(struct period *period, const struct recording *recording, uint64_t start)
{
	uint64_t covered = 0; /* the totals hold the intervals that follow them */

	for (size_t i = 0; i < recording->group_count; i++) {
		const struct group *group = &recording->groups[i];
		uint64_t end = group->seal.time;

		if (!start || start > end)
			start = end;
		if (group->chosen && end > covered) {
			covered = end;
			period->duration = add_counts(period->duration, end - start);
			if (!period->start || start < period->start)
				period->start = start;
		}
		if (group->interval)
			start = end;
	}
}

struct period selection_period(const struct selection *selection)
{
	struct period period = {};
	size_t next = 0;

	for (size_t i = 0; i < selection->recording_count; i++)
		add_recording(&period, &selection->recordings[i],
			      first_load(selection, &selection->recordings[i], &next));
	return period;
}
