/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Paths that come from a capture. Nothing here touches the file system.
 */
#ifndef PROFBUF_PATHS_H
#define PROFBUF_PATHS_H

#include "lib/stream/cursor.h"

struct remap {
	const char *from, *to;
	bool used; /* it has fitted a path */
};

struct remaps {
	struct remap *list;
	size_t count;
};

/*
 * Gives an object's path its usual form, whatever Windows or -fprofile-dir made of it. Then
 * applies the first remap whose @from is a whole leading part. The caller frees the result.
 */
char *path_remap(struct span path, const struct remaps *remaps);

/*
 * Resolves "." and ".." as if @path began at a root that it cannot leave, and gives
 * a relative path, which the caller frees.
 */
char *path_confine(const char *path);

/* Resolves "." and ".." as far as the text allows. The caller frees the result. */
char *path_tidy(const char *path);

/* The tidy path of a source that a compiler in @folder called @name. The caller frees it. */
char *path_of_source(const char *folder, const char *name);

/* Undoes -fprofile-dir's spelling of a path as one file name. The caller frees the result. */
char *path_demangle(const char *file);

/* What follows the last slash. Only glibc has a basename() that leaves its argument alone. */
const char *path_base_name(const char *path);

/* The folders in a path that path_confine() gave. */
size_t path_depth(const char *name);

/* The .gcno that goes with a .gcda, which the caller frees. NULL if @path is no .gcda. */
char *path_to_gcno(const char *path);

#endif
