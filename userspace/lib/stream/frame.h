/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Records to frames and back. decoder.h finds the frames in a stream.
 */
#ifndef PROFBUF_FRAME_H
#define PROFBUF_FRAME_H

#include <profbuf/profbuf.h>

#include "lib/base/buffer.h"
#include "lib/stream/record.h"

enum frame_status {
	FRAME_GOOD,
	FRAME_DAMAGED,
	FRAME_LATER_VERSION,
};

/* @frame is without framing. The record's payload points into it. */
enum frame_status frame_parse(struct span frame, struct record *record);

/* Appends @record to a stream. Returns its hash, and does not use the one it has. */
uint32_t frame_write(struct buffer *stream, const struct record *record, enum profbuf_form form);

#endif
