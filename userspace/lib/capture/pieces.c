// SPDX-License-Identifier: GPL-2.0
/*
 * Joins the pieces of text frames. Several targets can share a log, so several frames can
 * be in progress, and a piece goes to the one whose check it continues.
 */
#include <zlib.h>

#include "lib/capture/record.h"

#define CHECK_MASK ((1U << 6 * PROFBUF_TEXT_CHECK_DIGITS) - 1)

/* A frame that damage has cut stays open until one of these pushes it out. */
#define MAX_OPEN_FRAMES 64
#define MAX_IDLE_PIECES (1 << 16)

/*
 * A line's check is short, so now and then a piece fits another target's frame too. Both then
 * take it. The frame that it was not meant for gives it back when its own next piece comes.
 */
struct open_frame {
	struct buffer bytes;
	uint32_t check; /* of @bytes */
	uint32_t check_before; /* of all but their last piece */
	bool doubtful; /* that piece fitted another frame too */
	unsigned int refused; /* last pieces that fitted, and did not make it intact */
	uint64_t began, grew; /* values of @taken */
};

static bool continues(uint32_t check, const struct piece *piece)
{
	return (crc32(check, piece->data, piece->size) & CHECK_MASK) == piece->check;
}

static struct open_frame take_out(struct pieces *pieces, size_t index)
{
	struct open_frame frame = pieces->frames.items[index];

	memmove(pieces->frames.items + index, pieces->frames.items + index + 1,
		(--pieces->frames.count - index) * sizeof(frame));
	pieces->held -= frame.bytes.size;
	return frame;
}

static void close_frame(struct pieces *pieces, size_t index)
{
	free(take_out(pieces, index).bytes.data);
}

static void extend(struct pieces *pieces, struct open_frame frame, const struct piece *piece)
{
	buffer_add(&frame.bytes, piece->data, piece->size);
	frame.check_before = frame.check;
	frame.check = crc32(frame.check, piece->data, piece->size);
	frame.grew = pieces->taken;
	*append(pieces->frames) = frame;
	pieces->held += frame.bytes.size;
}

/* Whether @piece continues @frame, which may have to give its last piece back for that. */
static bool fits(struct pieces *pieces, struct open_frame *frame, const struct piece *piece)
{
	if (continues(frame->check, piece))
		return true;
	if (!frame->doubtful || !continues(frame->check_before, piece))
		return false;
	frame->bytes.size -= PROFBUF_TEXT_PIECE;
	pieces->held -= PROFBUF_TEXT_PIECE;
	frame->check = frame->check_before;
	frame->doubtful = false;
	return true;
}

/* Targets with one firmware send equal lines, and each line is for one of their frames. */
static bool add_middle(struct pieces *pieces, const struct piece *piece)
{
	struct open_frame *frames = pieces->frames.items;
	size_t found[MAX_OPEN_FRAMES], count = 0;

	for (size_t i = pieces->frames.count; i--;) {
		bool wanted = fits(pieces, &frames[i], piece);

		for (size_t k = 0; k < count; k++)
			wanted &= frames[found[k]].check != frames[i].check;
		if (wanted)
			found[count++] = i;
	}
	for (size_t k = 0; k < count; k++) {
		pieces->frames.items[found[k]].doubtful = count > 1;
		extend(pieces, take_out(pieces, found[k]), piece);
	}
	return count;
}

/* Here the frame's own check settles any doubt. */
static bool add_last(struct pieces *pieces, const struct piece *piece, frame_taker *take,
		     void *context)
{
	for (size_t i = pieces->frames.count; i--;) {
		struct open_frame *frame = &pieces->frames.items[i];
		struct buffer *bytes = &frame->bytes;
		bool intact;

		if (!fits(pieces, frame, piece))
			continue;
		buffer_add(bytes, piece->data, piece->size);
		intact = take(context, buffer_span(bytes), frame->began);
		bytes->size -= piece->size;
		/* Checking a frame takes time, so it gets only one more chance. */
		if (intact || frame->refused++)
			close_frame(pieces, i);
		if (intact)
			return true;
	}
	return false;
}

static bool add_piece(struct pieces *pieces, const struct piece *piece, frame_taker *take,
		      void *context)
{
	if (piece->kind == PROFBUF_TEXT_LAST)
		return add_last(pieces, piece, take, context);
	if (piece->kind == PROFBUF_TEXT_ONLY)
		return continues(0, piece) &&
		       take(context, (struct span){ piece->data, piece->size }, pieces->taken);
	if (piece->size != PROFBUF_TEXT_PIECE)
		return false;
	if (piece->kind == PROFBUF_TEXT_MIDDLE)
		return add_middle(pieces, piece);
	if (!continues(0, piece))
		return false;
	extend(pieces, (struct open_frame){ .began = pieces->taken }, piece);
	return true;
}

bool pieces_add(struct pieces *pieces, const struct piece *piece, frame_taker *take, void *context)
{
	if (!add_piece(pieces, piece, take, context))
		return false;
	pieces->taken++;
	while (pieces->frames.count &&
	       (pieces->frames.count > MAX_OPEN_FRAMES || pieces->held > PROFBUF_MAX_FRAME ||
		pieces->taken - pieces->frames.items->grew > MAX_IDLE_PIECES))
		close_frame(pieces, 0);
	return true;
}

bool pieces_in_frame(const struct pieces *pieces)
{
	return pieces->frames.count && array_last(pieces->frames)->grew + 1 == pieces->taken;
}

void pieces_free(struct pieces *pieces)
{
	while (pieces->frames.count)
		close_frame(pieces, pieces->frames.count - 1);
	free(pieces->frames.items);
	pieces->frames.items = NULL;
}
