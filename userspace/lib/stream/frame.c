// SPDX-License-Identifier: GPL-2.0
#include <zlib.h>

#include "lib/stream/frame.h"

#define CHECK_SIZE 4

static const char base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

enum frame_status frame_parse(struct span frame, struct record *record)
{
	size_t body_size =
		frame.size > PROFBUF_TRAILER_SIZE ? frame.size - PROFBUF_TRAILER_SIZE : 0;
	struct cursor body = { .at = frame.data, .left = body_size };
	struct cursor trailer = { .at = frame.data + body_size, .left = frame.size - body_size };
	struct cursor check;
	uint8_t head;

	if (frame.size <= CHECK_SIZE || frame.size > PROFBUF_MAX_FRAME)
		return FRAME_DAMAGED;
	/* The check goes on from the hash, so the body is read once. */
	record->hash = crc32(0, body.at, body.left);
	check = (struct cursor){ .at = frame.data + frame.size - CHECK_SIZE, .left = CHECK_SIZE };
	if (cursor_u32(&check) != crc32(record->hash, trailer.at, trailer.left - CHECK_SIZE))
		return FRAME_DAMAGED;
	if (frame.data[0] >> PROFBUF_HEAD_VERSION_SHIFT > PROFBUF_FORMAT_VERSION)
		return FRAME_LATER_VERSION;

	head = cursor_u8(&body);
	record->flags = head & ((1 << PROFBUF_HEAD_VERSION_SHIFT) - 1);
	record->saturated = false;
	record->key.type = cursor_u8(&body);
	record->key.image = cursor_uint32(&body);
	record->key.interval = cursor_uint32(&body);
	record->key.part = cursor_uint32(&body);
	record->payload = (struct span){ body.at, body.left };
	record->key.recording = cursor_u64(&trailer);
	record->snapshot = cursor_u32(&trailer);
	cursor_require(&body, head >> PROFBUF_HEAD_VERSION_SHIFT == PROFBUF_FORMAT_VERSION);
	return body.bad ? FRAME_DAMAGED : FRAME_GOOD;
}

static void put_byte(struct buffer *stream, uint8_t byte)
{
	*buffer_extend(stream, 1) = byte;
}

static void write_binary(struct buffer *stream, const struct buffer *frame)
{
	put_byte(stream, PROFBUF_BINARY_START);
	for (size_t i = 0; i < frame->size; i++) {
		uint8_t byte = frame->data[i];

		if (byte == '\n' || byte == '\r' || byte == PROFBUF_BINARY_START ||
		    byte == PROFBUF_BINARY_ESCAPE) {
			put_byte(stream, PROFBUF_BINARY_ESCAPE);
			byte ^= PROFBUF_BINARY_FLIP;
		}
		put_byte(stream, byte);
	}
	put_byte(stream, '\n');
}

static void write_base64(struct buffer *stream, const uint8_t *data, size_t size)
{
	unsigned int bits = 0, count = 0;

	for (size_t i = 0; i < size; i++) {
		bits = bits << 8 | data[i];
		for (count += 8; count >= 6; count -= 6)
			put_byte(stream, base64[bits >> (count - 6) & 63]);
	}
	if (count)
		put_byte(stream, base64[bits << (6 - count) & 63]);
}

static void write_text(struct buffer *stream, const struct buffer *frame)
{
	uint32_t check = 0;

	for (size_t at = 0; at < frame->size; at += PROFBUF_TEXT_PIECE) {
		bool last = frame->size - at <= PROFBUF_TEXT_PIECE;
		size_t size = last ? frame->size - at : PROFBUF_TEXT_PIECE;

		buffer_add(stream, PROFBUF_TEXT_MARKER, sizeof(PROFBUF_TEXT_MARKER) - 1);
		if (at)
			put_byte(stream, last ? PROFBUF_TEXT_LAST : PROFBUF_TEXT_MIDDLE);
		else
			put_byte(stream, last ? PROFBUF_TEXT_ONLY : PROFBUF_TEXT_FIRST);
		write_base64(stream, frame->data + at, size);
		check = crc32(check, frame->data + at, size);
		for (int digit = PROFBUF_TEXT_CHECK_DIGITS - 1; digit >= 0; digit--)
			put_byte(stream, base64[check >> 6 * digit & 63]);
		put_byte(stream, '\n');
	}
}

uint32_t frame_write(struct buffer *stream, const struct record *record, enum profbuf_form form)
{
	struct buffer frame = {};
	uint32_t hash;
	size_t body_size;

	put_byte(&frame, PROFBUF_FORMAT_VERSION << PROFBUF_HEAD_VERSION_SHIFT | record->flags);
	put_byte(&frame, record->key.type);
	buffer_uint(&frame, record->key.image);
	buffer_uint(&frame, record->key.interval);
	buffer_uint(&frame, record->key.part);
	buffer_add(&frame, record->payload.data, record->payload.size);
	body_size = frame.size;
	hash = crc32(0, frame.data, body_size);
	buffer_number(&frame, record->key.recording, 8);
	buffer_number(&frame, record->snapshot, 4);
	buffer_number(&frame, crc32(hash, frame.data + body_size, frame.size - body_size),
		      CHECK_SIZE);
	if (form == PROFBUF_TEXT)
		write_text(stream, &frame);
	else
		write_binary(stream, &frame);
	buffer_free(&frame);
	return hash;
}
