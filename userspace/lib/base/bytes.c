// SPDX-License-Identifier: GPL-2.0
/*
 * Three views of bytes: a span refers to some, a buffer gathers some to be written, and
 * a cursor reads values from some that cannot be trusted.
 */
#include <endian.h>

#include "lib/base/base.h"

struct span span_of(const char *text)
{
	return (struct span){ (const uint8_t *)text, strlen(text) };
}

char *span_text(struct span span)
{
	return xstrndup(span.size ? (const char *)span.data : "", span.size);
}

char *span_hex(struct span span)
{
	char *text = xcalloc(2 * span.size + 1, 1);

	for (size_t i = 0; i < span.size; i++)
		snprintf(text + 2 * i, 3, "%02x", span.data[i]);
	return text;
}

int span_compare(struct span a, struct span b)
{
	int order = a.size && b.size ? memcmp(a.data, b.data, MIN(a.size, b.size)) : 0;

	return order ?: cmp_int(a.size, b.size);
}

struct span buffer_span(const struct buffer *buffer)
{
	return (struct span){ buffer->data, buffer->size };
}

uint8_t *buffer_extend(struct buffer *buffer, size_t size)
{
	if (size >= buffer->capacity - buffer->size) {
		buffer->capacity = 2 * buffer->capacity + size + 64;
		buffer->data = must(realloc(buffer->data, buffer->capacity));
	}
	buffer->size += size;
	return buffer->data + buffer->size - size;
}

void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
	if (size)
		memcpy(buffer_extend(buffer, size), data, size);
}

void buffer_number(struct buffer *buffer, uint64_t value, unsigned int width)
{
	uint64_t ordered = buffer->big_endian ? htobe64(value << (64 - 8 * width)) : htole64(value);

	memcpy(buffer_extend(buffer, sizeof(ordered)), &ordered, sizeof(ordered));
	buffer->size -= sizeof(ordered) - width;
}

void buffer_uint(struct buffer *buffer, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		buffer_number(buffer, value | 0x80, 1);
	buffer_number(buffer, value, 1);
}

void buffer_bytes(struct buffer *buffer, struct span bytes)
{
	buffer_uint(buffer, bytes.size);
	buffer_add(buffer, bytes.data, bytes.size);
}

FILE *buffer_open(struct buffer *buffer)
{
	return must(open_memstream((char **)&buffer->data, &buffer->size));
}

void buffer_close(FILE *stream)
{
	if (ferror(stream) || fclose(stream))
		must(NULL);
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){};
}

struct cursor cursor_of(struct span bytes)
{
	return (struct cursor){ .at = bytes.data, .left = bytes.size };
}

bool cursor_require(struct cursor *cursor, bool condition)
{
	if (!condition) {
		cursor->bad = true;
		cursor->left = 0;
	}
	return !cursor->bad;
}

struct span cursor_take(struct cursor *cursor, uint64_t size)
{
	struct span span = { cursor->at, size };

	if (!cursor_require(cursor, size <= cursor->left) || !cursor->at)
		return (struct span){ (const uint8_t *)"", 0 };
	cursor->at += size;
	cursor->left -= size;
	return span;
}

uint8_t cursor_u8(struct cursor *cursor)
{
	return *cursor_take(cursor, 1).data;
}

uint32_t cursor_u32(struct cursor *cursor)
{
	struct span bytes = cursor_take(cursor, sizeof(uint32_t));
	uint32_t value = 0;

	if (bytes.size)
		memcpy(&value, bytes.data, sizeof(value));
	return le32toh(value);
}

uint64_t cursor_u64(struct cursor *cursor)
{
	uint64_t low = cursor_u32(cursor);
	uint64_t high = cursor_u32(cursor);

	return cursor->bad ? 0 : high << 32 | low;
}

uint64_t cursor_uint(struct cursor *cursor)
{
	uint64_t value = 0;

	for (int shift = 0;; shift += 7) {
		uint8_t byte = cursor_u8(cursor);

		if (!cursor_require(cursor, shift < 63 || byte <= 1))
			return 0;
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return value;
	}
}

uint32_t cursor_uint32(struct cursor *cursor)
{
	uint64_t value = cursor_uint(cursor);

	return cursor_require(cursor, value <= UINT32_MAX) ? value : 0;
}

struct span cursor_bytes(struct cursor *cursor)
{
	return cursor_take(cursor, cursor_uint(cursor));
}

struct span cursor_string(struct cursor *cursor)
{
	struct span span = cursor_bytes(cursor);

	if (!cursor_require(cursor, span.size <= MAX_STRING && !memchr(span.data, 0, span.size)))
		span.size = 0;
	return span;
}

bool span_next_line(struct span *text, struct span *line)
{
	const uint8_t *newline;

	if (!text->size)
		return false;
	newline = memchr(text->data, '\n', text->size);
	*line = (struct span){ text->data, newline ? (size_t)(newline - text->data) : text->size };
	text->data += line->size + !!newline;
	text->size -= line->size + !!newline;
	return true;
}
