// SPDX-License-Identifier: GPL-2.0
/*
 * Buffers that grow, as a sink for the encoder. A large one is built page by page, so that
 * growing it never keeps other tasks off the CPU for long.
 */
#include <linux/vmalloc.h>

#include "buffer.h"

/* Up to this size, it takes no time worth speaking of to clear an allocation. */
#define MAX_AT_ONCE SZ_64K

static void free_pages_of(struct profbuf_buffer *buffer)
{
	for (size_t i = 0; i < DIV_ROUND_UP(buffer->capacity, PAGE_SIZE) && buffer->pages[i]; i++) {
		__free_page(buffer->pages[i]);
		cond_resched();
	}
	kvfree(buffer->pages);
}

/* With init_on_alloc, as distributions have it, kvmalloc() clears hundreds of KiB in one go. */
static void *map_new_pages(struct profbuf_buffer *buffer)
{
	size_t count = DIV_ROUND_UP(buffer->capacity, PAGE_SIZE);

	buffer->pages = kvcalloc(count, sizeof(*buffer->pages), GFP_KERNEL | __GFP_NOWARN);
	if (!buffer->pages)
		return NULL;
	for (size_t i = 0; i < count; i++) {
		buffer->pages[i] = alloc_page(GFP_KERNEL | __GFP_HIGHMEM | __GFP_NOWARN);
		if (!buffer->pages[i])
			return NULL;
		cond_resched();
	}
	return vmap(buffer->pages, count, VM_MAP, PAGE_KERNEL);
}

static bool resize(struct profbuf_buffer *buffer, size_t capacity)
{
	struct profbuf_buffer other = { .size = buffer->size, .capacity = capacity };
	bool done;

	other.data = capacity > MAX_AT_ONCE ? map_new_pages(&other) :
					      kvmalloc(capacity, GFP_KERNEL | __GFP_NOWARN);
	done = other.data;
	if (done) {
		for_each_batch(at, count, buffer->size)
			memcpy(other.data + at, buffer->data + at, count);
		swap(*buffer, other);
	}
	profbuf_buffer_free(&other);
	return done;
}

static bool make_room(struct profbuf_buffer *buffer, size_t size)
{
	cond_resched(); /* a snapshot can be megabytes */
	return size <= buffer->capacity - buffer->size ||
	       resize(buffer, roundup_pow_of_two(buffer->size + size));
}

static long write_buffer(void *context, const void *data, size_t size)
{
	struct profbuf_buffer *buffer = context;

	if (!make_room(buffer, size))
		return -ENOMEM;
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

/* Returns the writer that @enc is part of, if there is one and its form is binary. */
struct profbuf_writer *profbuf_binary_writer(struct profbuf_encoder *enc)
{
	if (enc->sink->write != write_buffer || enc->sink->form != PROFBUF_BINARY)
		return NULL;
	return container_of(enc, struct profbuf_writer, enc);
}

/* Returns the buffer's end, with room for @size bytes. NULL means that flushing will fail. */
u8 *profbuf_writer_reserve(struct profbuf_writer *writer, size_t size)
{
	struct profbuf_buffer *buffer = writer->sink.context;

	if (writer->enc.used)
		profbuf_writer_flush(writer);
	if (writer->enc.failed || !make_room(buffer, size)) {
		writer->enc.failed = true;
		return NULL;
	}
	return buffer->data + buffer->size;
}

/* Gives back what was reserved for the worst case, if that is worth a copy. */
void profbuf_buffer_trim(struct profbuf_buffer *buffer)
{
	if (buffer->size < buffer->capacity / 4)
		resize(buffer, buffer->size);
}

void profbuf_buffer_free(struct profbuf_buffer *buffer)
{
	if (buffer->pages) {
		vunmap(buffer->data);
		free_pages_of(buffer);
	} else {
		kvfree(buffer->data);
	}
	*buffer = (struct profbuf_buffer){};
}
