// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a firmware's scopes and tasks from dumps of its memory. This is the host's counterpart
 * of the export's steps in module/core/scopes.c and task_table.c.
 */
#include <stddef.h>

#include <profbuf/scope.h>

#include "lib/capture/ram_reader.h"

#define MAX_TASKS (1U << 16)

/* The words of a struct profbuf_site, whose layout compiled code depends on. */
enum site_word {
	SITE_NAME,
	SITE_FILE,
	SITE_LINE,
};

/* A site is constant, so it comes from the ELF file. */
static uint64_t site_word(struct ram_reader *reader, uint64_t site, enum site_word index)
{
	unsigned int word = reader->elf->target.word;
	const uint8_t *bytes = elf_file_bytes(reader->elf, site + (uint64_t)index * word, word);

	reader->foreign |= !bytes;
	return bytes ? elf_file_number(reader->elf, bytes, word) : 0;
}

static void put_constant_text(struct ram_reader *reader, struct buffer *payload, uint64_t address)
{
	const struct elf_section *section = elf_file_section(reader->elf, address, 1);
	const uint8_t *text = elf_file_bytes(reader->elf, address, 1);
	size_t room = text ? MIN(section->address + section->size - address, MAX_STRING) : 0;

	reader->foreign |= !text;
	if (text)
		buffer_bytes(payload, (struct span){ text, strnlen((const char *)text, room) });
}

static uint64_t count_at(struct ram_reader *reader, uint64_t address)
{
	return ram_number(reader, address, sizeof(uint64_t));
}

/* A mark moves the extremes of its interval to those of the recording, so both are needed. */
static void put_times(struct ram_reader *reader, struct buffer *payload, uint64_t timer)
{
	uint64_t earlier = timer + offsetof(struct profbuf_timer, extremes);

	buffer_uint(payload, count_at(reader, timer + offsetof(struct profbuf_times, total)));
	for (size_t i = 0; i < 2; i++) {
		uint64_t at = i * sizeof(uint64_t), before = count_at(reader, earlier + at);
		uint64_t now = count_at(
			reader, timer + offsetof(struct profbuf_times, least_inverted) + at);

		buffer_uint(payload, i ? MAX(before, now) : ~MAX(before, now));
	}
	for (size_t i = 0; i < PROFBUF_BUCKETS; i++)
		buffer_uint(payload,
			    count_at(reader, timer + offsetof(struct profbuf_times, buckets) +
						     i * sizeof(uint64_t)));
}

void ram_read_scopes(struct ram_reader *reader, uint64_t state)
{
	uint64_t clock = ram_word(reader, state, "scopes_clock"), rate;
	uint64_t timer = ram_word(reader, state, "scopes_first");
	uint32_t cost = ram_u32(reader, state, "scopes_cost");
	uint64_t size = MAX(ram_fact(reader, "timer_size"), sizeof(struct profbuf_times));

	if (!ram_check_source(reader, state))
		return;
	rate = ram_u64(reader, clock, "clock_rate");
	while (timer && ram_claim(reader, (struct range){ timer, size })) {
		struct buffer *payload = &ram_add_record(reader, PROFBUF_RECORD_SCOPE)->payload;
		uint64_t site = ram_word(reader, timer, "timer_site");

		buffer_uint(payload, rate);
		buffer_uint(payload, cost);
		put_constant_text(reader, payload, site_word(reader, site, SITE_NAME));
		put_constant_text(reader, payload, site_word(reader, site, SITE_FILE));
		buffer_uint(payload, site_word(reader, site, SITE_LINE));
		put_times(reader, payload, timer);
		timer = ram_word(reader, timer, "timer_next");
	}
	/* Or a debugger would be asked for the list's timers one at a time. */
	for_each(symbol, reader->elf->symbols)
		if (reader->lacking && strstr(symbol->name, "profbuf_own_timer") &&
		    elf_file_section(reader->elf, symbol->address, symbol->size))
			*append(reader->result->lacking) =
				(struct range){ symbol->address, symbol->size };
}

static void read_task(struct ram_reader *reader, uint64_t row, uint64_t rate)
{
	struct ram_record *record = ram_add_record(reader, PROFBUF_RECORD_TASKS);
	struct range name = { row + ram_fact(reader, "task_name"),
			      ram_fact(reader, "task_name_size") };
	AUTO_FREE char *text = xcalloc(name.size + 1, 1);

	ram_dumps_fetch(reader->dumps, name, (uint8_t *)text);
	buffer_uint(&record->payload, rate);
	buffer_bytes(&record->payload, span_of(text));
	buffer_uint(&record->payload, ram_word(reader, row, "task_handle"));
	buffer_uint(&record->payload, ram_u64(reader, row, "task_switches"));
	buffer_uint(&record->payload, ram_u64(reader, row, "task_ticks"));
	buffer_uint(&record->payload, ram_u64(reader, row, "task_samples"));
}

void ram_read_tasks(struct ram_reader *reader, uint64_t state)
{
	uint64_t clock = ram_word(reader, state, "tasks_clock");
	uint64_t rows = ram_word(reader, state, "tasks_rows"), size = ram_fact(reader, "task_size");
	uint32_t used = ram_u32(reader, state, "tasks_used");
	uint64_t rate, unnamed;

	reader->foreign |= used > MAX_TASKS || size <= ram_fact(reader, "task_name_size");
	if (!ram_check_source(reader, state))
		return;
	rate = ram_u64(reader, clock, "clock_rate");
	if (!ram_claim(reader, (struct range){ rows, used * size }))
		return;
	/* The first row is for the tasks that found no room. */
	unnamed = ram_u64(reader, rows, "task_switches");
	for (uint32_t i = !unnamed; i < used; i++)
		read_task(reader, rows + i * size, rate);
	ram_add_loss(reader, PROFBUF_LOSS_TASKS, unnamed);
}
