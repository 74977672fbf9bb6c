/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a series of files, or a connection, into a capture. A file may go on where the one
 * before it ended, even within a frame.
 */
#ifndef PROFBUF_READER_H
#define PROFBUF_READER_H

#include "lib/base/findings.h"
#include "lib/stream/decoder.h"
#include "lib/stream/recordings.h"

#define READER_BATCH 16

/* Where a file's frames begin and end in their recordings. Ids are as the target gave them. */
struct file_ends {
	uint64_t first_id, last_id;
	uint32_t first_snapshot, last_snapshot; /* 0 if it has no frame */
	bool starts_recording;
	bool cut; /* it ends within a frame */
};

struct reader {
	struct decoder decoder;
	struct capture *capture;
	struct recording_namer namer;

	/* private: */
	struct file_ends ends, ends_before; /* of this file, and of the last that had frames */
	struct decoder_totals {
		uint64_t bytes, frames, damaged, later;
	} start; /* of this file */
	uint64_t last_frame; /* the bytes that had been fed when the last one ended */
	bool anonymous; /* this file has frames with no recording id */
	uint64_t anonymous_piece; /* the number of the piece that ended the last such frame */
	uint32_t anonymous_hash;
	bool mixed; /* two of them were in progress at once */

	/* Small records wait here, so that their misses of the cache overlap. */
	size_t waiting;
	struct record batch[READER_BATCH];
	uint8_t payloads[READER_BATCH][64];
};

void reader_init(struct reader *reader, struct capture *capture);
void reader_feed(struct reader *reader, const void *data, size_t size);

/* NULL, or why the input cannot be used and the way out. Ask after each block. */
const char *reader_refusal(const struct reader *reader);

/* The bytes of this file since its last frame. */
uint64_t reader_idle_bytes(const struct reader *reader);

/* Takes a last line that has no newline. */
void reader_pause(struct reader *reader);

/* Reports what the seals cannot show under the file's @name. Another file may follow. */
struct file_ends reader_end_file(struct reader *reader, const char *name,
				 struct findings *findings);

/* Whether one file loses or doubles counts unless it is read right after another. */
bool file_needs(const struct file_ends *after, const struct file_ends *before);

/* Ends the input, and frees the reader's memory. */
void reader_end(struct reader *reader);

#endif
