/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A capture file that grows by whole binary frames, and that others may read at
 * any time. These functions wait for the disk. They return NULL, or why they failed.
 */
#ifndef PROFBUF_JOURNAL_H
#define PROFBUF_JOURNAL_H

#include <sys/types.h>

#include "lib/base/buffer.h"

/* The new file during a compaction. A folder has room for one at a time. */
#define JOURNAL_DRAFT ".compacting"

struct journal {
	int folder;
	char *name;
	uint64_t size;
	ino_t inode; /* 0 until the first append; then any other file is someone's doing */
};

/*
 * Returns when @frames are on disk, and leaves none of them if it fails. The first
 * append makes the file, or removes the cut frame that a crash left at its end.
 */
const char *journal_append(struct journal *journal, const struct buffer *frames);

/* Replaces the file, whole or not at all, by one that has no superseded record. */
const char *journal_compact(struct journal *journal);

#endif
