// SPDX-License-Identifier: GPL-2.0
/*
 * Writes coverage records in the binary form, straight into a buffer. The core's encoder is made to
 * be small, and spends tens of instructions on each byte. This gives the same bytes in tight loops.
 */
#include <linux/crc32.h>

#include "coverage/coverage.h"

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

/* The same tokens as profbuf_put_counter() writes. */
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

/* Ends a prefix with @data. The caller has set its @start, and begun a record. */
void profbuf_prefix_end(struct profbuf_writer *writer, struct profbuf_prefix *prefix,
			const u8 *data, size_t size)
{
	struct profbuf_buffer *buffer = writer->sink.context;
	u8 *out = profbuf_writer_reserve(writer, 2 * size);

	if (!out)
		return;
	buffer->size = put_escaped(out, data, data + size) - buffer->data;
	prefix->size = buffer->size - prefix->start;
	prefix->crc = crc32_le(writer->enc.crc, data, size);
}

/* Writes a whole record: @prefix, which is in @prefixes, and then @count counters. */
void profbuf_fast_encode(struct profbuf_writer *writer, const struct profbuf_buffer *prefixes,
			 const struct profbuf_prefix *prefix, const u64 *counters, size_t count)
{
	size_t most = count * MAX_TOKEN + sizeof(struct trailer);
	u8 *out = profbuf_writer_reserve(writer, prefix->size + 2 * most + 1);
	struct profbuf_buffer *buffer = writer->sink.context;
	struct profbuf_encoder *enc = &writer->enc;
	struct trailer *trailer;
	u32 crc = prefix->crc;
	u8 *plain, *end;

	if (!out)
		return;
	memcpy(out, prefixes->data + prefix->start, prefix->size);
	out += prefix->size;

	/* The tokens are written so far ahead that escaping them in place never overtakes them. */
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
