/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Joins the pieces of text frames. Several targets can share a log, so several frames can
 * be in progress, and a piece goes to the one whose check it continues.
 */
#ifndef PROFBUF_PIECES_H
#define PROFBUF_PIECES_H

#include <profbuf/format.h>

#include "lib/base/buffer.h"
#include "lib/stream/cursor.h"

struct piece {
	char kind;
	uint8_t data[PROFBUF_TEXT_LINE];
	size_t size;
	uint32_t check; /* as its line gives it */
};

/* Starts as all zeros. */
struct pieces {
	size_t held; /* bytes in all open frames */
	uint64_t taken; /* pieces so far */

	/* private: */
	struct open_frame *frames; /* the one that grew last is at the end */
	size_t count;
};

/*
 * Gets a frame that may be whole, and the value of @taken at its first piece.
 * Returns whether it is intact.
 */
typedef bool frame_taker(void *context, struct span frame, uint64_t began);

/* Returns false if @piece neither starts nor continues a frame. */
bool pieces_add(struct pieces *pieces, const struct piece *piece, frame_taker *take, void *context);

/* Whether the last piece left its frame open. */
bool pieces_in_frame(const struct pieces *pieces);

void pieces_free(struct pieces *pieces);

#endif
