/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_BULK_H
#define PROFBUF_BULK_H

#include "buffer.h"

/**
 * struct profbuf_opening - the start of a record that is the same in every snapshot
 * @start: where its bytes are in a buffer, in the binary form
 * @size: how many they are
 * @crc: the encoder's, after them
 */
struct profbuf_opening {
	size_t start;
	u32 size;
	u32 crc;
};

/* Ends an opening with @data. The caller has set its @start, and begun a record. */
void profbuf_bulk_open(struct profbuf_writer *writer, struct profbuf_opening *opening,
		       const u8 *data, size_t size);

/* Writes a whole record: @opening, which is in @openings, and then @count counters. */
void profbuf_bulk_put(struct profbuf_writer *writer, const struct profbuf_buffer *openings,
		      const struct profbuf_opening *opening, const u64 *counters, size_t count);

#endif
