/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds frames in a stream of either form, or in a console log. Feed it bytes in
 * pieces of any size. Its time is linear, and it holds at most one frame's
 * worth of each form.
 */
#ifndef PROFBUF_DECODER_H
#define PROFBUF_DECODER_H

#include "lib/stream/frame.h"
#include "lib/stream/pieces.h"

enum escape_state {
	ESCAPE_NONE,
	ESCAPE_START,
	ESCAPE_CONTROL, /* ESC [ */
	ESCAPE_STRING, /* ESC ] */
};

/* Starts as all zeros but for @deliver and @context. */
struct decoder {
	/* The record and its payload last until this returns. */
	void (*deliver)(void *context, const struct record *record);
	void *context;

	uint64_t bytes; /* fed so far */
	uint64_t frames; /* delivered */
	uint64_t damaged; /* things that began as a frame, or a piece of one, and were not */
	uint64_t later; /* intact frames of a later format version */
	struct pieces pieces; /* of text frames */
	uint64_t began; /* during a delivery: the value of @pieces.taken when that frame began */

	/* private: */
	struct buffer line; /* from the line's last start byte on; empty if it has none */
	struct buffer unescaped;
	enum escape_state escape;
	unsigned int matched; /* characters of the marker */
	char kind; /* of the piece being read, or 0 */
	uint8_t digits[PROFBUF_TEXT_LINE];
	size_t digit_count;
	unsigned int wraps; /* line ends within that piece so far */
	size_t wrapped_digits; /* those before the last of them */
};

void decoder_feed(struct decoder *decoder, const void *data, size_t size);

/* Bytes of the frames that have begun and not ended. */
size_t decoder_held(const struct decoder *decoder);

/* Whether the bytes so far end outside any frame. */
bool decoder_between_frames(const struct decoder *decoder);

/* Ends a file whose last line may have no newline, or may go on in the next file. */
void decoder_pause(struct decoder *decoder);

/* Frees what finished frames needed, for a decoder that lives long. */
void decoder_shrink(struct decoder *decoder);

/* Ends the input, which can deliver one more record, and frees the decoder's memory. */
void decoder_finish(struct decoder *decoder);

#endif
