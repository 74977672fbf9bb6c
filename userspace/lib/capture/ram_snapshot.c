// SPDX-License-Identifier: GPL-2.0
/*
 * Writes, on the host, the snapshot that a firmware would send for its counts. That turns
 * a RAM dump into an ordinary capture, and also shows how long a dump would be.
 */
#include "lib/capture/ram_dump.h"

#define OPEN_INTERVAL 1

static void put_seal(struct profbuf_encoder *encoder, uint32_t interval)
{
	profbuf_record_begin(encoder, PROFBUF_RECORD_SEAL, 0, interval, 0);
	profbuf_put_seal(encoder, 0); /* not consistent: the target may have been halted anywhere */
	profbuf_put_uint(encoder, 0); /* time */
	profbuf_put_uint(encoder, interval ? 0 : OPEN_INTERVAL); /* first */
	profbuf_put_uint(encoder, interval ? 0 : OPEN_INTERVAL); /* last */
	profbuf_put_string(encoder, ""); /* label */
	profbuf_seal_end(encoder);
}

static void put_image(struct profbuf_encoder *encoder, const struct elf_file *elf)
{
	profbuf_record_begin(encoder, PROFBUF_RECORD_TARGET, 0, 0, 0);
	profbuf_put_uint(encoder, elf->target.machine);
	profbuf_put_uint(encoder, elf->target.word);
	profbuf_put_uint(encoder, elf->target.big_endian ? PROFBUF_TARGET_BIG_ENDIAN : 0);
	profbuf_put_string(encoder, ""); /* system */
	profbuf_record_end(encoder);

	profbuf_record_begin(encoder, PROFBUF_RECORD_IMAGE, RAM_IMAGE, 0, 0);
	profbuf_put_string(encoder, path_base_name(elf->path));
	profbuf_put_bytes(encoder, elf->identity.data, elf->identity.size);
	profbuf_put_uint(encoder, PROFBUF_IMAGE_ELF_ADDRESSES | PROFBUF_IMAGE_LOADED);
	profbuf_put_uint(encoder, 0); /* time */
	profbuf_put_uint(encoder, 1); /* loads */
	profbuf_record_end(encoder);
}

static void put_counters(struct profbuf_encoder *encoder, const struct gcov_table *table,
			 counter_reader *read, const void *context)
{
	for_each(range, table->counters) {
		unsigned int width = counter_width(table, range);

		for (uint64_t at = 0; at < range->size; at += width) {
			struct range earlier = { table->earlier_bits.address + at, width };
			uint64_t value =
				read(context, (struct range){ range->address + at, width });

			if (range != table->counters.items && table->earlier_bits.size)
				value |= read(context, earlier);
			profbuf_put_counter(encoder, width == 1 ? !!value : value);
		}
	}
}

void ram_snapshot_write(struct buffer *stream, enum profbuf_form form, const struct elf_file *elf,
			const struct gcov_tables *tables, struct ram_records others,
			counter_reader *read, const void *context)
{
	struct frame_writer writer;
	struct profbuf_encoder *encoder = frame_writer_init(&writer, stream, form);

	encoder->snapshot = 1;
	put_image(encoder, elf);
	for_each(table, tables->list) {
		profbuf_record_begin(encoder, PROFBUF_RECORD_LAYOUT, RAM_IMAGE, 0,
				     table - tables->list.items);
		profbuf_put_raw(encoder, table->layout.data, table->layout.size);
		profbuf_record_end(encoder);
	}
	put_seal(encoder, 0);

	for_each(table, tables->list) {
		profbuf_record_begin(encoder, PROFBUF_RECORD_COUNTS, RAM_IMAGE, OPEN_INTERVAL,
				     table - tables->list.items);
		profbuf_put_string(encoder, table->path);
		put_counters(encoder, table, read, context);
		profbuf_record_end(encoder);
	}
	for_each(record, others) {
		profbuf_record_begin(encoder, record->type, RAM_IMAGE, OPEN_INTERVAL, record->part);
		profbuf_put_raw(encoder, record->payload.data, record->payload.size);
		profbuf_record_end(encoder);
	}
	put_seal(encoder, OPEN_INTERVAL);
	profbuf_flush(encoder);
}
