/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The coverage of a selection, by image and source file, counted as lcov counts it.
 * It points into the selection, which must outlive it.
 */
#ifndef PROFBUF_SOURCES_H
#define PROFBUF_SOURCES_H

#include "lib/base/paths.h"
#include "lib/gcov/gcno.h"
#include "lib/model/selection.h"

enum point_kind {
	POINT_LINE,
	POINT_FUNCTION,
	POINT_BRANCH,
	POINT_COUNTER, /* all that is known of an object with no .gcno */
	POINT_KINDS
};

/* Such as "lines". */
extern const char *const point_plurals[POINT_KINDS];

/* A byte of a capture can stand for 32 counters, so neighbours share a point. */
#define COUNTERS_PER_POINT 32

/* Something that either ran or did not. */
struct point {
	char *name; /* of a function */
	uint32_t line; /* of a line or a branch */
	uint32_t index; /* of a branch in its line, or the first counter in its object */
	uint32_t hit; /* 1, or a bit for each counter */
	uint8_t kind;
	uint8_t more; /* counters after the first */
};

struct tally {
	uint64_t hit, total;
};

/* A source file, or an object with no .gcno. */
struct source {
	const char *image;
	char *path;
	bool bare; /* it is such an object */
	uint32_t stamp; /* if so */
	struct point *points; /* in the order of point_compare() */
	size_t point_count;
	size_t settled; /* the count when repeats were last dropped */
	struct tally tallies[POINT_KINDS];
};

struct covered_image {
	const char *name;
	struct source *sources;
	size_t count;
	struct tally tallies[POINT_KINDS];
};

struct sources {
	struct source *list; /* by image, then path */
	size_t count;
	struct covered_image *images; /* by name */
	size_t image_count;
	struct tally tallies[POINT_KINDS]; /* a header that two images share counts once */
};

/* Where the .gcno files are, and which sources count. */
struct source_options {
	struct remaps remaps;
	struct build_dirs build_dirs;
	struct words patterns; /* for means_file() */
};

void sources_init(struct sources *sources, const struct selection *selection,
		  const struct source_options *options, struct findings *findings);
void sources_free(struct sources *sources);

int point_compare(const struct point *a, const struct point *b);
int source_compare(const struct source *a, const struct source *b);

#endif
