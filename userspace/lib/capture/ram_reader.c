// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the members of the firmware library's structs from dumps of memory, and notes the
 * addresses that no dump holds. Neither the dumps nor the ELF file's offsets are trusted.
 */
#include <profbuf/ram.h>

#include "lib/capture/ram_reader.h"

#define MAX_FACTS 128
#define MAX_FACT 4096

void ram_reader_init(struct ram_reader *reader, struct ram_tables *result, struct ram_dumps dumps,
		     const struct elf_file *elf)
{
	*reader = (struct ram_reader){ result, dumps, elf };
	for_each(dump, dumps)
		reader->bytes_left += dump->contents.size;
	for_each_value(symbol, elf->symbols) {
		if (!starts_with(symbol.name, PROFBUF_LAYOUT_PREFIX) || symbol.address > MAX_FACT ||
		    reader->facts.count == MAX_FACTS)
			continue;
		symbol.name += strlen(PROFBUF_LAYOUT_PREFIX);
		*append(reader->facts) = symbol;
	}
}

uint64_t ram_fact(const struct ram_reader *reader, const char *name)
{
	for_each(fact, reader->facts)
		if (streq(fact->name, name))
			return fact->address;
	return 0;
}

static bool fetch(struct ram_reader *reader, struct range range, uint8_t *out)
{
	if (range.address > UINT64_MAX - range.size) {
		reader->foreign = true;
		return false;
	}
	if (ram_dumps_fetch(reader->dumps, range, out))
		return true;
	*append(reader->result->lacking) = range;
	reader->lacking = true;
	return false;
}

uint64_t ram_number(struct ram_reader *reader, uint64_t address, unsigned int width)
{
	uint8_t bytes[sizeof(uint64_t)];

	if (!fetch(reader, (struct range){ address, width }, bytes))
		return 0;
	return elf_file_number(reader->elf, bytes, width);
}

uint64_t ram_word(struct ram_reader *reader, uint64_t base, const char *member)
{
	return ram_number(reader, base + ram_fact(reader, member), reader->elf->target.word);
}

uint32_t ram_u32(struct ram_reader *reader, uint64_t base, const char *member)
{
	return ram_number(reader, base + ram_fact(reader, member), sizeof(uint32_t));
}

uint64_t ram_u64(struct ram_reader *reader, uint64_t base, const char *member)
{
	return ram_number(reader, base + ram_fact(reader, member), sizeof(uint64_t));
}

bool ram_claim(struct ram_reader *reader, struct range range)
{
	if (!fetch(reader, range, NULL))
		return false;
	reader->foreign |= range.size > reader->bytes_left;
	reader->bytes_left = sub_saturating(reader->bytes_left, range.size);
	return !reader->foreign;
}

/* Almost any change to a firmware moves the library's code, so its pointer shows up another build. */
bool ram_check_source(struct ram_reader *reader, uint64_t source)
{
	uint64_t step = ram_word(reader, source, "step");

	if (reader->lacking || reader->foreign)
		return false;
	if (reader->elf->target.machine == EM_ARM)
		step &= ~(uint64_t)1;
	for_each(symbol, reader->elf->symbols)
		if (symbol->type == STT_FUNC && symbol->address == step)
			return true;
	reader->foreign = true;
	return false;
}

struct ram_record *ram_add_record(struct ram_reader *reader, uint32_t type)
{
	struct ram_record *record = append(reader->result->records);

	*record = (struct ram_record){ type, reader->result->records.count };
	return record;
}

void ram_add_loss(struct ram_reader *reader, enum profbuf_loss cause, uint64_t count)
{
	struct buffer *payload;

	if (!count)
		return;
	payload = &ram_add_record(reader, PROFBUF_RECORD_LOSSES)->payload;
	buffer_uint(payload, cause);
	buffer_uint(payload, count);
	buffer_uint(payload, 0); /* detail */
}
