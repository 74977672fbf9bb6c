// SPDX-License-Identifier: GPL-2.0
/*
 * Compares coverage with the percentages that the user demands. A figure that could not be
 * measured never passes.
 */
#include "lib/analysis/verdict.h"

/* Far below one point in a million lines, and above the error of a percentage such as 66.7. */
#define TOLERANCE 1e-9

/* Code can lack branches, and a patch can lack code. The rest are missing only by mistake. */
static bool may_be_absent(int measure, const struct hits *hits)
{
	return hits->total[POINT_LINE] && (measure == POINT_BRANCH || measure == MEASURE_PATCH);
}

/* In a module that has no counters, a function has run if it was called. */
static void add_called(struct threshold *functions, const struct call_coverage *coverage)
{
	functions->hit += coverage->hit;
	functions->total += coverage->total;
	for_each_value(name, coverage->unknown)
		diag_error(
			"the verdict leaves out the functions of %s: calls were lost or not counted, or the chosen intervals have none; --image chooses other modules",
			name);
}

struct thresholds thresholds_judge(const double percents[MEASURES], const struct profile *profile,
				   const struct patch *patch)
{
	const struct hits *hits = &profile->sources.hits;
	struct thresholds thresholds = {};

	for (int measure = 0; measure < MEASURES; measure++) {
		struct threshold one = { point_plurals[measure], percents[measure],
					 hits->hit[measure], hits->total[measure] };

		if (one.percent < 0)
			continue;
		if (measure == POINT_FUNCTION)
			add_called(&one, &profile->call_coverage);
		if (measure == MEASURE_PATCH)
			one = (struct threshold){ "changed lines", one.percent, patch->hit,
						  patch->total };
		one.met = one.total ? 100.0 * (double)one.hit / (double)one.total + TOLERANCE >=
					      one.percent :
				      may_be_absent(measure, hits);
		*append(thresholds) = one;
	}
	if ((thresholds.count || patch) && hits->total[POINT_COUNTER])
		diag_error("the verdict leaves out the objects whose .gcno is missing or stale");
	return thresholds;
}
