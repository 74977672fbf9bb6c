// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/buffer.h"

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
	uint8_t *bytes = buffer_extend(buffer, width);

	for (unsigned int i = 0; i < width; i++, value >>= 8)
		bytes[buffer->big_endian ? width - 1 - i : i] = value;
}

void buffer_uint(struct buffer *buffer, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		buffer_number(buffer, value | 0x80, 1);
	buffer_number(buffer, value, 1);
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){};
}
