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

/* A folder that a build tree has moved to. */
struct build_dir {
	const char *path;
	bool searched;
	bool used; /* it held a file of the name that a search wanted */
};

struct build_dirs {
	struct build_dir *list;
	size_t count;
};

/* A .gcno somewhere under a build folder. */
struct listed_gcno {
	char *path;
	struct build_dir *dir;
};

/* Starts as all zeros but for @build_dirs, and serves any number of searches. */
struct gcno_finder {
	struct build_dirs build_dirs;
	unsigned int depth; /* leading parts that the last path lost under a build folder */
	bool listed; /* the build folders have been walked, for @list */
	struct listed_gcno *list; /* by file name */
	size_t count;

	size_t unmatched; /* searches by gcno_require() that failed */

	/* What the last search found */
	char *path;
	bool readable; /* if so and it is missing, the file is no .gcno */
	const char *problem; /* if it is missing */
	uint32_t stamp; /* if it is stale */
	struct buffer contents; /* if it is found */
};

/*
 * Looks for each ending of @path in each build folder, and then for its file name at any depth.
 * With no build folder, it looks at @path, and for its endings in the root and the current folder.
 */
enum gcno_status gcno_find(struct gcno_finder *finder, const char *path, uint32_t stamp);

/* The same, with a finding unless it is found. */
bool gcno_require(struct gcno_finder *finder, const char *path, uint32_t stamp,
		  struct findings *findings);

/* The finding for a search for @path that found no .gcno at all. */
void gcno_report_missing(const struct gcno_finder *finder, const char *path,
			 struct findings *findings);

void gcno_finder_free(struct gcno_finder *finder);

#endif
