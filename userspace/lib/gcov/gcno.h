/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the .gcno that gives an object's counters their meaning.
 */
#ifndef PROFBUF_GCNO_H
#define PROFBUF_GCNO_H

#include "lib/base/buffer.h"
#include "lib/base/findings.h"

/* From worst to best. */
enum gcno_status {
	GCNO_MISSING,
	GCNO_STALE,
	GCNO_FOUND,
};

/* Starts as all zeros but for @build_dir, and serves any number of searches. */
struct gcno_finder {
	const char *build_dir; /* where the tree has moved to, or NULL */
	unsigned int depth; /* leading parts that the last path lost under @build_dir */

	size_t unmatched; /* searches by gcno_require() that failed */

	/* What the last search found */
	char *path;
	bool readable; /* if so and it is missing, the file is no .gcno */
	const char *problem; /* if it is missing */
	uint32_t stamp; /* if it is stale */
	struct buffer contents; /* if it is found */
};

/* Looks at @path or, with a build folder, at each ending of @path within that. */
enum gcno_status gcno_find(struct gcno_finder *finder, const char *path, uint32_t stamp);

/* The same, with a finding unless it is found. */
bool gcno_require(struct gcno_finder *finder, const char *path, uint32_t stamp,
		  struct findings *findings);

void gcno_finder_free(struct gcno_finder *finder);

#endif
