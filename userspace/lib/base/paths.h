/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Paths that come from a capture. Nothing here touches the file system.
 */
#ifndef PROFBUF_PATHS_H
#define PROFBUF_PATHS_H

#include "lib/stream/cursor.h"

struct remap {
	const char *from, *to;
};

struct remaps {
	struct remap *list;
	size_t count;
};

/* Applies the first remap whose @from is a whole leading part. The caller frees the result. */
char *path_remap(struct span path, const struct remaps *remaps);

/*
 * Resolves "." and ".." as if @path began at a root that it cannot leave, and gives
 * a relative path, which the caller frees.
 */
char *path_confine(const char *path);

/* Resolves "." and ".." as far as the text allows. The caller frees the result. */
char *path_tidy(const char *path);

/* What follows the last slash. Only glibc has a basename() that leaves its argument alone. */
const char *path_base_name(const char *path);

/* The folders in a path that path_confine() gave. */
size_t path_depth(const char *name);

/* The .gcno that goes with a .gcda, which the caller frees. NULL if @path is no .gcda. */
char *path_to_gcno(const char *path);

#endif
