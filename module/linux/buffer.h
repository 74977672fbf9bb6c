/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Buffers that grow, and an encoder that writes to one. They can hold megabytes, so this also
 * has the means to let other tasks run during a long loop.
 */
#ifndef PROFBUF_BUFFER_H
#define PROFBUF_BUFFER_H

#include "compat/compat.h"
#include "records.h"

/* Zeroed, it is empty. */
struct profbuf_buffer {
	u8 *data;
	size_t size;
	size_t capacity;
	struct page **pages; /* behind @data, if it is large */
};

/* An encoder whose sink is a buffer. Writing may sleep. */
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

/* For code that also runs in a panic or under stop_machine(), which both have interrupts off. */
static inline void profbuf_cond_resched(void)
{
	if (!irqs_disabled())
		cond_resched();
}

/* A loop over counters or bytes lets other tasks run after this many. */
#define PROFBUF_BATCH 512

/* Each batch is the @count items from number @at. */
#define for_each_batch(at, count, total)                                                   \
	for (size_t at = 0, count; (count = min_t(size_t, (total) - (at), PROFBUF_BATCH)); \
	     at += count, profbuf_cond_resched())

/* The same for a loop over many short arrays, which has just done @count items. */
static inline void profbuf_batch_add(size_t *batch, size_t count)
{
	*batch += count;
	if (*batch >= PROFBUF_BATCH) {
		*batch = 0;
		profbuf_cond_resched();
	}
}

#endif
