// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/limits.h"
#include "lib/elf/tables.h"
#include "lib/gcov/compiler.h"
#include "lib/model/layout.h"

#define FIRST_GCC 11
#define FIRST_WITH_CHECKSUM 12

#define MAX_FAILURES 10000

/* Kinds of counter in each release from FIRST_GCC on. New ones come last. */
static const uint8_t kinds_known[] = { 8, 8, 8, 9, 10, 10 };

static const uint8_t rule_of_kind[] = {
	PROFBUF_RULE_SUM,  PROFBUF_RULE_SUM, PROFBUF_RULE_SUM, PROFBUF_RULE_TOPN,
	PROFBUF_RULE_TOPN, PROFBUF_RULE_SUM, PROFBUF_RULE_OR,  PROFBUF_RULE_LEAST,
	PROFBUF_RULE_OR,   PROFBUF_RULE_OR,
};

/* Reads a struct field by field. After a failure, every field is zero. */
struct walker {
	const struct elf_file *elf;
	uint64_t at;
	bool bad;
	/* Real tables do not overlap. These bound the work on a file where they do. */
	uint64_t bytes_left, counters_left;

	struct table table;
	uint64_t address; /* of that table */
	uint64_t counters; /* in it so far */
	struct kind kinds[ARRAY_SIZE(rule_of_kind)];
	unsigned int kind_count;
};

static uint64_t field(struct walker *walker, unsigned int width)
{
	const uint8_t *bytes;

	walker->at += -walker->at % width;
	bytes = elf_file_bytes(walker->elf, walker->at, width);
	walker->at += width;
	walker->bad |= !bytes;
	return walker->bad ? 0 : elf_file_number(walker->elf, bytes, width);
}

static uint64_t pointer(struct walker *walker)
{
	return field(walker, walker->elf->target.word);
}

static void add_part(struct walker *walker, uint64_t address, uint64_t size)
{
	struct table *table = &walker->table;

	walker->bad |= size > walker->bytes_left || !elf_file_bytes(walker->elf, address, size);
	if (walker->bad)
		return;
	walker->bytes_left -= size;
	*append(table->parts, table->part_count) = (struct extent){ address, size };
}

static void add_counters(struct walker *walker, struct kind kind, uint64_t address, uint64_t count)
{
	struct table *table = &walker->table;
	struct extent extent = { address, count * table_width(table, table->counter_count) };

	walker->counters += count;
	walker->bad |= walker->counters > PROFBUF_MAX_COUNTERS || count > walker->counters_left ||
		       (count && !elf_file_section(walker->elf, extent.address, extent.size));
	if (walker->bad || !count)
		return;
	walker->counters_left -= count;
	if (kind_in_counts(kind))
		*append(table->counters, table->counter_count) = extent;
	else
		table->unsent += extent.size;
}

static void read_function(struct walker *walker, uint64_t address)
{
	struct buffer *layout = &walker->table.layout;
	uint32_t identity[3]; /* its number and two checksums */

	/* The linker may have kept another object's copy of an inline function. */
	walker->at = address;
	if (!address || pointer(walker) != walker->address) {
		buffer_uint(layout, 0);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(identity); i++)
		identity[i] = field(walker, 4);
	walker->at += -walker->at % walker->elf->target.word;

	for (unsigned int k = 0; k < walker->kind_count; k++) {
		uint64_t count = field(walker, 4);

		add_counters(walker, walker->kinds[k], pointer(walker), count);
		buffer_uint(layout, count + !k);
		for (size_t i = 0; !k && i < ARRAY_SIZE(identity); i++)
			buffer_number(layout, identity[i], 4);
	}
	add_part(walker, address, walker->at - address);
}

/* Returns the bytes that it takes, or 0. */
static size_t read_path(struct walker *walker, uint64_t address)
{
	const struct elf_section *section = elf_file_section(walker->elf, address, 1);
	const char *text = (const char *)elf_file_bytes(walker->elf, address, 1);
	uint64_t room = text ? section->address + section->size - address : 0;
	const char *end = text ? memchr(text, 0, room > MAX_STRING ? MAX_STRING + 1 : room) : NULL;

	if (!end || end == text) {
		walker->bad = true;
		return 0;
	}
	walker->table.path = text;
	buffer_uint(&walker->table.layout, end - text);
	buffer_add(&walker->table.layout, text, end - text);
	return end - text + 1;
}

static void put_head(struct walker *walker, uint32_t compiler, uint32_t version, uint32_t stamp,
		     uint32_t checksum)
{
	struct buffer *layout = &walker->table.layout;

	buffer_uint(layout, compiler);
	buffer_number(layout, version, 4);
	buffer_number(layout, stamp, 4);
	buffer_number(layout, checksum, 4);
	buffer_uint(layout, walker->table.width);
}

static void put_kinds(struct walker *walker)
{
	struct buffer *layout = &walker->table.layout;

	buffer_uint(layout, walker->kind_count);
	for (unsigned int k = 0; k < walker->kind_count; k++) {
		buffer_uint(layout, walker->kinds[k].index);
		buffer_uint(layout, walker->kinds[k].rule);
	}
}

/* A kind is in use if it has a merge function. */
static void read_kinds(struct walker *walker, unsigned int known)
{
	walker->kind_count = 0;
	for (unsigned int index = 0; index < known; index++)
		if (pointer(walker))
			walker->kinds[walker->kind_count++] =
				(struct kind){ index, rule_of_kind[index] };
	walker->bad |= !walker->kind_count;
	put_kinds(walker);
}

/* Goes on from the version word. */
static void read_table(struct walker *walker, uint32_t version)
{
	unsigned int word = walker->elf->target.word;
	int major = gcc_major_version(version);
	uint64_t path, path_size, functions, count;
	uint32_t stamp, checksum;

	pointer(walker); /* libgcov's link to the next */
	stamp = field(walker, 4);
	checksum = major >= FIRST_WITH_CHECKSUM ? field(walker, 4) : 0;
	path = pointer(walker);
	path_size = read_path(walker, path);

	put_head(walker, PROFBUF_COMPILER_GCC, version, stamp, checksum);
	read_kinds(walker, kinds_known[major - FIRST_GCC]);
	count = field(walker, 4);
	functions = pointer(walker);

	add_part(walker, walker->address, walker->at - walker->address);
	add_part(walker, path, path_size);
	if (count)
		add_part(walker, functions, count * word);
	for (uint64_t i = 0; i < count && !walker->bad; i++) {
		walker->at = functions + i * word;
		read_function(walker, pointer(walker));
	}
}

/* Goes on from the magic word of the plugin's table: see module/core/object.c. */
static void read_direct_table(struct walker *walker)
{
	static const struct kind kinds[] = { { 0, PROFBUF_RULE_SUM }, { 8, PROFBUF_RULE_OR } };
	struct table *table = &walker->table;
	uint32_t version = field(walker, 4), stamp = field(walker, 4), width = field(walker, 4);
	uint64_t function = pointer(walker);
	uint64_t end = walker->at + read_path(walker, walker->at);

	walker->bad |= width != 1 && width != sizeof(uint32_t) && width != sizeof(uint64_t);
	if (walker->bad)
		return;
	table->direct = true;
	table->width = width;
	put_head(walker, PROFBUF_COMPILER_PLUGIN, version, stamp, 0);
	memcpy(walker->kinds, kinds, sizeof(kinds));
	walker->kind_count = ARRAY_SIZE(kinds);
	put_kinds(walker);
	read_function(walker, function);
	add_part(walker, walker->address, end - walker->address);
	if (table->counter_count == 2)
		table->earlier_bits =
			(struct extent){ table->counters[1].address + table->counters[1].size,
					 table->counters[1].size };
}

static void table_free(struct table *table)
{
	buffer_free(&table->layout);
	free(table->parts);
	free(table->counters);
}

static struct extent find_pointers(const struct elf_file *elf)
{
	const struct elf_symbol *start = elf_file_symbol(elf, "__start_profbuf_objects");
	const struct elf_symbol *stop = elf_file_symbol(elf, "__stop_profbuf_objects");

	if (start && stop)
		return (struct extent){ start->address, stop->address - start->address };
	for (size_t i = 0; i < elf->section_count; i++)
		if (!strcmp(elf->sections[i].name, "profbuf_objects"))
			return (struct extent){ elf->sections[i].address, elf->sections[i].size };
	return (struct extent){};
}

/* Returns false if the object is left out. */
static bool add_table(struct tables *tables, struct walker *walker, uint64_t slot,
		      struct findings *findings)
{
	const char *file = walker->elf->path;
	struct table *table = &walker->table;
	uint32_t version;
	size_t release;

	*table = (struct table){ .width = COUNTER_SIZE };
	walker->bad = false;
	walker->counters = 0;
	walker->at = slot;
	walker->address = pointer(walker);
	walker->at = walker->address;
	version = field(walker, 4);
	release = gcc_major_version(version) - FIRST_GCC;
	if (!walker->bad && version == PROFBUF_CLANG_TABLE) {
		findings_add(
			findings, FINDING_PARTIAL,
			"%s: the object at 0x%" PRIx64
			" is from Clang, which leaves no table of its counters; call profbuf_dump(), or build with GCC",
			file, walker->address);
		return false;
	}
	if (!walker->bad && version != PROFBUF_DIRECT_TABLE && release >= ARRAY_SIZE(kinds_known)) {
		findings_add(
			findings, FINDING_PARTIAL,
			"%s: the object at 0x%" PRIx64
			" is from %s, which this profbuf does not know; build with a supported one",
			file, walker->address, compiler_name(PROFBUF_COMPILER_GCC, version).text);
		return false;
	}
	if (!walker->bad && version == PROFBUF_DIRECT_TABLE)
		read_direct_table(walker);
	else if (!walker->bad)
		read_table(walker, version);
	if (!walker->bad) {
		*append(tables->list, tables->count) = *table;
		return true;
	}
	findings_add(findings, FINDING_PARTIAL,
		     "%s: the table of %s at 0x%" PRIx64
		     " is malformed or past the limits; link again, with profbuf.ld",
		     file, table->path ? table->path : "an object", walker->address);
	table_free(table);
	return false;
}

void tables_read(struct tables *tables, const struct elf_file *elf, struct findings *findings)
{
	struct walker walker = {
		.elf = elf,
		.bytes_left = elf->contents.size,
		.counters_left = allowed_counters(elf->contents.size),
	};
	struct extent pointers = find_pointers(elf);
	unsigned int word = elf->target.word;
	size_t failures = 0;

	*tables = (struct tables){};
	if (pointers.size && !elf_file_bytes(elf, pointers.address, pointers.size)) {
		findings_add(findings, FINDING_PARTIAL,
			     "%s does not hold its list of objects; link again, with profbuf.ld",
			     elf->path);
		return;
	}
	tables->pointers = pointers;
	for (uint64_t i = 0; i < pointers.size / word; i++) {
		failures += !add_table(tables, &walker, pointers.address + i * word, findings);
		if (failures == MAX_FAILURES) {
			findings_add(
				findings, FINDING_PARTIAL,
				"%s: too many objects cannot be read, so the rest are left out",
				elf->path);
			return;
		}
	}
}

void tables_free(struct tables *tables)
{
	for (size_t i = 0; i < tables->count; i++)
		table_free(&tables->list[i]);
	free(tables->list);
}
