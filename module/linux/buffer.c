// SPDX-License-Identifier: GPL-2.0
/*
 * The memory sink.
 */
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "buffer.h"

static long write_buffer(void *context, const void *data, size_t size)
{
	struct profbuf_buffer *buffer = context;

	if (size > buffer->capacity - buffer->size) {
		size_t capacity = roundup_pow_of_two(buffer->size + size);
		u8 *larger = kvmalloc(capacity, GFP_KERNEL | __GFP_NOWARN);

		if (!larger)
			return -ENOMEM;
		memcpy(larger, buffer->data, buffer->size);
		kvfree(buffer->data);
		buffer->data = larger;
		buffer->capacity = capacity;
	}
	memcpy(buffer->data + buffer->size, data, size);
	buffer->size += size;
	return size;
}

void profbuf_writer_init(struct profbuf_writer *writer, struct profbuf_buffer *buffer,
			 enum profbuf_form form)
{
	writer->sink = (struct profbuf_sink){ write_buffer, buffer, form };
	writer->enc = (struct profbuf_encoder){
		.sink = &writer->sink,
		.buffer = writer->pending,
		.size = sizeof(writer->pending),
	};
}

int profbuf_writer_flush(struct profbuf_writer *writer)
{
	return profbuf_flush(&writer->enc) ? -ENOMEM : 0;
}

void profbuf_buffer_free(struct profbuf_buffer *buffer)
{
	kvfree(buffer->data);
	*buffer = (struct profbuf_buffer){};
}
