/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What changed from one summary to another. It points into both, which must outlive it.
 */
#ifndef PROFBUF_COMPARISON_H
#define PROFBUF_COMPARISON_H

#include "lib/report/summary.h"

enum side {
	BEFORE,
	AFTER,
	SIDES
};

/* The points that ran on one side only. */
struct difference_set {
	struct point *points; /* in their source's order, and with its names */
	size_t *places; /* the index of each among all points of its source */
	size_t count;
	uint64_t counts[POINT_KINDS];
};

struct file_change {
	const struct source *source;
	struct difference_set gained, lost;
};

/* A function, or the timers of one name. A side that lacks it has all zeros. */
struct change {
	char *name;
	const char *image;
	struct figures figures[SIDES];
};

struct changes {
	struct change *list; /* by image, then name */
	size_t count;
};

struct comparison {
	const struct summary *sides[SIDES];
	struct file_change *files; /* those that changed, by image and path */
	size_t file_count;
	uint64_t gained[POINT_KINDS], lost[POINT_KINDS]; /* the sums of theirs */
	struct changes functions, timers;
};

/* Files that cannot be compared are left out, with a finding. */
void comparison_init(struct comparison *comparison, const struct summary *before,
		     const struct summary *after, struct findings *findings);
void comparison_free(struct comparison *comparison);

#endif
