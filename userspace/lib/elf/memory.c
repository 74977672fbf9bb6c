// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/files.h"
#include "lib/elf/memory.h"
#include "lib/elf/replica.h"

/* What the dumps say about something that the ELF file holds too. */
enum evidence {
	EVIDENCE_NONE,
	EVIDENCE_SAME,
	EVIDENCE_DIFFERENT,
};

struct source {
	const struct memory *memory;
	const struct elf_file *elf;
};

const char *memory_add(struct memory *memory, const char *path, uint64_t address)
{
	struct dump *dump = append(memory->dumps, memory->count);
	const char *error;

	*dump = (struct dump){ .path = path, .address = address };
	error = read_file(path, &dump->contents);
	if (error)
		return error;
	if (!dump->contents.size)
		return "it is empty";
	if (dump->contents.size > UINT64_MAX - address)
		return "it runs past the last address";
	for (const struct dump *other = memory->dumps; other < dump; other++)
		if (address < other->address + other->contents.size &&
		    other->address < address + dump->contents.size)
			return "it overlaps an earlier one; give the dumps of each run to a 'profbuf merge' of their own";
	return NULL;
}

void memory_free(struct memory *memory)
{
	for (size_t i = 0; i < memory->count; i++)
		buffer_free(&memory->dumps[i].contents);
	free(memory->dumps);
}

/* The bytes of @extent that one dump holds. */
static struct extent overlap(const struct dump *dump, struct extent extent)
{
	uint64_t start = extent.address, end = start + extent.size;

	if (start < dump->address)
		start = dump->address;
	if (end > dump->address + dump->contents.size)
		end = dump->address + dump->contents.size;
	return (struct extent){ start, start < end ? end - start : 0 };
}

/* Returns whether the dumps hold all of @extent. Copies it to @out, unless that is NULL. */
static bool fetch(const struct memory *memory, struct extent extent, uint8_t *out)
{
	uint64_t held = 0;

	for (size_t i = 0; i < memory->count; i++) {
		const struct dump *dump = &memory->dumps[i];
		struct extent part = overlap(dump, extent);

		if (out && part.size)
			memcpy(out + (part.address - extent.address),
			       dump->contents.data + (part.address - dump->address), part.size);
		held += part.size;
	}
	return held == extent.size;
}

static uint64_t read_counter(const void *context, struct extent counter)
{
	const struct source *source = context;
	uint8_t bytes[COUNTER_SIZE] = {};

	fetch(source->memory, counter, bytes);
	return elf_file_number(source->elf, bytes, counter.size);
}

static bool differs(const struct source *source, struct extent extent)
{
	for (size_t i = 0; i < source->memory->count; i++) {
		const struct dump *dump = &source->memory->dumps[i];
		struct extent part = overlap(dump, extent);
		const uint8_t *expected = elf_file_bytes(source->elf, part.address, part.size);

		if (part.size && expected &&
		    memcmp(dump->contents.data + (part.address - dump->address), expected,
			   part.size) != 0)
			return true;
	}
	return false;
}

static enum evidence compare_table(const struct source *source, const struct table *table)
{
	for (size_t i = 0; i < table->part_count; i++)
		if (differs(source, table->parts[i]))
			return EVIDENCE_DIFFERENT;
	return fetch(source->memory, table->parts[0], NULL) ? EVIDENCE_SAME : EVIDENCE_NONE;
}

/* The id is in flash, as a rule, and so in no dump. */
static bool check_build_id(const struct source *source, struct findings *findings)
{
	const struct elf_file *elf = source->elf;
	struct extent extent = { elf->id_address, elf->build_id.size };
	uint8_t *bytes = xcalloc(extent.size + 1, 1);
	bool same = !fetch(source->memory, extent, bytes) || !differs(source, extent);

	if (!same) {
		char *expected = span_hex(elf->build_id);
		char *found = span_hex((struct span){ bytes, extent.size });

		findings_add(
			findings, FINDING_PARTIAL,
			"the dump is from another build or another address (%s has id %s, and the dump has %s in its place)",
			elf->path, expected, found);
		free(expected);
		free(found);
	}
	free(bytes);
	return same;
}

static bool holds_counters(const struct memory *memory, const struct table *table)
{
	for (size_t i = 0; i < table->counter_count; i++)
		if (!fetch(memory, table->counters[i], NULL))
			return false;
	return fetch(memory, table->earlier_bits, NULL);
}

static void widen(const struct elf_file *elf, struct extent extent, uint64_t *low, uint64_t *high)
{
	const struct elf_section *section = elf_file_section(elf, extent.address, extent.size);

	if (!section || !(section->flags & SHF_WRITE))
		return;
	if (extent.address < *low)
		*low = extent.address;
	if (extent.address + extent.size > *high)
		*high = extent.address + extent.size;
}

static void advise(const struct elf_file *elf, const struct tables *tables,
		   struct findings *findings)
{
	uint64_t low = UINT64_MAX, high = 0;

	for (size_t i = 0; i < tables->count; i++) {
		const struct table *table = &tables->list[i];

		for (size_t j = 0; j < table->part_count; j++)
			widen(elf, table->parts[j], &low, &high);
		for (size_t j = 0; j < table->counter_count; j++)
			widen(elf, table->counters[j], &low, &high);
		if (table->earlier_bits.size)
			widen(elf, table->earlier_bits, &low, &high);
	}
	if (low < high)
		findings_add(findings, FINDING_NOTE,
			     "run %s past its start-up, dump 0x%" PRIx64 " to 0x%" PRIx64
			     ", and give that as --memory FILE@0x%" PRIx64,
			     elf->path, low, high, low);
}

/*
 * A table that is the same byte for byte vouches for its counters, whatever else
 * differs. One that is not in the dumps is trusted only if nothing does.
 * Returns whether all is well.
 */
static bool sift(const struct source *source, const struct tables *tables, struct tables *usable,
		 struct findings *findings)
{
	size_t tally[EVIDENCE_DIFFERENT + 1] = {}, held = 0, unchecked = 0;

	for (size_t i = 0; i < tables->count; i++) {
		tally[compare_table(source, &tables->list[i])]++;
		held += holds_counters(source->memory, &tables->list[i]);
	}
	if (tally[EVIDENCE_DIFFERENT] && !tally[EVIDENCE_SAME]) {
		findings_add(
			findings, FINDING_PARTIAL,
			"the dump is from another build or another address: it does not have the tables of %s",
			source->elf->path);
		return false;
	}
	if (!held) {
		findings_add(findings, FINDING_PARTIAL,
			     "the dump does not cover the counters of %s", source->elf->path);
		return false;
	}

	for (size_t i = 0; i < tables->count; i++) {
		const struct table *table = &tables->list[i];
		enum evidence evidence = compare_table(source, table);
		const char *problem = NULL;

		if (evidence == EVIDENCE_DIFFERENT)
			problem = "its table in the dump is from another build, or overwritten";
		else if (!holds_counters(source->memory, table))
			problem = "the dump does not cover its counters";
		else if (evidence == EVIDENCE_NONE && tally[EVIDENCE_DIFFERENT])
			problem = "the dump does not cover its table, and others differ";
		if (problem) {
			findings_add(findings, FINDING_PARTIAL, "%s: %s", table->path, problem);
			continue;
		}
		unchecked += evidence == EVIDENCE_NONE;
		*append(usable->list, usable->count) = *table;
	}
	if (unchecked)
		findings_add(
			findings, FINDING_WARNING,
			"the dump lacks %zu of %zu tables, so nothing shows that it has the right build and address",
			unchecked, usable->count);
	return !unchecked && usable->count == tables->count;
}

bool memory_capture(const struct memory *memory, const struct elf_file *elf, struct buffer *stream,
		    struct findings *findings)
{
	struct source source = { memory, elf };
	struct tables tables, usable = {};

	if (elf->movable) {
		findings_add(
			findings, FINDING_PARTIAL,
			"%s has no fixed addresses, which --memory needs; link it with -no-pie",
			elf->path);
		return false;
	}
	tables_read(&tables, elf, findings);
	if (!tables.pointers.size)
		findings_add(
			findings, FINDING_PARTIAL,
			"%s has no counters; build with PROFBUF_COVERAGE, and link with profbuf.ld",
			elf->path);
	if (tables.count &&
	    !(check_build_id(&source, findings) && sift(&source, &tables, &usable, findings)))
		advise(elf, &tables, findings);
	if (usable.count)
		replica_write(stream, PROFBUF_BINARY, elf, &usable, read_counter, &source);
	free(usable.list);
	tables_free(&tables);
	return usable.count;
}
