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

/**
 * struct profbuf_encoder - a stream being written
 * @piece: text form: bytes of the frame on the current line
 * @continued: text form: the current line is not the frame's first
 * @zeros: counters that are zero and not yet written
 * @failed: the sink failed; from then on, bytes are dropped
 * @recording: the id that frames carry
 * @sink: takes the bytes
 * @buffer: holds bytes until the sink has taken them; at least PROFBUF_TEXT_LINE
 * @snapshot: the number that frames carry
 * @crc: of the frame so far, before its final inversion
 * @records: frames since the last seal
 * @digest: the sum of their hashes
 * @size: of @buffer
 * @used: bytes in @buffer
 * @bits: text form: the last bytes, some of whose bits are not yet digits
 * @seal: for the caller: the flags of its snapshot's seals
 *
 * The owner sets @recording, @sink, @buffer, @snapshot and @size, and zeroes the
 * rest. Writing waits for the sink only when @buffer is full, so an owner that
 * must not wait calls profbuf_offer() until there is room.
 */
struct profbuf_encoder {
	uint8_t piece; /* Thumb has short instructions for bytes that come early */
	bool continued;
	uint8_t zeros;
	bool failed;
	uint64_t recording __attribute__((__packed__, __aligned__(4))); /* or RAM goes on padding */
	const struct profbuf_sink *sink;
	uint8_t *buffer;
	uint32_t snapshot;
	uint32_t crc;
	uint32_t records;
	uint32_t digest;
	uint16_t size;
	uint16_t used;
	uint16_t bits;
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
void profbuf_put_raw(struct profbuf_encoder *enc, const void *data, size_t size);
void profbuf_put_u32(struct profbuf_encoder *enc, uint32_t value);
void profbuf_put_uint(struct profbuf_encoder *enc, uint64_t value);
void profbuf_put_counter(struct profbuf_encoder *enc, uint64_t value);

/* The same as _uint(). A call with 32 bits takes less flash. */
void profbuf_put_word(struct profbuf_encoder *enc, uintptr_t value);

/* The fields of a seal that cover the records since the last one. */
void profbuf_put_seal(struct profbuf_encoder *enc, unsigned int flags);
void profbuf_seal_end(struct profbuf_encoder *enc);

/* Offers the sink, once, what is ready for it. Returns false if nothing is. */
bool profbuf_offer(struct profbuf_encoder *enc);

/* Waits until the sink has taken everything. Returns 0 or PROFBUF_ERR_SINK. */
static inline int profbuf_flush(struct profbuf_encoder *enc)
{
	while (profbuf_offer(enc))
		;
	return enc->failed ? PROFBUF_ERR_SINK : 0;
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
