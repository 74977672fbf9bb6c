/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Bytes on their way to a file or a frame.
 */
#ifndef PROFBUF_BUFFER_H
#define PROFBUF_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as all zeros. Setting @size to 0 empties it and keeps its memory. */
struct buffer {
	uint8_t *data;
	size_t size;
	size_t capacity;
	bool big_endian; /* the order of buffer_number() */
};

/* Adds @size bytes for the caller to fill. */
uint8_t *buffer_extend(struct buffer *buffer, size_t size);

void buffer_add(struct buffer *buffer, const void *data, size_t size);

/* The low @width bytes of @value, 1 to 8. */
void buffer_number(struct buffer *buffer, uint64_t value, unsigned int width);

/* The stream format's uint. */
void buffer_uint(struct buffer *buffer, uint64_t value);

void buffer_free(struct buffer *buffer);

#endif
