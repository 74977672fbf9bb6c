/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The lines that a unified diff adds, as git, diff -u and quilt write it.
 */
#ifndef PROFBUF_FORMAT_DIFF_H
#define PROFBUF_FORMAT_DIFF_H

#include "lib/base/files.h"

struct added_line {
	uint32_t number; /* in the new file */
	uint32_t checksum; /* by profbuf_text_checksum() */
};

struct diff_file {
	char *name; /* of the new file, with any prefix such as "b/" */
	ARRAY(struct added_line) lines;
};

NAMED_ARRAY(diff, struct diff_file);

/* Returns NULL, or what is wrong. The caller frees that, and @diff in either case. */
char *diff_parse(struct diff *diff, struct span text);
void diff_free(struct diff *diff);

#endif
