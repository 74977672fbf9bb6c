// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the features that a firmware has started, by their pointers in profbuf_hooks, and has
 * each read from the dumps of its memory. A feature is read whole or not at all.
 */
#include "lib/capture/ram_reader.h"

typedef void feature_reader(struct ram_reader *reader, uint64_t state);

/* Returns 0 if there is none. Link-time optimisation may add a suffix to its name. */
static uint64_t find_variable(const struct elf_file *elf, const char *name)
{
	for_each(symbol, elf->symbols)
		if (starts_with(symbol->name, name) && strchr(".", symbol->name[strlen(name)]))
			return symbol->address;
	return 0;
}

static void drop_records(struct ram_records *records, size_t kept)
{
	while (records->count > kept)
		buffer_free(&records->items[--records->count].payload);
}

static void read_feature(struct ram_reader *reader, const char *what, feature_reader *read,
			 uint64_t pointer)
{
	size_t before = reader->result->records.count;
	uint64_t state = ram_number(reader, pointer, reader->elf->target.word);

	if (state)
		read(reader, state);
	if (reader->foreign)
		diag_error("the dump's table of %s is from another build than %s, or overwritten",
			   what, reader->elf->path);
	else if (reader->lacking)
		diag_error(
			"the dump does not cover the table of %s; 'profbuf merge --missing' lists what to add",
			what);
	if (reader->foreign || reader->lacking)
		drop_records(&reader->result->records, before);
	else if (state)
		reader->result->found = true;
	reader->foreign = reader->lacking = false;
}

/* For a feature whose pointer is a variable of its own. */
static void read_if_linked(struct ram_reader *reader, const char *what, feature_reader *read,
			   const char *variable)
{
	uint64_t pointer = find_variable(reader->elf, variable);

	if (pointer)
		read_feature(reader, what, read, pointer);
}

static void read_hooks(struct ram_reader *reader, uint64_t hooks)
{
	uint64_t self = ram_word(reader, hooks, "hooks_self");

	if (reader->lacking)
		diag_warning("the dump does not cover profbuf_hooks at 0x%" PRIx64
			     ", so any calls, samples and times are left out",
			     hooks);
	else if (self && self != hooks)
		diag_error(
			"the dump does not have the profbuf_hooks of %s: it is from another build or address, or from before start-up",
			reader->elf->path);
	if (self != hooks)
		return;
	read_feature(reader, "calls", ram_read_table, hooks + ram_fact(reader, "hooks_arcs"));
	read_feature(reader, "samples", ram_read_table, hooks + ram_fact(reader, "hooks_samples"));
	read_feature(reader, "timed calls", ram_read_timing,
		     hooks + ram_fact(reader, "hooks_timing"));
	read_feature(reader, "scopes", ram_read_scopes, hooks + ram_fact(reader, "hooks_scopes"));
	read_if_linked(reader, "tasks", ram_read_tasks, "profbuf_tasks");
	read_if_linked(reader, "packed samples", ram_read_packed, "profbuf_packed");
	read_if_linked(reader, "gaps between samples", ram_read_pace, "profbuf_pace");
	read_if_linked(reader, "stacks", ram_read_tree, "profbuf_tree");
	if (ram_word(reader, hooks, "hooks_pool"))
		diag_warning(
			"value profiles are not read from memory; send them with profbuf_dump()");
}

void ram_tables_read(struct ram_tables *tables, struct ram_dumps dumps, const struct elf_file *elf)
{
	uint64_t hooks = find_variable(elf, "profbuf_hooks");
	struct ram_reader reader;

	*tables = (struct ram_tables){};
	ram_reader_init(&reader, tables, dumps, elf);
	if (hooks && ram_fact(&reader, "hooks_self"))
		read_hooks(&reader, hooks);
	else if (hooks && elf_file_symbol(elf, "profbuf_hooks_start"))
		diag_warning(
			"%s does not say how its tables are laid out, so any calls, samples and times are left out; build it with this profbuf, and keep its local symbols",
			elf->path);
	free(reader.facts.items);
}

void ram_tables_free(struct ram_tables *tables)
{
	drop_records(&tables->records, 0);
	free(tables->records.items);
	free(tables->lacking.items);
}
