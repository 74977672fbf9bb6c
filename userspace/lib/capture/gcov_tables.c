// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the tables that GCC and profbuf's plugin emit for instrumented objects, from an ELF
 * file of any machine. This is the host's counterpart of the core's walk over those tables.
 */
#include "lib/capture/ram_dump.h"

#define MAX_FAILURES 10000

/* Reads a struct field by field. After a failure, every field is zero. */
struct walker {
	const struct elf_file *elf;
	uint64_t at;
	bool bad;
	/* Real tables do not overlap. These bound the work on a file where they do. */
	uint64_t bytes_left, counters_left;

	struct gcov_table table;
	uint64_t address; /* of that table */
	uint64_t counters; /* in it so far */
	struct kind kinds[PROFBUF_GCC_KINDS];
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

static void add_constant(struct walker *walker, uint64_t address, uint64_t size)
{
	struct gcov_table *table = &walker->table;

	walker->bad |= size > walker->bytes_left || !elf_file_bytes(walker->elf, address, size);
	if (walker->bad)
		return;
	walker->bytes_left -= size;
	*append(table->constants) = (struct range){ address, size };
}

static void add_counters(struct walker *walker, struct kind kind, uint64_t address, uint64_t count)
{
	struct gcov_table *table = &walker->table;
	struct range range = { address,
			       count * (table->counters.count ? COUNTER_SIZE : table->width) };

	walker->counters += count;
	walker->bad |= walker->counters > PROFBUF_MAX_COUNTERS || count > walker->counters_left ||
		       (count && !elf_file_section(walker->elf, range.address, range.size));
	if (walker->bad || !count)
		return;
	walker->counters_left -= count;
	if (kind_in_counts(kind))
		*append(table->counters) = range;
	else
		table->unsent += range.size;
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
	add_constant(walker, address, walker->at - address);
}

static const char *find_text(struct walker *walker, uint64_t address)
{
	const struct elf_section *section = elf_file_section(walker->elf, address, 1);
	const char *text = (const char *)elf_file_bytes(walker->elf, address, 1);
	uint64_t room = text ? section->address + section->size - address : 0;

	walker->bad |= !text || !memchr(text, 0, MIN(room, MAX_STRING + 1));
	return walker->bad ? "" : text;
}

/* Returns the bytes that it takes. */
static size_t read_path(struct walker *walker, uint64_t address)
{
	const char *text = find_text(walker, address);

	walker->bad |= !*text;
	if (!walker->bad)
		walker->table.path = xstrdup(text);
	buffer_bytes(&walker->table.layout, span_of(text));
	return strlen(text) + 1;
}

static void put_head(struct walker *walker, uint32_t version, uint32_t stamp, uint32_t checksum)
{
	struct buffer *layout = &walker->table.layout;

	buffer_uint(layout, PROFBUF_COMPILER_GCC);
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
				(struct kind){ index, profbuf_gcc_rule(index) };
	walker->bad |= !walker->kind_count;
	put_kinds(walker);
}

/* Goes on from the version word. */
static void read_table(struct walker *walker, uint32_t version)
{
	unsigned int word = walker->elf->target.word;
	const struct profbuf_gcc_release *release = profbuf_gcc_release(version);
	uint64_t path, path_size, functions, count;
	uint32_t stamp, checksum;

	pointer(walker); /* libgcov's link to the next */
	stamp = field(walker, 4);
	checksum = release->has_checksum ? field(walker, 4) : 0;
	path = pointer(walker);
	path_size = read_path(walker, path);

	put_head(walker, version, stamp, checksum);
	read_kinds(walker, release->kinds);
	count = field(walker, 4);
	functions = pointer(walker);

	add_constant(walker, walker->address, walker->at - walker->address);
	add_constant(walker, path, path_size);
	if (count)
		add_constant(walker, functions, count * word);
	for (uint64_t i = 0; i < count && !walker->bad; i++) {
		walker->at = functions + i * word;
		read_function(walker, pointer(walker));
	}
}

/* The payload of the LAYOUT record that the firmware would send, made complete if it is not. */
static void put_plugin_layout(struct walker *walker, const char *path, uint64_t counters,
			      struct range fields)
{
	const uint8_t *bytes = elf_file_bytes(walker->elf, fields.address, fields.size);
	AUTO_FREE struct buffer sent = {};
	struct layout layout;

	buffer_bytes(&sent, span_of(path));
	buffer_uint(&sent, PROFBUF_COMPILER_PLUGIN);
	buffer_uint(&sent, counters);
	add_constant(walker, fields.address, fields.size);
	if (walker->bad)
		return;
	buffer_add(&sent, bytes, fields.size);
	walker->bad = !layout_parse(&(struct record){ .payload = buffer_span(&sent) }, &layout) ||
		      (layout.elf_key.size && !layout_complete(&layout, walker->elf)) ||
		      layout.width != walker->table.width;
	if (walker->bad)
		return;
	walker->table.path = span_text(layout.path);
	plugin_layout_write(&walker->table.layout, &layout);
}

static struct range read_range(struct walker *walker)
{
	uint64_t start = pointer(walker), end = pointer(walker);

	walker->bad |= end < start;
	return (struct range){ start, end - start };
}

/* Goes on from the magic word of a struct profbuf_plugin_table. */
static void read_plugin_table(struct walker *walker)
{
	static const struct kind sums = { PROFBUF_GCC_ARCS, PROFBUF_RULE_SUM };
	static const struct kind bit_sets = { PROFBUF_GCC_CONDITIONS, PROFBUF_RULE_OR };
	struct gcov_table *table = &walker->table;
	uint64_t order = field(walker, 1), words, bits, check;
	struct range counters, fields;
	const char *path;

	walker->at += 3; /* whether it is retained, and padding */
	words = field(walker, 4);
	bits = pointer(walker);
	counters = read_range(walker);
	fields = read_range(walker);
	check = pointer(walker);
	path = find_text(walker, walker->at);
	walker->bad |= order != 0 && order != 2 && order != 3;
	if (walker->bad)
		return;

	table->width = 1U << order;
	add_constant(walker, check, walker->elf->target.word);
	add_constant(walker, walker->address, walker->at + strlen(path) + 1 - walker->address);
	put_plugin_layout(walker, path, counters.size >> order, fields);
	add_counters(walker, sums, counters.address, counters.size >> order);
	/* The first range is that of the narrow counters, even if the linker has left none. */
	if (!table->counters.count)
		*append(table->counters) = (struct range){};
	add_counters(walker, bit_sets, bits, words);
	table->earlier_bits = (struct range){ bits + words * COUNTER_SIZE, words * COUNTER_SIZE };
}

static void table_free(struct gcov_table *table)
{
	free(table->path);
	buffer_free(&table->layout);
	free(table->constants.items);
	free(table->counters.items);
}

static struct range find_pointers(const struct elf_file *elf)
{
	const struct elf_symbol *start = elf_file_symbol(elf, "__start_profbuf_objects");
	const struct elf_symbol *stop = elf_file_symbol(elf, "__stop_profbuf_objects");

	if (start && stop)
		return (struct range){ start->address, stop->address - start->address };
	for_each(section, elf->sections)
		if (streq(section->name, "profbuf_objects"))
			return (struct range){ section->address, section->size };
	return (struct range){};
}

/* Returns false if the object is left out. */
static bool add_table(struct gcov_tables *tables, struct walker *walker, uint64_t slot)
{
	const char *file = walker->elf->path;
	struct gcov_table *table = &walker->table;
	uint32_t version;

	*table = (struct gcov_table){ .width = COUNTER_SIZE };
	walker->bad = false;
	walker->counters = 0;
	walker->at = slot;
	walker->address = pointer(walker);
	walker->at = walker->address;
	version = field(walker, 4);
	if (!walker->bad && version == PROFBUF_CLANG_TABLE) {
		diag_error(
			"%s: the object at 0x%" PRIx64
			" is from Clang, which leaves no table of its counters; call profbuf_dump(), or build with GCC",
			file, walker->address);
		return false;
	}
	if (!walker->bad && version != PROFBUF_PLUGIN_TABLE && !profbuf_gcc_release(version)) {
		diag_error(
			"%s: the object at 0x%" PRIx64
			" is from %s, which this profbuf does not know; build with a supported one",
			file, walker->address, compiler_name(PROFBUF_COMPILER_GCC, version).text);
		return false;
	}
	if (!walker->bad && version == PROFBUF_PLUGIN_TABLE)
		read_plugin_table(walker);
	else if (!walker->bad)
		read_table(walker, version);
	if (!walker->bad) {
		*append(tables->list) = *table;
		return true;
	}
	diag_error("%s: the table of %s at 0x%" PRIx64
		   " is malformed or past the limits; link again, with PROFBUF_LDFLAGS",
		   file, table->path ?: "an object", walker->address);
	table_free(table);
	return false;
}

void gcov_tables_read(struct gcov_tables *tables, const struct elf_file *elf)
{
	struct walker walker = {
		.elf = elf,
		.bytes_left = elf->contents.size,
		.counters_left = allowed_counters(elf->contents.size),
	};
	struct range pointers = find_pointers(elf);
	unsigned int word = elf->target.word;
	size_t failures = 0;

	*tables = (struct gcov_tables){};
	if (pointers.size && !elf_file_bytes(elf, pointers.address, pointers.size)) {
		diag_error("%s does not hold its list of objects; link again, with PROFBUF_LDFLAGS",
			   elf->path);
		return;
	}
	tables->pointers = pointers;
	for (uint64_t i = 0; i < pointers.size / word; i++) {
		failures += !add_table(tables, &walker, pointers.address + i * word);
		if (failures == MAX_FAILURES) {
			diag_error("%s: too many objects cannot be read, so the rest are left out",
				   elf->path);
			return;
		}
	}
}

void gcov_tables_free(struct gcov_tables *tables)
{
	for_each(table, tables->list)
		table_free(table);
	free(tables->list.items);
}
