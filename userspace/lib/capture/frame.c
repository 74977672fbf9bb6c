// SPDX-License-Identifier: GPL-2.0
/*
 * Checks a frame and turns it into a record. The other way, it hands a record to the
 * same encoder that targets use.
 */
#include <zlib.h>

#include "lib/capture/record.h"

#define CHECK_SIZE 4

enum frame_status frame_parse(struct span frame, struct record *record)
{
	size_t body_size = sub_saturating(frame.size, PROFBUF_TRAILER_SIZE);
	struct cursor body = { .at = frame.data, .left = body_size };
	struct cursor trailer = { .at = frame.data + body_size, .left = frame.size - body_size };
	struct cursor check;
	uint8_t head;

	if (frame.size <= CHECK_SIZE || frame.size > PROFBUF_MAX_FRAME)
		return FRAME_DAMAGED;
	/* The check goes on from the hash, so the body is read once. */
	*record = (struct record){ .hash = crc32(0, body.at, body.left) };
	check = (struct cursor){ .at = frame.data + frame.size - CHECK_SIZE, .left = CHECK_SIZE };
	if (cursor_u32(&check) != crc32(record->hash, trailer.at, trailer.left - CHECK_SIZE))
		return FRAME_DAMAGED;
	if (frame.data[0] >> PROFBUF_HEAD_VERSION_SHIFT > PROFBUF_FORMAT_VERSION)
		return FRAME_LATER_VERSION;

	head = cursor_u8(&body);
	record->flags = head & ((1 << PROFBUF_HEAD_VERSION_SHIFT) - 1);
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

static long write_to_buffer(void *stream, const void *data, size_t size)
{
	buffer_add(stream, data, size);
	return (long)size;
}

struct profbuf_encoder *frame_writer_init(struct frame_writer *writer, struct buffer *stream,
					  enum profbuf_form form)
{
	writer->sink = (struct profbuf_sink){ write_to_buffer, stream, form };
	writer->encoder = (struct profbuf_encoder){
		.sink = &writer->sink,
		.buffer = writer->pending,
		.size = sizeof(writer->pending),
	};
	return &writer->encoder;
}

uint32_t frame_write(struct buffer *stream, const struct record *record, enum profbuf_form form)
{
	struct frame_writer writer;
	struct profbuf_encoder *encoder = frame_writer_init(&writer, stream, form);
	const struct key *key = &record->key;

	encoder->recording = key->recording;
	encoder->snapshot = record->snapshot;
	profbuf_record_begin(encoder, record->flags << 8 | key->type, key->image, key->interval,
			     key->part);
	profbuf_put_raw(encoder, record->payload.data, record->payload.size);
	profbuf_record_end(encoder);
	profbuf_flush(encoder);
	return encoder->digest;
}
