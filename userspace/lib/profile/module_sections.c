// SPDX-License-Identifier: GPL-2.0
/*
 * Works out where the kernel's loader put each section of a .ko file, so that the file's
 * symbols and DWARF can describe the addresses in a capture.
 */
#include "lib/profile/profile.h"

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct elf_symbol *)left)->name,
		      ((const struct elf_symbol *)right)->name);
}

/*
 * The kernel moves each section whole, so one function that the capture names gives its start.
 * Returns a location for each section, with no build where there is no such function. A name that
 * the file has twice proves nothing.
 */
static struct location *find_known_starts(const struct elf_file *module, struct symbols recorded)
{
	struct location *starts = xcalloc(module->sections.count, sizeof(*starts));
	AUTO_FREE struct elf_symbols sorted = {};

	array_copy(sorted, module->symbols);
	array_sort(sorted, by_name);
	for_each(seen, recorded) {
		AUTO_FREE char *name = span_text(seen->name);
		const struct elf_symbol *symbol =
			array_find(sorted, &(struct elf_symbol){ name }, by_name);
		const struct elf_section *section =
			symbol ? elf_file_section(module, symbol->address, 1) : NULL;
		struct location start = seen->start;

		if (!section || (symbol > sorted.items && !by_name(symbol - 1, symbol)) ||
		    (symbol < array_last(sorted) && !by_name(symbol, symbol + 1)) ||
		    start.offset < symbol->address - section->address)
			continue;
		start.offset -= symbol->address - section->address;
		starts[section - module->sections.items] = start;
	}
	return starts;
}

static bool is_unused_exit(const struct elf_file *module, const struct elf_section *section)
{
	return module->permanent && starts_with(section->name, ".exit");
}

static uint32_t kind_of(const struct elf_file *module, const struct elf_section *section)
{
	bool init = starts_with(section->name, ".init") || is_unused_exit(module, section);

	return init ? PROFBUF_SECTION_INIT : PROFBUF_SECTION_TEXT;
}

/* The loader fills the stubs of several machines, and older ones drop a permanent module's exit. */
static bool is_resized(const struct elf_file *module, const struct elf_section *section)
{
	const char *name = section->name;

	return starts_with(name, ".plt") || starts_with(name, ".stubs") ||
	       streq(name, ".init.plt") || strstr(name, ".ftrace_trampoline") ||
	       is_unused_exit(module, section);
}

/*
 * The loader lays the sections of each kind end to end, in the file's order. That places those
 * with no known start, unless a size before them is unknown or the next start contradicts it.
 */
static void lay_out(const struct build *build, uint32_t kind, const struct location *starts,
		    struct placements *placements)
{
	const struct elf_file *module = build->module;
	size_t proven = placements->count;
	bool known = true;
	uint64_t end = 0;

	for_each(section, module->sections) {
		const struct location *seen = &starts[section - module->sections.items];
		struct location start = { build, kind, roundup(end, section->alignment) };

		if (kind_of(module, section) != kind)
			continue;
		if (seen->build) {
			if (known && location_compare(&start, seen))
				placements->count = proven;
			start = *seen;
			known = true;
			proven = placements->count + 1;
		} else if (is_resized(module, section)) {
			known = false;
		}
		if (known)
			*append(*placements) = (struct placement){ section, start };
		end = start.offset + section->size;
	}
}

void module_place(const struct build *build, struct symbols recorded, struct symbols *symbols,
		  struct placements *placements)
{
	const struct elf_file *module = build->module;
	const struct elf_section *sections = module->sections.items;
	AUTO_FREE struct location *starts = find_known_starts(module, recorded);
	size_t first = placements->count;

	lay_out(build, PROFBUF_SECTION_TEXT, starts, placements);
	lay_out(build, PROFBUF_SECTION_INIT, starts, placements);
	memset(starts, 0, module->sections.count * sizeof(*starts));
	for (size_t i = first; i < placements->count; i++)
		starts[placements->items[i].section - sections] = placements->items[i].start;

	for_each(function, module->functions) {
		const struct elf_section *section = elf_file_section(module, function->address, 1);
		struct location start = starts[section - sections];

		start.offset += function->address - section->address;
		/* A label has no size of its own, and a stripped file would stretch it. */
		if (start.build && function->type == STT_FUNC)
			*append(*symbols) = (struct symbol){ start, function->size,
							     span_of(function->name), true };
	}
}
