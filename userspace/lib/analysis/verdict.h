/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a team asks of coverage before it merges: how well a patch is tested, whether the figures
 * reach their thresholds, and which tests are needed.
 */
#ifndef PROFBUF_ANALYSIS_VERDICT_H
#define PROFBUF_ANALYSIS_VERDICT_H

#include "lib/format/diff.h"
#include "lib/profile/profile.h"

NAMED_ARRAY(point_list, const struct point *);

/* patch.c */

struct patched_file {
	const struct source *source; /* in the list @merged */
	struct point_list lines; /* the added ones that hold code, in their order */
	uint64_t hit;
};

struct patch {
	ARRAY(struct patched_file) files; /* those with such lines, by name */
	uint64_t hit, total;
};

/* A file whose counts are not of the text in @diff is left out, with an error. */
void patch_init(struct patch *patch, const struct sources *sources, const struct diff *diff);
void patch_free(struct patch *patch);

/* The working tree's diff from where it branched off @revision. Returns NULL, or why it failed. */
const char *patch_from_git(const char *root, const char *revision, struct buffer *diff);

/* thresholds.c */

#define MEASURE_PATCH POINT_COUNTER /* the others are the kinds of point before it */
#define MEASURES (MEASURE_PATCH + 1)

struct threshold {
	const char *measure; /* such as "lines" or "changed lines" */
	double percent;
	uint64_t hit, total;
	bool met;
};

NAMED_ARRAY(thresholds, struct threshold);

/* Judges each measure whose percent is not negative. @patch may be NULL if it has none. */
struct thresholds thresholds_judge(const double percents[MEASURES], const struct profile *profile,
				   const struct patch *patch);

/* test_choice.c */

struct test_figures {
	uint64_t lines; /* that it reaches, of those that were asked about */
	uint64_t only; /* those of them that no other test reaches */
	bool needed; /* it is in a small set of tests that reaches as much as all of them */
};

struct test_choice {
	struct test_figures *tests; /* one for each of the sources' */
	size_t needed;
	bool smallest; /* no smaller set exists */
};

/* Asks about the lines of @patch, or for NULL about all lines, branches and conditions. */
struct test_choice test_choice(const struct sources *sources, const struct patch *patch);

/* A line or a function that the user has named. */
struct named_point {
	const struct source *source;
	const struct point *point;
};

NAMED_ARRAY(named_points, struct named_point);

/* Adds what FILE:LINE or FUNCTION means. Returns false, with a diagnostic, if that is nothing. */
bool points_find(struct named_points *found, const struct sources *sources, const char *word);

/* All of the above that the user has asked for. What was not is all zeros. */
struct verdict_report {
	const struct patch *patch;
	struct thresholds thresholds;
	struct test_choice tests;
	struct named_points reaching;
};

/* line_map.c: for each line of @after, from a line 0 on, its number in @before or 0. */
uint32_t *line_map(const struct source *before, const struct source *after);

#endif
