// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/paths.h"
#include "lib/elf/replica.h"
#include "lib/model/layout.h"
#include "lib/stream/frame.h"

#define IMAGE 1
#define OPEN_INTERVAL 1

struct writer {
	struct buffer *stream;
	enum profbuf_form form;
	struct buffer payload; /* of the next record */
	uint32_t interval;
	uint64_t records; /* in that interval's group */
	uint32_t digest;
};

static void put_bytes(struct writer *writer, const void *data, size_t size)
{
	buffer_uint(&writer->payload, size);
	if (size)
		buffer_add(&writer->payload, data, size);
}

static void end_record(struct writer *writer, uint32_t type, uint32_t image, uint32_t part)
{
	struct record record = {
		.key = { .interval = writer->interval, .type = type, .image = image, .part = part },
		.snapshot = 1,
		.payload = { writer->payload.data, writer->payload.size },
	};

	writer->digest += frame_write(writer->stream, &record, writer->form);
	writer->records++;
	writer->payload.size = 0;
}

static void put_seal(struct writer *writer)
{
	struct buffer *payload = &writer->payload;
	uint32_t range = writer->interval ? 0 : OPEN_INTERVAL;

	buffer_uint(payload, 0); /* not consistent: the target may have been halted anywhere */
	buffer_uint(payload, writer->records);
	buffer_number(payload, writer->digest, 4);
	buffer_uint(payload, 0); /* time */
	buffer_uint(payload, range);
	buffer_uint(payload, range);
	put_bytes(writer, "", 0); /* label */
	end_record(writer, PROFBUF_RECORD_SEAL, 0, 0);
	writer->records = 0;
	writer->digest = 0;
}

static void put_image(struct writer *writer, const struct elf_file *elf)
{
	const char *name = path_base_name(elf->path);
	struct buffer *payload = &writer->payload;

	buffer_uint(payload, elf->target.machine);
	buffer_uint(payload, elf->target.word);
	buffer_uint(payload, elf->target.big_endian ? PROFBUF_TARGET_BIG_ENDIAN : 0);
	put_bytes(writer, "", 0); /* system */
	end_record(writer, PROFBUF_RECORD_TARGET, 0, 0);

	put_bytes(writer, name, strlen(name));
	put_bytes(writer, elf->identity.data, elf->identity.size);
	buffer_uint(payload, PROFBUF_IMAGE_ELF_ADDRESSES | PROFBUF_IMAGE_LOADED);
	buffer_uint(payload, 0); /* time */
	buffer_uint(payload, 1); /* loads */
	end_record(writer, PROFBUF_RECORD_IMAGE, IMAGE, 0);
}

static void put_counters(struct writer *writer, const struct table *table, counter_reader *read,
			 const void *context)
{
	uint64_t *values = NULL;
	size_t count = 0;

	for (size_t i = 0; i < table->counter_count; i++) {
		struct extent extent = table->counters[i];
		unsigned int width = table_width(table, i);

		for (uint64_t at = 0; at < extent.size; at += width) {
			struct extent counter = { extent.address + at, width };
			uint64_t value = read(context, counter);

			if (i && table->earlier_bits.size) {
				counter.address = table->earlier_bits.address + at;
				value |= read(context, counter);
			}
			*append(values, count) = width == 1 ? !!value : value;
		}
	}
	counts_write(&writer->payload, values, count);
	free(values);
}

void replica_write(struct buffer *stream, enum profbuf_form form, const struct elf_file *elf,
		   const struct tables *tables, counter_reader *read, const void *context)
{
	struct writer writer = { .stream = stream, .form = form };

	put_image(&writer, elf);
	for (size_t i = 0; i < tables->count; i++) {
		buffer_add(&writer.payload, tables->list[i].layout.data,
			   tables->list[i].layout.size);
		end_record(&writer, PROFBUF_RECORD_LAYOUT, IMAGE, i);
	}
	put_seal(&writer);

	writer.interval = OPEN_INTERVAL;
	for (size_t i = 0; i < tables->count; i++) {
		put_bytes(&writer, tables->list[i].path, strlen(tables->list[i].path));
		put_counters(&writer, &tables->list[i], read, context);
		end_record(&writer, PROFBUF_RECORD_COUNTS, IMAGE, i);
	}
	put_seal(&writer);
	buffer_free(&writer.payload);
}
