// SPDX-License-Identifier: GPL-2.0
/*
 * Coverage records in the binary form, straight into a buffer. The core's encoder
 * is made to be small, and spends tens of instructions on each byte. This writes
 * the same bytes in a few tight passes.
 */
#include <linux/crc32.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "bulk.h"

#define MAX_TOKEN 10 /* 64 bits, 7 to a byte */

struct trailer {
	__le64 recording;
	__le32 snapshot;
	__le32 crc;
} __packed;

static u8 *put_escaped(u8 *out, const u8 *data, const u8 *end)
{
	static const bool escaped[256] = {
		['\n'] = true,
		['\r'] = true,
		[PROFBUF_BINARY_START] = true,
		[PROFBUF_BINARY_ESCAPE] = true,
	};

#pragma GCC unroll 8
	while (data != end) {
		size_t byte = *data++;

		if (unlikely(escaped[byte])) {
			*out++ = PROFBUF_BINARY_ESCAPE;
			byte ^= PROFBUF_BINARY_FLIP;
		}
		*out++ = byte;
	}
	return out;
}

/* As profbuf_put_counter() does. */
static u8 *put_tokens(u8 *out, const u64 *counter, const u64 *end)
{
	while (counter != end) {
		u64 value = *counter++;

		if (value - 1 < PROFBUF_TOKEN_MAX_SMALL) {
			*out++ = value + PROFBUF_TOKEN_SMALL_BIAS;
		} else if (value) {
			do {
				*out++ = value | 0x80;
				value >>= 7;
			} while (value >= 0x80);
			*out++ = value;
		} else {
			const u64 *second = counter;
			const u64 *limit = min(end, counter + PROFBUF_TOKEN_MAX_ZEROS - 1);

			while (counter != limit && !*counter)
				counter++;
			*out++ = counter - second;
		}
	}
	return out;
}

void profbuf_bulk_open(struct profbuf_writer *writer, struct profbuf_opening *opening,
		       const u8 *data, size_t size)
{
	struct profbuf_buffer *buffer = writer->sink.context;
	u8 *out = profbuf_writer_reserve(writer, 2 * size);

	if (!out)
		return;
	buffer->size = put_escaped(out, data, data + size) - buffer->data;
	opening->size = buffer->size - opening->start;
	opening->crc = crc32_le(writer->enc.crc, data, size);
}

void profbuf_bulk_put(struct profbuf_writer *writer, const struct profbuf_buffer *openings,
		      const struct profbuf_opening *opening, const u64 *counters, size_t count)
{
	size_t most = count * MAX_TOKEN + sizeof(struct trailer);
	u8 *out = profbuf_writer_reserve(writer, opening->size + 2 * most + 1);
	struct profbuf_buffer *buffer = writer->sink.context;
	struct profbuf_encoder *enc = &writer->enc;
	struct trailer *trailer;
	u32 crc = opening->crc;
	u8 *plain, *end;

	if (!out)
		return;
	memcpy(out, openings->data + opening->start, opening->size);
	out += opening->size;

	/* So far ahead that the escaped bytes never overtake the plain ones. */
	plain = out + most;
	end = put_tokens(plain, counters, counters + count);
	if (count)
		crc = crc32_le(crc, plain, end - plain);
	enc->records++;
	enc->digest += ~crc;

	trailer = (struct trailer *)end;
	trailer->recording = cpu_to_le64(enc->recording);
	trailer->snapshot = cpu_to_le32(enc->snapshot);
	trailer->crc = cpu_to_le32(~crc32_le(crc, end, offsetof(struct trailer, crc)));

	out = put_escaped(out, plain, end + sizeof(*trailer));
	*out++ = '\n';
	buffer->size = out - buffer->data;
}
