/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The stream encoder: frames, their values, and the two forms on the wire.
 */
#ifndef PROFBUF_ENCODER_H
#define PROFBUF_ENCODER_H

#include <profbuf/format.h>
#include <profbuf/profbuf.h>

/* For a helper that -Os would copy into each caller, which takes more flash. */
#define PROFBUF_OUT_OF_LINE __attribute__((__noinline__))

/* A third form, for a sink that stores a payload to be framed later. */
#define PROFBUF_UNFRAMED ((enum profbuf_form)2)

/*
 * A stream being written. The owner sets @recording, @sink, @buffer, @snapshot and @size, and
 * zeroes the rest. Writing waits for the sink only when @buffer is full, so an owner that must not
 * wait calls profbuf_offer() until there is room.
 *
 * The bytes come first, because Thumb has short instructions for those at small offsets.
 */
struct profbuf_encoder {
	/* Text form: bytes of the frame on the current line, and whether it had an earlier line. */
	uint8_t piece;
	bool continued;
	/* Counters that are zero and not yet written. */
	uint8_t zeros;
	/* The sink failed; from then on, bytes are dropped. */
	bool failed;
	/* The id that frames carry. It is packed so that no RAM goes on padding. */
	uint64_t recording __attribute__((__packed__, __aligned__(4)));
	const struct profbuf_sink *sink;
	/* @used of its @size bytes wait for the sink. It holds at least PROFBUF_TEXT_LINE. */
	uint8_t *buffer;
	/* The number that frames carry. */
	uint32_t snapshot;
	/* The checksum of the frame so far, before its final inversion. */
	uint32_t crc;
	/* The frames since the last seal, and the sum of their hashes. */
	uint32_t records;
	uint32_t digest;
	uint16_t size;
	uint16_t used;
	/* Text form: the last bytes, some of whose bits are not yet digits. */
	uint16_t bits;
	/* For the owner: the flags of its next seal. */
	uint8_t seal;
};

/* A record's type, with the flags of its head byte above it. */
#define PROFBUF_DETAIL (PROFBUF_HEAD_DETAIL << 8)
#define PROFBUF_CUMULATIVE (PROFBUF_HEAD_REQUIRED << 8 | PROFBUF_RECORD_CUMULATIVE)

void profbuf_record_begin(struct profbuf_encoder *enc, unsigned int type, uint32_t image,
			  uint32_t interval, uint32_t part);
void profbuf_record_end(struct profbuf_encoder *enc);

/* The framing alone, for bytes that are already a whole frame. */
void profbuf_frame_begin(struct profbuf_encoder *enc);
void profbuf_frame_end(struct profbuf_encoder *enc);

void profbuf_put_byte(struct profbuf_encoder *enc, uint8_t byte);
void profbuf_put_u32(struct profbuf_encoder *enc, uint32_t value);
void profbuf_put_uint(struct profbuf_encoder *enc, uint64_t value);
void profbuf_put_counter(struct profbuf_encoder *enc, uint64_t value);

/* The same as _uint(). A call with 32 bits takes less flash. */
void profbuf_put_word(struct profbuf_encoder *enc, uintptr_t value);

/* The fields of a seal that cover the records since the last one. */
static inline void profbuf_put_seal(struct profbuf_encoder *enc, unsigned int flags)
{
	profbuf_put_word(enc, flags);
	profbuf_put_word(enc, enc->records);
	profbuf_put_u32(enc, enc->digest);
}

static inline void profbuf_seal_end(struct profbuf_encoder *enc)
{
	profbuf_record_end(enc);
	enc->records = 0;
	enc->digest = 0;
}

/* Offers the sink, once, what is ready for it. Returns false if nothing is. */
bool profbuf_offer(struct profbuf_encoder *enc);

/* Waits until the sink has taken everything. Returns 0 or PROFBUF_ERR_SINK. */
static inline int profbuf_flush(struct profbuf_encoder *enc)
{
	while (profbuf_offer(enc))
		;
	return enc->failed ? PROFBUF_ERR_SINK : 0;
}

static inline void profbuf_put_raw(struct profbuf_encoder *enc, const void *data, size_t size)
{
	const uint8_t *bytes = data;

	while (size--)
		profbuf_put_byte(enc, *bytes++);
}

static inline void profbuf_put_bytes(struct profbuf_encoder *enc, const void *data, size_t size)
{
	profbuf_put_uint(enc, size);
	profbuf_put_raw(enc, data, size);
}

size_t profbuf_length(const char *text);

static inline void profbuf_put_string(struct profbuf_encoder *enc, const char *text)
{
	profbuf_put_bytes(enc, text, profbuf_length(text));
}

#endif
