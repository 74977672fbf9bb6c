// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a firmware's packed samples, and the gaps between samples, from dumps of its memory. This
 * is the host's counterpart of the export's steps in module/core/packed_samples.c and sample_rate.c.
 */
#include "lib/capture/ram_reader.h"

#define MAX_SLOTS (1U << 16)
#define SLOT_BITS 32

void ram_read_pace(struct ram_reader *reader, uint64_t state)
{
	struct buffer *payload;

	if (!ram_check_source(reader, state) || !ram_u32(reader, state, "pace_gaps"))
		return;
	payload = &ram_add_record(reader, PROFBUF_RECORD_SAMPLE_RATE)->payload;
	buffer_uint(payload, ram_u32(reader, state, "pace_declared"));
	buffer_uint(payload, ram_u64(reader, state, "pace_clock_rate"));
	buffer_uint(payload, ram_u32(reader, state, "pace_flags"));
	buffer_uint(payload, ram_u32(reader, state, "pace_gaps"));
	buffer_uint(payload, ram_u64(reader, state, "pace_ticks"));
	buffer_uint(payload, ram_u32(reader, state, "pace_as_declared"));
}

static void put_slot(struct ram_reader *reader, struct buffer *payload, uint64_t state,
		     uint64_t slot)
{
	uint64_t count_bits = ram_fact(reader, "packed_count_bits");
	uint64_t place_bits = ram_fact(reader, "packed_place_bits");
	uint64_t page = slot >> count_bits >> place_bits, word = reader->elf->target.word;
	uint64_t place = (slot >> count_bits) - (page << place_bits);
	uint64_t upper = ram_word(reader, state + page * word, "packed_pages") - 1;

	buffer_uint(payload, PROFBUF_SECTION_TEXT);
	buffer_uint(payload, (upper << place_bits | place) * 2);
	buffer_uint(payload, slot - (slot >> count_bits << count_bits));
}

void ram_read_packed(struct ram_reader *reader, uint64_t state)
{
	uint64_t offset = ram_fact(reader, "packed_slots");
	uint64_t bits =
		ram_fact(reader, "packed_count_bits") + ram_fact(reader, "packed_place_bits");
	uint32_t count = ram_u32(reader, state, "packed_size");
	struct range all = { state, offset + count * sizeof(uint32_t) };
	struct buffer *payload;

	reader->foreign |= count > MAX_SLOTS || bits > SLOT_BITS;
	if (!ram_check_source(reader, state) || !ram_claim(reader, all))
		return;
	payload = &ram_add_record(reader, PROFBUF_RECORD_SAMPLES)->payload;
	buffer_uint(payload, ram_u32(reader, state, "packed_rate"));
	for (; offset < all.size; offset += sizeof(uint32_t)) {
		uint64_t slot = ram_number(reader, state + offset, sizeof(uint32_t));

		if (slot)
			put_slot(reader, payload, state, slot);
	}
	ram_add_loss(reader, PROFBUF_LOSS_MOVED, ram_u64(reader, state, "packed_moved"));
}
