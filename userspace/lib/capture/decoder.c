// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the frames in a stream of either form, or in a console log that a terminal has wrapped
 * or coloured. Its time is linear, and it holds at most one frame's worth of each form.
 */
#include "lib/capture/record.h"

#define ESC 0x1b
#define MARKER_SIZE (sizeof(PROFBUF_TEXT_MARKER) - 1)

/* A terminal of 20 columns breaks a piece this often. */
#define MAX_WRAPS 4

/* Every byte of the largest frame escaped, and room for a terminal's additions. */
#define MAX_LINE (2 * PROFBUF_MAX_FRAME + 64)

static bool take_frame(void *context, struct span frame, uint64_t began)
{
	struct decoder *decoder = context;
	struct record record;

	switch (frame_parse(frame, &record)) {
	case FRAME_GOOD:
		decoder->began = began;
		decoder->frames++;
		decoder->deliver(decoder->context, &record);
		return true;
	case FRAME_LATER_VERSION:
		decoder->later++;
		return true;
	default:
		return false;
	}
}

static int base64_value(uint8_t c)
{
	if (c >= 'A' && c <= 'Z')
		return c - 'A';
	if (c >= 'a' && c <= 'z')
		return c - 'a' + 26;
	if (c >= '0' && c <= '9')
		return c - '0' + 52;
	if (c == '+')
		return 62;
	return c == '/' ? 63 : -1;
}

/* Returns false if the digits read are no piece, or none that fits a frame. */
static bool take_piece(struct decoder *decoder)
{
	struct piece piece = { .kind = decoder->kind };
	unsigned int bits = 0, count = 0;
	size_t i;

	for (i = 0; i + PROFBUF_TEXT_CHECK_DIGITS < decoder->digit_count; i++) {
		bits = bits << 6 | decoder->digits[i];
		count += 6;
		if (count >= 8) {
			count -= 8;
			piece.data[piece.size++] = bits >> count;
			bits &= (1U << count) - 1;
		}
	}
	for (; i < decoder->digit_count; i++)
		piece.check = piece.check << 6 | decoder->digits[i];
	return !bits && count != 6 && piece.size && piece.size <= PROFBUF_TEXT_PIECE &&
	       pieces_add(&decoder->pieces, &piece, take_frame, decoder);
}

/* Whether @c is a terminal's own: padding, or part of an escape sequence. */
static bool is_noise(struct decoder *decoder, uint8_t c)
{
	if (!c || c == '\r')
		return true;
	if (c == ESC) {
		decoder->escape = ESCAPE_START;
		return true;
	}
	if (c == '\n')
		decoder->escape = ESCAPE_NONE;

	switch (decoder->escape) {
	case ESCAPE_NONE:
		return false;
	case ESCAPE_START:
		if (c == '[')
			decoder->escape = ESCAPE_CONTROL;
		else if (c == ']')
			decoder->escape = ESCAPE_STRING;
		else if (c >= '0')
			decoder->escape = ESCAPE_NONE;
		break;
	case ESCAPE_CONTROL:
		if (c >= '@')
			decoder->escape = ESCAPE_NONE;
		break;
	case ESCAPE_STRING:
		if (c == '\a')
			decoder->escape = ESCAPE_NONE;
		break;
	}
	return true;
}

static void end_piece(struct decoder *decoder)
{
	decoder->kind = 0;
	decoder->digit_count = 0;
	decoder->wraps = 0;
	decoder->wrapped_digits = 0;
}

/*
 * A terminal may have wrapped the piece, so one that is not whole at the end of its line goes
 * on in the next. There, digits that turn out to be a logger's prefix are dropped again.
 */
static void end_digits(struct decoder *decoder, uint8_t c)
{
	if (decoder->digit_count > decoder->wrapped_digits && take_piece(decoder)) {
		end_piece(decoder);
	} else if (c == '\n' && decoder->wraps < MAX_WRAPS) {
		decoder->wraps++;
		decoder->wrapped_digits = decoder->digit_count;
	} else if (decoder->wraps && c != '\n' && c != (uint8_t)PROFBUF_TEXT_MARKER[0]) {
		decoder->digit_count = decoder->wrapped_digits;
	} else {
		decoder->damaged++;
		end_piece(decoder);
	}
}

static void scan_text(struct decoder *decoder, uint8_t c)
{
	/* Some logs end their lines with this alone. */
	if (c == '\r' && decoder->kind && take_piece(decoder))
		end_piece(decoder);
	if (is_noise(decoder, c))
		return;
	if (decoder->kind) {
		int digit = base64_value(c);

		if (digit >= 0 && decoder->digit_count < sizeof(decoder->digits)) {
			decoder->digits[decoder->digit_count++] = digit;
			return;
		}
		end_digits(decoder, c);
	}
	if (c == '\n') /* it may have wrapped the marker too */
		return;

	if (decoder->matched == MARKER_SIZE) {
		if (c == PROFBUF_TEXT_FIRST || c == PROFBUF_TEXT_MIDDLE || c == PROFBUF_TEXT_LAST ||
		    c == PROFBUF_TEXT_ONLY)
			decoder->kind = (char)c;
		decoder->matched = 0;
	}
	if (c == (uint8_t)PROFBUF_TEXT_MARKER[decoder->matched])
		decoder->matched++;
	else
		decoder->matched = c == (uint8_t)PROFBUF_TEXT_MARKER[0];
}

/* How many bytes at the start of @data are not @byte. */
static size_t run_before(const uint8_t *data, size_t size, uint8_t byte)
{
	const uint8_t *found = memchr(data, byte, size);

	return found ? (size_t)(found - data) : size;
}

/*
 * How many bytes at the start of @text would leave scan_text() as it is. A short look ahead
 * keeps the time linear where only one of the three bytes is frequent.
 */
static size_t idle_run(const struct decoder *decoder, const uint8_t *text, size_t size)
{
	if (decoder->kind || decoder->matched || decoder->escape != ESCAPE_NONE)
		return 0;
	size = run_before(text, MIN(size, 1024), PROFBUF_BINARY_START);
	return run_before(text, run_before(text, size, PROFBUF_TEXT_MARKER[0]), ESC);
}

/* What followed a start byte is no binary frame, but may be text after line noise. */
static void give_up_binary(struct decoder *decoder)
{
	struct buffer *line = &decoder->line;

	decoder->damaged += line->size > 0;
	for (size_t i = 0; i < line->size; i++) {
		i += idle_run(decoder, line->data + i, line->size - i - 1);
		scan_text(decoder, line->data[i]);
	}
	line->size = 0;
}

static bool take_binary(struct decoder *decoder)
{
	const uint8_t *line = decoder->line.data;
	size_t end = decoder->line.size, size = 0;
	uint8_t *frame;

	while (line[end - 1] == '\r')
		end--;
	decoder->unescaped.size = 0;
	frame = buffer_extend(&decoder->unescaped, end);
	for (size_t at = 1; at < end; at += 2) {
		size_t run = run_before(line + at, end - at, PROFBUF_BINARY_ESCAPE);

		memcpy(frame + size, line + at, run);
		size += run;
		at += run;
		if (at + 1 == end)
			return false;
		if (at < end)
			frame[size++] = line[at + 1] ^ PROFBUF_BINARY_FLIP;
	}
	return take_frame(decoder, (struct span){ frame, size }, decoder->pieces.taken);
}

static void end_line(struct decoder *decoder)
{
	if (decoder->line.size && take_binary(decoder))
		decoder->line.size = 0;
	give_up_binary(decoder);
	scan_text(decoder, '\n');
}

/* A short look ahead keeps the time linear where only one of the two bytes is frequent. */
static size_t binary_run(const uint8_t *data, size_t size, size_t room)
{
	size = MIN(MIN(size, room), 256);
	return run_before(data, run_before(data, size, '\n'), PROFBUF_BINARY_START);
}

void decoder_feed(struct decoder *decoder, const void *data, size_t size)
{
	const uint8_t *at = data;

	decoder->bytes += size;
	while (size) {
		size_t run = 0;

		if (*at == '\n') {
			end_line(decoder);
		} else if (*at == PROFBUF_BINARY_START) {
			give_up_binary(decoder);
			scan_text(decoder, *at);
			buffer_add(&decoder->line, at, 1);
		} else if (decoder->line.size && decoder->line.size < MAX_LINE) {
			run = binary_run(at, size, MAX_LINE - decoder->line.size);
			buffer_add(&decoder->line, at, run);
		} else {
			give_up_binary(decoder);
			run = idle_run(decoder, at, size);
			if (!run)
				scan_text(decoder, *at);
		}
		run = run ?: 1;
		at += run;
		size -= run;
	}
}

size_t decoder_held(const struct decoder *decoder)
{
	return decoder->line.size + decoder->pieces.held;
}

bool decoder_between_frames(const struct decoder *decoder)
{
	return !decoder->line.size && !decoder->kind && !pieces_in_frame(&decoder->pieces);
}

void decoder_pause(struct decoder *decoder)
{
	if (!decoder->line.size)
		scan_text(decoder, '\r');
}

static void shrink(struct buffer *buffer)
{
	struct buffer copy = {};

	/* Growth alone never leaves this much unused, so the time stays linear. */
	if (buffer->capacity <= 4 * buffer->size + 4096)
		return;
	buffer_add(&copy, buffer->data, buffer->size);
	buffer_free(buffer);
	*buffer = copy;
}

void decoder_shrink(struct decoder *decoder)
{
	decoder->unescaped.size = 0;
	shrink(&decoder->unescaped);
	shrink(&decoder->line);
	if (!decoder->pieces.held)
		pieces_free(&decoder->pieces);
}

void decoder_finish(struct decoder *decoder)
{
	give_up_binary(decoder);
	scan_text(decoder, '\n');
	decoder->damaged += !!decoder->kind;
	end_piece(decoder);
	buffer_free(&decoder->line);
	buffer_free(&decoder->unescaped);
	pieces_free(&decoder->pieces);
}
