/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_BUFFER_H
#define PROFBUF_BUFFER_H

#include "encoder.h"

/* Bytes in memory. Zeroed, it is empty. */
struct profbuf_buffer {
	u8 *data;
	size_t size;
	size_t capacity;
	struct page **pages; /* behind @data, if it is large */
};

/* An encoder whose sink is a buffer that grows. It may sleep. */
struct profbuf_writer {
	struct profbuf_encoder enc;
	struct profbuf_sink sink;
	u8 pending[256];
};

void profbuf_writer_init(struct profbuf_writer *writer, struct profbuf_buffer *buffer,
			 enum profbuf_form form);
int profbuf_writer_flush(struct profbuf_writer *writer);
struct profbuf_writer *profbuf_binary_writer(struct profbuf_encoder *enc);
u8 *profbuf_writer_reserve(struct profbuf_writer *writer, size_t size);
void profbuf_buffer_trim(struct profbuf_buffer *buffer);
void profbuf_buffer_free(struct profbuf_buffer *buffer);

#endif
