// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "lib/elf/cost.h"
#include "lib/elf/replica.h"

static void add_extent(struct footprint *footprint, const struct elf_file *elf,
		       struct extent extent)
{
	const struct elf_section *section = elf_file_section(elf, extent.address, extent.size);

	if (section && section->flags & SHF_WRITE)
		footprint->ram += extent.size;
	if (section && section->data)
		footprint->flash += extent.size;
}

static void add_table(struct cost *cost, const struct elf_file *elf, const struct table *table)
{
	for (size_t i = 0; i < table->part_count; i++)
		add_extent(&cost->tables, elf, table->parts[i]);
	for (size_t i = 0; i < table->counter_count; i++) {
		add_extent(&cost->counters, elf, table->counters[i]);
		cost->counter_count += table->counters[i].size / table_width(table, i);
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
static void add_library(struct cost *cost, const struct elf_file *elf)
{
	static const char *const names[] = { "profbuf_*", "__gnu_mcount_nc", "_mcount", "mcount",
					     NULL };
	static const char *const files[] = {
		"arcs.c",	  "encoder.c", "export.c",	 "hooks.c",  "hosted.c",
		"mcount.c",	  "object.c",  "samples.c",	 "sinks.c",  "table.c",
		"table_source.c", "bare.c",    "source.c",	 "scopes.c", "stacks.c",
		"timing.c",	  "values.c",  "value_source.c", "count.c",  NULL,
	};

	if (!elf_file_symbol(elf, "profbuf_init"))
		return;
	for (size_t i = 0; i < elf->symbol_count; i++) {
		const struct elf_symbol *symbol = &elf->symbols[i];

		if (fnmatch("__gcov*", symbol->name, 0) &&
		    (matches(symbol->name, names) || matches(symbol->file, files)))
			add_extent(&cost->library, elf,
				   (struct extent){ symbol->address, symbol->size });
	}
}

static uint64_t read_constant(const void *context, struct extent counter)
{
	(void)counter;
	return *(const uint64_t *)context;
}

static uint64_t measure_dump(const struct elf_file *elf, const struct tables *tables,
			     enum profbuf_form form, uint64_t count)
{
	struct buffer stream = {};
	uint64_t size;

	replica_write(&stream, form, elf, tables, read_constant, &count);
	size = stream.size;
	buffer_free(&stream);
	return size;
}

void cost_measure(struct cost *cost, const struct elf_file *elf, struct findings *findings)
{
	struct tables tables;

	tables_read(&tables, elf, findings);
	*cost = (struct cost){
		.objects = tables.count,
		.binary.idle = measure_dump(elf, &tables, PROFBUF_BINARY, 0),
		.binary.busy = measure_dump(elf, &tables, PROFBUF_BINARY, BUSY_COUNT),
		.text.idle = measure_dump(elf, &tables, PROFBUF_TEXT, 0),
		.text.busy = measure_dump(elf, &tables, PROFBUF_TEXT, BUSY_COUNT),
	};
	add_extent(&cost->tables, elf, tables.pointers);
	for (size_t i = 0; i < tables.count; i++)
		add_table(cost, elf, &tables.list[i]);
	add_library(cost, elf);
	for (size_t i = 0; i < elf->section_count; i++)
		add_extent(&cost->whole, elf,
			   (struct extent){ elf->sections[i].address, elf->sections[i].size });
	tables_free(&tables);
}
