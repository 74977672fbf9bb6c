// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Encodes values, and frames them in the binary or the text form, a byte at a time and with little
 * flash. It needs no port, so the host tool links it too.
 */
#include "encoder.h"

#define MARKER_SIZE (sizeof(PROFBUF_TEXT_MARKER) - 1)

#ifdef __OPTIMIZE_SIZE__

/* zlib's CRC-32, a bit at a time, which still outruns a UART. */
static uint32_t crc_step(uint32_t crc, uint8_t byte)
{
	crc ^= byte;
	for (int bit = 0; bit < 8; bit++)
		crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
	return crc;
}

#else

/* zlib's CRC-32, four bits at a time: the usual table would be a third of the core's flash. */
static uint32_t crc_step(uint32_t crc, uint8_t byte)
{
	static const uint32_t table[16] = {
		0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4,
		0x4db26158, 0x5005713c, 0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c,
		0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c,
	};

	crc ^= byte;
	crc = crc >> 4 ^ table[crc & 15];
	return crc >> 4 ^ table[crc & 15];
}

#endif

/* Text leaves in whole lines, so that other output can only come between them. */
static size_t ready_size(const struct profbuf_encoder *enc)
{
	if (enc->sink->form != PROFBUF_TEXT)
		return enc->used;
	for (size_t i = 0; i < enc->used; i++) {
		if (enc->buffer[i] == '\n')
			return i + 1;
	}
	return 0;
}

bool profbuf_offer(struct profbuf_encoder *enc)
{
	size_t ready = ready_size(enc);
	long taken = -1;

	if (!ready)
		return false;
	if (!enc->failed)
		taken = enc->sink->write(enc->sink->context, enc->buffer, ready);
	if ((unsigned long)taken > ready) {
		enc->failed = true;
		taken = (long)ready;
	}
	enc->used -= taken;
	for (size_t i = 0; i < enc->used; i++)
		enc->buffer[i] = enc->buffer[i + taken];
	return true;
}

static void emit(struct profbuf_encoder *enc, uint8_t byte)
{
	while (enc->used == enc->size)
		profbuf_offer(enc);
	enc->buffer[enc->used++] = byte;
}

/* One digit of base64. Its alphabet takes more flash than this does. */
static void emit_digit(struct profbuf_encoder *enc, unsigned int value)
{
	value &= 63;
	if (value < 26)
		value += 'A';
	else if (value < 52)
		value += 'a' - 26;
	else if (value < 62)
		value -= 52 - '0';
	else
		value = value == 62 ? '+' : '/';
	emit(enc, value);
}

/* Bits of the line's piece that do not fill a digit: 0, 2 or 4. */
static unsigned int spare_bits(const struct profbuf_encoder *enc)
{
	return enc->piece % 3 * 2;
}

static void end_line(struct profbuf_encoder *enc, bool last)
{
	static const char kinds[2][2] = {
		{ PROFBUF_TEXT_FIRST, PROFBUF_TEXT_ONLY },
		{ PROFBUF_TEXT_MIDDLE, PROFBUF_TEXT_LAST },
	};
	unsigned int spare = spare_bits(enc);

	/* Only now is it known whether the frame goes on. */
	enc->buffer[enc->used - enc->piece * 4 / 3 - 1] = kinds[enc->continued][last];
	if (spare)
		emit_digit(enc, enc->bits << (6 - spare));
	for (int digit = PROFBUF_TEXT_CHECK_DIGITS - 1; digit >= 0; digit--)
		emit_digit(enc, ~enc->crc >> (6 * digit));
	emit(enc, '\n');
	enc->piece = 0;
	enc->continued = !last;
}

static void put_text(struct profbuf_encoder *enc, uint8_t byte)
{
	unsigned int bits;

	if (enc->piece == PROFBUF_TEXT_PIECE)
		end_line(enc, false);
	if (!enc->piece) {
		/* The marker's NUL holds the place of the kind. */
		for (size_t i = 0; i <= MARKER_SIZE; i++)
			emit(enc, PROFBUF_TEXT_MARKER[i]);
	}
	enc->bits = enc->bits << 8 | byte;
	for (bits = spare_bits(enc) + 8; bits >= 6; bits -= 6)
		emit_digit(enc, enc->bits >> (bits - 6));
	enc->piece++;
}

static bool needs_escape(uint8_t byte)
{
	return byte == '\n' || byte == '\r' || byte == PROFBUF_BINARY_START ||
	       byte == PROFBUF_BINARY_ESCAPE;
}

void profbuf_put_byte(struct profbuf_encoder *enc, uint8_t byte)
{
	enum profbuf_form form = enc->sink->form;

	if (form == PROFBUF_TEXT) {
		put_text(enc, byte);
	} else if (form == PROFBUF_BINARY && needs_escape(byte)) {
		emit(enc, PROFBUF_BINARY_ESCAPE);
		emit(enc, byte ^ PROFBUF_BINARY_FLIP);
	} else {
		emit(enc, byte);
	}
	enc->crc = crc_step(enc->crc, byte);
}

void profbuf_put_u32(struct profbuf_encoder *enc, uint32_t value)
{
	for (int shift = 0; shift < 32; shift += 8)
		profbuf_put_byte(enc, value >> shift);
}

void profbuf_put_uint(struct profbuf_encoder *enc, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		profbuf_put_byte(enc, value | 0x80);
	profbuf_put_byte(enc, value);
}

PROFBUF_OUT_OF_LINE void profbuf_put_word(struct profbuf_encoder *enc, uintptr_t value)
{
	profbuf_put_uint(enc, value);
}

static PROFBUF_OUT_OF_LINE void put_zeros(struct profbuf_encoder *enc)
{
	if (enc->zeros)
		profbuf_put_byte(enc, enc->zeros - 1);
	enc->zeros = 0;
}

void profbuf_put_counter(struct profbuf_encoder *enc, uint64_t value)
{
	if (!value && ++enc->zeros < PROFBUF_TOKEN_MAX_ZEROS)
		return;
	put_zeros(enc);
	if (value < 0x80) {
		uint8_t small = value;

		if (!small)
			return;
		if (small > PROFBUF_TOKEN_MAX_SMALL)
			profbuf_put_byte(enc, small | 0x80);
		value = small > PROFBUF_TOKEN_MAX_SMALL ? 0 : small + PROFBUF_TOKEN_SMALL_BIAS;
	}
	profbuf_put_uint(enc, value);
}

void profbuf_frame_begin(struct profbuf_encoder *enc)
{
	if (enc->sink->form == PROFBUF_BINARY)
		emit(enc, PROFBUF_BINARY_START);
	enc->crc = ~0U;
}

void profbuf_frame_end(struct profbuf_encoder *enc)
{
	if (enc->sink->form == PROFBUF_TEXT)
		end_line(enc, true);
	else
		emit(enc, '\n');
}

void profbuf_record_begin(struct profbuf_encoder *enc, unsigned int type, uint32_t image,
			  uint32_t interval, uint32_t part)
{
	profbuf_frame_begin(enc);
	profbuf_put_byte(enc, PROFBUF_FORMAT_VERSION << PROFBUF_HEAD_VERSION_SHIFT | type >> 8);
	profbuf_put_byte(enc, type);
	profbuf_put_word(enc, image);
	profbuf_put_word(enc, interval);
	profbuf_put_word(enc, part);
}

void profbuf_record_end(struct profbuf_encoder *enc)
{
	put_zeros(enc);
	enc->records++;
	enc->digest += ~enc->crc;

	profbuf_put_u32(enc, enc->recording);
	profbuf_put_u32(enc, enc->recording >> 32);
	profbuf_put_u32(enc, enc->snapshot);
	profbuf_put_u32(enc, ~enc->crc);
	profbuf_frame_end(enc);
}

size_t profbuf_length(const char *text)
{
	size_t length = 0;

	while (text[length])
		length++;
	return length;
}
