/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A folder of results. Its files are regular, and those of a run appear all or not at all.
 * Nothing is written outside the folder: ".." is refused and no symbolic link in
 * it is followed. A list kept in the folder tells a later run which files are
 * its own to remove.
 */
#ifndef PROFBUF_OUTPUT_H
#define PROFBUF_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

struct output;

/* Creates @folder if need be, and waits for other writers. NULL comes with a message. */
struct output *output_open(const char *folder);

/* Adds @name, a path within the folder. The first false has a message, and ends the run. */
bool output_write(struct output *output, const char *name, const void *data, size_t size);

/*
 * The same, for contents that many files have: where the file system allows it,
 * those written under one @key are hard links to one file.
 */
bool output_share(struct output *output, const char *name, const char *key, const void *data,
		  size_t size);

/*
 * Puts this run's files in the place of the earlier run's, and frees @output. False comes with
 * a message, and the folder is then as it was.
 */
bool output_commit(struct output *output);

/* Frees @output, and leaves the folder as it was. */
void output_discard(struct output *output);

#endif
