/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A folder of results. Each file is regular and appears whole or not at all.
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

/*
 * Writes @name, a path within the folder. False comes with a message, except that
 * once the disk is full or has failed, nothing more is tried or said.
 */
bool output_write(struct output *output, const char *name, const void *data, size_t size);

/*
 * The same, for contents that many files have: where the file system allows it,
 * those written under one @key are hard links to one file.
 */
bool output_share(struct output *output, const char *name, const char *key, const void *data,
		  size_t size);

/*
 * Removes the files of earlier runs that this one did not write again, unless the
 * disk cut this one short. Returns false if that, or any output_write(), failed.
 */
bool output_close(struct output *output);

#endif
