// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a firmware's tables of arcs, samples and timed arcs from dumps of its memory. This is the
 * host's counterpart of module/core/table_source.c.
 */
#include "lib/capture/ram_reader.h"

#define HASH_BITS 32
#define MAX_SLOT_BITS 20
#define MAX_SOURCES 4096
#define SLOTS_IN_A_RECORD 4096

/* One struct profbuf_table_source. */
struct table {
	uint32_t type; /* of its records */
	uint64_t rate; /* of its samples, or of its clock */
	uint64_t cost, dropped;
	uint64_t slot_size;
	struct range slots;
};

static struct buffer *begin_record(struct ram_reader *reader, const struct table *table)
{
	struct buffer *payload = &ram_add_record(reader, table->type)->payload;

	if (table->type != PROFBUF_RECORD_ARCS)
		buffer_uint(payload, table->rate);
	if (table->type == PROFBUF_RECORD_TIMES)
		buffer_uint(payload, table->cost);
	return payload;
}

/* A port for bare metal sets the lowest bit of an address, so that it is never 0. */
static void put_address(const struct ram_reader *reader, struct buffer *payload, uint64_t address)
{
	buffer_uint(payload, PROFBUF_SECTION_TEXT);
	buffer_uint(payload, address & ~ram_fact(reader, "marked"));
}

/* A handler on Cortex-M has an EXC_RETURN value for its return address. */
static void put_caller(const struct ram_reader *reader, struct buffer *payload, uint64_t from)
{
	if (reader->elf->target.machine == EM_ARM && from >> 24 == 0xff &&
	    !elf_file_is_code(reader->elf, from)) {
		buffer_uint(payload, 0);
		buffer_uint(payload, PROFBUF_CALLER_INTERRUPT);
		buffer_uint(payload, 0);
	} else {
		buffer_uint(payload, RAM_IMAGE);
		put_address(reader, payload, from);
	}
}

static void read_slots(struct ram_reader *reader, const struct table *table)
{
	bool timed = table->type == PROFBUF_RECORD_TIMES;
	bool samples = table->type == PROFBUF_RECORD_SAMPLES;
	struct buffer *payload = NULL;
	size_t used = 0;

	for (uint64_t at = 0; at + table->slot_size <= table->slots.size; at += table->slot_size) {
		uint64_t slot = table->slots.address + at, count = ram_u64(reader, slot, "count");
		uint64_t to = count ? ram_word(reader, slot, "to") : 0;

		if (!to || (timed && to == ram_fact(reader, "calibration")))
			continue;
		if (used++ % SLOTS_IN_A_RECORD == 0)
			payload = begin_record(reader, table);
		if (!samples)
			put_caller(reader, payload, ram_word(reader, slot, "from"));
		put_address(reader, payload, to);
		buffer_uint(payload, count);
		if (timed) {
			buffer_uint(payload, ram_u64(reader, slot, "self"));
			buffer_uint(payload, ram_u64(reader, slot, "total"));
		}
	}
	ram_add_loss(reader, samples ? PROFBUF_LOSS_SAMPLES : PROFBUF_LOSS_CALLS, table->dropped);
}

/* Reads the table if it has that @type, or any for 0. Returns its type, or 0 after a failure. */
static uint32_t read_source(struct ram_reader *reader, uint64_t source, uint32_t type)
{
	uint64_t timed = ram_word(reader, source, "timed");
	uint32_t shift = ram_u32(reader, source, "shift");
	struct table table = {
		.rate = ram_u32(reader, source, "rate"),
		.dropped = ram_u64(reader, source, "dropped"),
		.slot_size = ram_fact(reader, timed ? "timed_size" : "slot_size"),
		.slots.address = source + ram_fact(reader, "slots"),
	};

	if (!ram_check_source(reader, source))
		return 0;
	if (shift < HASH_BITS - MAX_SLOT_BITS || shift >= HASH_BITS ||
	    table.slot_size < sizeof(uint64_t)) {
		reader->foreign = true;
		return 0;
	}
	table.slots.size = ram_fact(reader, "slot_size") << (HASH_BITS - shift);
	table.type = table.rate ? PROFBUF_RECORD_SAMPLES : PROFBUF_RECORD_ARCS;
	if (timed) {
		table.type = PROFBUF_RECORD_TIMES;
		table.rate = ram_u64(reader, timed, "timed_rate");
		table.cost = ram_u32(reader, timed, "timed_cost");
	}
	if ((!type || table.type == type) && ram_claim(reader, table.slots))
		read_slots(reader, &table);
	return table.type;
}

/* The tables of other threads come later in the list of the export's sources. */
static void read_with_threads(struct ram_reader *reader, uint64_t source)
{
	uint32_t type = read_source(reader, source, 0);
	uint64_t step = ram_word(reader, source, "step");

	if (!type || type == PROFBUF_RECORD_SAMPLES || !ram_fact(reader, "threads"))
		return;
	for (int i = 0; !reader->foreign; i++) {
		source = ram_word(reader, source, "next");
		if (!source)
			return;
		if (ram_word(reader, source, "step") == step)
			read_source(reader, source, type);
		reader->foreign |= i == MAX_SOURCES;
	}
}

void ram_read_table(struct ram_reader *reader, uint64_t table)
{
	read_with_threads(reader, table - ram_fact(reader, "table"));
}

void ram_read_timing(struct ram_reader *reader, uint64_t state)
{
	uint64_t source = ram_word(reader, state, "timing_arcs");

	ram_add_loss(reader, PROFBUF_LOSS_UNTIMED, ram_u64(reader, state, "untimed"));
	ram_add_loss(reader, PROFBUF_LOSS_UNENDED, ram_u64(reader, state, "unended"));
	if (!reader->lacking)
		read_with_threads(reader, source);
}
