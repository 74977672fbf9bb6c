// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "lib/base/paths.h"
#include "lib/elf/replica.h"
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
	unsigned int zeros; /* counters that wait for their token */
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

	buffer_uint(payload, PROFBUF_SEAL_CONSISTENT);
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

static void end_zeros(struct writer *writer)
{
	if (writer->zeros)
		buffer_number(&writer->payload, writer->zeros - 1, 1);
	writer->zeros = 0;
}

static void put_counter(struct writer *writer, uint64_t value)
{
	if (!value) {
		if (++writer->zeros == PROFBUF_TOKEN_MAX_ZEROS)
			end_zeros(writer);
		return;
	}
	end_zeros(writer);
	if (value <= PROFBUF_TOKEN_MAX_SMALL)
		buffer_number(&writer->payload, value + PROFBUF_TOKEN_SMALL_BIAS, 1);
	else if (value < 0x80)
		buffer_number(&writer->payload, value | 0x80, 2);
	else
		buffer_uint(&writer->payload, value);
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
		for (size_t j = 0; j < tables->list[i].counter_count; j++) {
			struct extent extent = tables->list[i].counters[j];
			unsigned int width = table_width(&tables->list[i], j);

			for (uint64_t at = 0; at < extent.size; at += width) {
				uint64_t value = read(
					context, (struct extent){ extent.address + at, width });

				put_counter(&writer, width == 1 ? !!value : value);
			}
		}
		end_zeros(&writer);
		end_record(&writer, PROFBUF_RECORD_COUNTS, IMAGE, i);
	}
	put_seal(&writer);
	buffer_free(&writer.payload);
}
