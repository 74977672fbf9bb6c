// SPDX-License-Identifier: GPL-2.0
/*
 * Measures what instrumentation costs a firmware, as far as its ELF file shows: the RAM and
 * flash of the counters, the tables and profbuf's library, and the size of a dump.
 */
#include <fnmatch.h>

#include "lib/analysis/analysis.h"

static void add_range(struct footprint *footprint, const struct elf_file *elf, struct range range)
{
	const struct elf_section *section = elf_file_section(elf, range.address, range.size);

	if (section && section->flags & SHF_WRITE)
		footprint->ram += range.size;
	if (section && section->data)
		footprint->flash += range.size;
}

static void add_table(struct firmware_cost *cost, const struct gcov_table *table)
{
	for_each(range, table->constants)
		add_range(&cost->tables, cost->elf, *range);
	for_each(range, table->counters) {
		add_range(&cost->counters, cost->elf, *range);
		cost->counter_count += range->size / counter_width(table, range);
	}
	cost->counters.ram += table->unsent + table->earlier_bits.size;
	cost->counter_count += table->unsent / COUNTER_SIZE;
}

static bool matches(const char *text, const char *const *globs)
{
	while (*globs && fnmatch(*globs, text, 0))
		globs++;
	return *globs;
}

/* A static symbol is known only by the last part of its source file's name. */
static void add_library(struct firmware_cost *cost)
{
	static const char *const names[] = { "profbuf_*", "__gnu_mcount_nc", "_mcount", "mcount",
					     NULL };
	static const char *const files[] = { LIBRARY_FILES NULL }; /* from the makefile */

	if (!elf_file_symbol(cost->elf, "profbuf_init"))
		return;
	for_each(symbol, cost->elf->symbols)
		if (!starts_with(symbol->name, "__gcov") &&
		    (matches(symbol->name, names) || matches(symbol->file, files)))
			add_range(&cost->library, cost->elf,
				  (struct range){ symbol->address, symbol->size });
}

static uint64_t read_constant(const void *context, struct range counter)
{
	return *(const uint64_t *)context;
}

static struct dump_size measure_dump(const struct elf_file *elf, const struct gcov_tables *tables,
				     enum profbuf_form form)
{
	const struct ram_records none = {};
	AUTO_FREE struct buffer idle = {};
	AUTO_FREE struct buffer busy = {};

	ram_snapshot_write(&idle, form, elf, tables, none, read_constant, &(uint64_t){ 0 });
	ram_snapshot_write(&busy, form, elf, tables, none, read_constant,
			   &(uint64_t){ BUSY_COUNT });
	return (struct dump_size){ idle.size, busy.size };
}

struct firmware_cost firmware_cost(const struct elf_file *elf)
{
	CLEANUP(gcov_tables_free) struct gcov_tables tables = {};
	struct firmware_cost cost = { .elf = elf };

	gcov_tables_read(&tables, elf);
	cost.objects = tables.list.count;
	cost.binary = measure_dump(elf, &tables, PROFBUF_BINARY);
	cost.text = measure_dump(elf, &tables, PROFBUF_TEXT);
	add_range(&cost.tables, elf, tables.pointers);
	for_each(table, tables.list)
		add_table(&cost, table);
	add_library(&cost);
	for_each(section, elf->sections)
		add_range(&cost.whole, elf, (struct range){ section->address, section->size });
	return cost;
}
