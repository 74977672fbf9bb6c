// SPDX-License-Identifier: GPL-2.0
/*
 * Makes a capture out of raw dumps of a firmware's memory. Nothing in a dump says which build or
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

static uint64_t read_counter(const void *context, struct range counter)
{
	const struct memory *memory = context;
	uint8_t bytes[COUNTER_SIZE] = {};

	ram_dumps_fetch(memory->dumps, counter, bytes);
	return elf_file_number(memory->elf, bytes, counter.size);
}

static bool differs(const struct memory *memory, struct range range)
{
	for_each(dump, memory->dumps) {
		struct range part = ram_dump_overlap(dump, range);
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
	return ram_dumps_fetch(memory->dumps, table->constants.items[0], NULL) ? EVIDENCE_SAME :
										 EVIDENCE_NONE;
}

/* The id is in flash, as a rule, and so not in a dump of RAM alone. */
static bool check_build_id(const struct memory *memory)
{
	const struct elf_file *elf = memory->elf;
	struct range range = { elf->id_address, elf->build_id.size };
	AUTO_FREE uint8_t *bytes = xcalloc(range.size, 1);
	AUTO_FREE char *found = NULL;

	if (!ram_dumps_fetch(memory->dumps, range, bytes) || !differs(memory, range))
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
		if (!ram_dumps_fetch(memory->dumps, *range, NULL))
			return false;
	return ram_dumps_fetch(memory->dumps, table->earlier_bits, NULL);
}

/* Takes in the whole section, because the library's own tables are likely to be there too. */
static void widen(const struct elf_file *elf, struct range range, uint64_t *low, uint64_t *high)
{
	const struct elf_section *section = elf_file_section(elf, range.address, range.size);

	if (!range.size || !section || !(section->flags & SHF_WRITE))
		return;
	*low = MIN(*low, section->address);
	*high = MAX(*high, section->address + section->size);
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

static bool has_fixed_addresses(const struct elf_file *elf)
{
	if (elf->movable)
		diag_error("%s has no fixed addresses, which --memory needs; link it with -no-pie",
			   elf->path);
	return !elf->movable;
}

static void explain_nothing(const struct elf_file *elf)
{
	diag_error(
		"%s has no counters, and no calls or samples were found; build with PROFBUF_COVERAGE, or start a table",
		elf->path);
}

bool ram_dumps_capture(struct ram_dumps dumps, const struct elf_file *elf, struct buffer *stream)
{
	CLEANUP(gcov_tables_free) struct gcov_tables tables = {};
	CLEANUP(ram_tables_free) struct ram_tables own = {};
	struct memory memory = { dumps, elf };
	struct gcov_tables usable = {};
	bool same_id;

	if (!has_fixed_addresses(elf))
		return false;
	gcov_tables_read(&tables, elf);
	same_id = check_build_id(&memory);
	if (tables.list.count && !(same_id && choose_tables(&memory, &tables, &usable)))
		advise(elf, &tables);
	/* If the counters show the dump to be wrong, so is the rest of it. */
	if (same_id && (usable.list.count || !tables.list.count))
		ram_tables_read(&own, dumps, elf);
	if (usable.list.count || own.found)
		ram_snapshot_write(stream, PROFBUF_BINARY, elf, &usable, own.records, read_counter,
				   &memory);
	else if (same_id && !tables.pointers.size)
		explain_nothing(elf);
	free(usable.list.items);
	return usable.list.count || own.found;
}

static void want_counters(struct ranges *wanted, const struct elf_file *elf)
{
	CLEANUP(gcov_tables_free) struct gcov_tables tables = {};

	gcov_tables_read(&tables, elf);
	for_each(table, tables.list) {
		*append(*wanted) = table->constants.items[0];
		*append(*wanted) = table->earlier_bits;
		for_each(range, table->counters)
			*append(*wanted) = *range;
	}
}

bool ram_dumps_missing(struct ram_dumps dumps, const struct elf_file *elf, struct ranges *missing)
{
	struct range id = { elf->id_address, elf->build_id.size };
	CLEANUP(ram_tables_free) struct ram_tables own = {};
	struct diagnostics before;

	*missing = (struct ranges){};
	if (!has_fixed_addresses(elf) || !check_build_id(&(struct memory){ dumps, elf }))
		return false;
	/* Another build's addresses may be those of a device, which a read can disturb. */
	if (!ram_dumps_fetch(dumps, id, NULL)) {
		*missing = ram_dumps_gaps(dumps, (struct ranges){ &id, 1 });
		return true;
	}
	before = diagnostics_begin();
	ram_tables_read(&own, dumps, elf);
	want_counters(&own.lacking, elf);
	diagnostics_end(before, NULL);
	*missing = ram_dumps_gaps(dumps, own.lacking);
	if (!dumps.count && !missing->count)
		explain_nothing(elf);
	return dumps.count || missing->count;
}

bool ram_dumps_prove(struct ram_dumps dumps, const struct elf_file *elf)
{
	struct diagnostics before = diagnostics_begin();
	AUTO_FREE struct buffer stream = {};
	bool proven = ram_dumps_capture(dumps, elf, &stream) && diagnostics.worst < DIAG_WARNING;

	diagnostics_end(before, NULL);
	return proven;
}
