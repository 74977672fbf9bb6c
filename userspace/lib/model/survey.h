/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How much a selection holds. It points into the selection, which must outlive it.
 */
#ifndef PROFBUF_SURVEY_H
#define PROFBUF_SURVEY_H

#include "lib/model/objects.h"

/* What one build has, if it is chosen. */
struct totals {
	size_t objects, counters, hit, arcs;
	uint64_t calls, samples;
};

struct survey {
	const struct selection *selection;
	struct objects objects;
	size_t *hit; /* counters that are not zero, for each object */
	struct totals *totals; /* for each build */
	struct interval *intervals;
	size_t interval_count;
	uint32_t rate;
};

static inline struct totals *totals_of(const struct survey *survey, const struct build *build)
{
	return &survey->totals[build - survey->selection->builds];
}

void survey_init(struct survey *survey, const struct selection *selection,
		 struct findings *findings);
void survey_free(struct survey *survey);

#endif
