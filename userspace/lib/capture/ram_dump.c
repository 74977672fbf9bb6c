// SPDX-License-Identifier: GPL-2.0
/*
 * Reads counters out of raw dumps of a firmware's memory. Nothing in a dump says which build or
 * address it is from, so it is checked against the constant tables that the ELF file holds too.
 */
#include "lib/capture/ram_dump.h"

/* What the dumps say about a table. */
enum evidence {
	EVIDENCE_NONE,
	EVIDENCE_SAME,
	EVIDENCE_DIFFERENT,
};

struct memory {
	struct ram_dumps dumps;
	const struct elf_file *elf;
};

/* The part of @range that one dump holds. */
static struct range overlap(const struct ram_dump *dump, struct range range)
{
	uint64_t start = MAX(range.address, dump->address);
	uint64_t end = MIN(range.address + range.size, dump->address + dump->contents.size);

	return (struct range){ start, sub_saturating(end, start) };
}

const char *ram_dumps_add(struct ram_dumps *dumps, const char *path, uint64_t address)
{
	struct ram_dump *dump = append(*dumps);
	const char *error;

	*dump = (struct ram_dump){ .path = path, .address = address };
	protect_path(path);
	error = read_file(path, &dump->contents);
	if (error)
		return error;
	if (!dump->contents.size)
		return "it is empty";
	if (dump->contents.size > UINT64_MAX - address)
		return "it runs past the last address";
	for_each(other, *dumps)
		if (other != dump &&
		    overlap(other, (struct range){ address, dump->contents.size }).size)
			return "it overlaps an earlier one; give the dumps of each run to a 'profbuf merge' of their own";
	return NULL;
}

/* Returns whether the dumps hold all of @range. Copies it to @out, unless that is NULL. */
static bool fetch(const struct memory *memory, struct range range, uint8_t *out)
{
	uint64_t held = 0;

	for_each(dump, memory->dumps) {
		struct range part = overlap(dump, range);

		if (out && part.size)
			memcpy(out + (part.address - range.address),
			       dump->contents.data + (part.address - dump->address), part.size);
		held += part.size;
	}
	return held == range.size;
}

static uint64_t read_counter(const void *context, struct range counter)
{
	const struct memory *memory = context;
	uint8_t bytes[COUNTER_SIZE] = {};

	fetch(memory, counter, bytes);
	return elf_file_number(memory->elf, bytes, counter.size);
}

static bool differs(const struct memory *memory, struct range range)
{
	for_each(dump, memory->dumps) {
		struct range part = overlap(dump, range);
		const uint8_t *expected = elf_file_bytes(memory->elf, part.address, part.size);

		if (part.size && expected &&
		    memcmp(dump->contents.data + (part.address - dump->address), expected,
			   part.size) != 0)
			return true;
	}
	return false;
}

static enum evidence compare_table(const struct memory *memory, const struct gcov_table *table)
{
	for_each(range, table->constants)
		if (differs(memory, *range))
			return EVIDENCE_DIFFERENT;
	return fetch(memory, table->constants.items[0], NULL) ? EVIDENCE_SAME : EVIDENCE_NONE;
}

/* The id is in flash, as a rule, and so in no dump. */
static bool check_build_id(const struct memory *memory)
{
	const struct elf_file *elf = memory->elf;
	struct range range = { elf->id_address, elf->build_id.size };
	AUTO_FREE uint8_t *bytes = xcalloc(range.size, 1);
	AUTO_FREE char *found = NULL;

	if (!fetch(memory, range, bytes) || !differs(memory, range))
		return true;
	found = span_hex((struct span){ bytes, range.size });
	diag_error(
		"the dump is from another build or another address (%s has id %s, and the dump has %s in its place)",
		elf->path, elf->id, found);
	return false;
}

static bool holds_counters(const struct memory *memory, const struct gcov_table *table)
{
	for_each(range, table->counters)
		if (!fetch(memory, *range, NULL))
			return false;
	return fetch(memory, table->earlier_bits, NULL);
}

static void widen(const struct elf_file *elf, struct range range, uint64_t *low, uint64_t *high)
{
	const struct elf_section *section = elf_file_section(elf, range.address, range.size);

	if (!range.size || !section || !(section->flags & SHF_WRITE))
		return;
	*low = MIN(*low, range.address);
	*high = MAX(*high, range.address + range.size);
}

/* Says which addresses a dump must cover. */
static void advise(const struct elf_file *elf, const struct gcov_tables *tables)
{
	uint64_t low = UINT64_MAX, high = 0;

	for_each(table, tables->list) {
		for_each(range, table->constants)
			widen(elf, *range, &low, &high);
		for_each(range, table->counters)
			widen(elf, *range, &low, &high);
		widen(elf, table->earlier_bits, &low, &high);
	}
	if (low < high)
		diag_note("run %s past its start-up, dump 0x%" PRIx64 " to 0x%" PRIx64
			  ", and give that as --memory FILE@0x%" PRIx64,
			  elf->path, low, high, low);
}

/*
 * A table that is the same byte for byte vouches for its counters, whatever else
 * differs. One that is not in the dumps is trusted only if nothing differs.
 * Returns whether all is well.
 */
static bool choose_tables(const struct memory *memory, const struct gcov_tables *tables,
			  struct gcov_tables *usable)
{
	size_t found[EVIDENCE_DIFFERENT + 1] = {}, held = 0, unchecked = 0;

	for_each(table, tables->list) {
		found[compare_table(memory, table)]++;
		held += holds_counters(memory, table);
	}
	if (found[EVIDENCE_DIFFERENT] && !found[EVIDENCE_SAME]) {
		diag_error(
			"the dump is from another build or another address: it does not have the tables of %s",
			memory->elf->path);
		return false;
	}
	if (!held) {
		diag_error("the dump does not cover the counters of %s", memory->elf->path);
		return false;
	}

	for_each(table, tables->list) {
		enum evidence evidence = compare_table(memory, table);

		if (evidence == EVIDENCE_DIFFERENT) {
			diag_error(
				"%s: its table in the dump is from another build, or overwritten",
				table->path);
		} else if (!holds_counters(memory, table)) {
			diag_error("%s: the dump does not cover its counters", table->path);
		} else if (evidence == EVIDENCE_NONE && found[EVIDENCE_DIFFERENT]) {
			diag_error("%s: the dump does not cover its table, and others differ",
				   table->path);
		} else {
			unchecked += evidence == EVIDENCE_NONE;
			*append(usable->list) = *table;
		}
	}
	if (unchecked)
		diag_warning(
			"the dump lacks %zu of %zu tables, so nothing shows that it has the right build and address",
			unchecked, usable->list.count);
	return !unchecked && usable->list.count == tables->list.count;
}

bool ram_dumps_capture(struct ram_dumps dumps, const struct elf_file *elf, struct buffer *stream)
{
	CLEANUP(gcov_tables_free) struct gcov_tables tables = {};
	struct memory memory = { dumps, elf };
	struct gcov_tables usable = {};

	if (elf->movable) {
		diag_error("%s has no fixed addresses, which --memory needs; link it with -no-pie",
			   elf->path);
		return false;
	}
	gcov_tables_read(&tables, elf);
	if (!tables.pointers.size)
		diag_error(
			"%s has no counters; build with PROFBUF_COVERAGE, and link with profbuf.ld",
			elf->path);
	if (tables.list.count &&
	    !(check_build_id(&memory) && choose_tables(&memory, &tables, &usable)))
		advise(elf, &tables);
	if (usable.list.count)
		ram_snapshot_write(stream, PROFBUF_BINARY, elf, &usable, read_counter, &memory);
	free(usable.list.items);
	return usable.list.count;
}

bool ram_dumps_prove(struct ram_dumps dumps, const struct elf_file *elf)
{
	struct diagnostics before = diagnostics_begin();
	AUTO_FREE struct buffer stream = {};
	bool proven = ram_dumps_capture(dumps, elf, &stream) && diagnostics.worst < DIAG_WARNING;

	diagnostics_end(before, NULL);
	return proven;
}
