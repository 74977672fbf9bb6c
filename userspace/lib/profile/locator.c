// SPDX-License-Identifier: GPL-2.0
/*
 * Takes the addresses of a call graph to source lines, through the DWARF in the ELF files
 * that the user has given for its images.
 */
#include "lib/profile/profile.h"

/* Code that lies in one piece both on the target and in a file. */
struct region {
	struct location start;
	uint64_t size;
	const struct debuginfo *file;
	uint64_t address; /* of @start, in the file's DWARF */
};

static void open_file(struct locator *locator, const struct elf_file *elf)
{
	struct debuginfo *file = append(locator->files);
	const char *error = debuginfo_open(file, elf);
	const char *missing = elf->has_dwarf || elf->debug ? file->missing : elf->debug_link;

	if (error)
		die("cannot use --elf %s: %s", elf->path, error);
	if (missing)
		diag_warning(
			"%s keeps DWARF in %s, so files and lines are missing; put that build's file back",
			elf->path, missing);
	else if (!file->ranges.count)
		diag_warning(
			"%s has no DWARF, so it adds no files or lines; build it with -g, and do not strip it",
			elf->path);
}

static void add_regions(struct locator *locator, const struct debuginfo *file,
			const struct profile *profile)
{
	for_each(build, profile->selection->builds)
		if (build->elf == file->elf)
			*append(locator->regions) =
				(struct region){ { build }, UINT64_MAX, file, 0 };
	for_each(placed, profile->graph.placements)
		if (placed->start.build->module == file->elf)
			*append(locator->regions) =
				(struct region){ placed->start, placed->section->size, file,
						 debuginfo_section(file, placed->section) };
}

void locator_init(struct locator *locator, const struct profile *profile)
{
	const struct filter *filter = &profile->selection->filter;

	*locator = (struct locator){};
	for_each_value(program, filter->programs)
		open_file(locator, program);
	for_each_value(module, filter->modules)
		open_file(locator, module);
	for_each(file, locator->files)
		if (file->ranges.count)
			add_regions(locator, file, profile);
}

void locator_free(struct locator *locator)
{
	for_each(file, locator->files)
		debuginfo_close(file);
	free(locator->files.items);
	free(locator->regions.items);
}

/* With no @offset, gives the head of the function. */
static struct inline_stack locate(const struct locator *locator, const struct function *function,
				  const uint64_t *offset)
{
	const struct location *start = &function->start;
	struct inline_stack stack = {};

	for_each(region, locator->regions) {
		uint64_t shift = region->address - region->start.offset;

		if (region->start.build != start->build ||
		    region->start.section != start->section ||
		    start->offset - region->start.offset >= region->size)
			continue;
		if (offset)
			stack = debuginfo_find(region->file, start->offset + shift,
					       *offset + shift);
		else
			stack = debuginfo_definition(region->file, start->offset + shift);
		break;
	}
	if (!stack.count)
		*append(stack) = (struct source_line){};
	array_last(stack)->function = function->name;
	return stack;
}

struct inline_stack locator_find(const struct locator *locator, const struct function *function,
				 uint64_t offset)
{
	return locate(locator, function, &offset);
}

struct inline_stack locator_definition(const struct locator *locator,
				       const struct function *function)
{
	return locate(locator, function, NULL);
}
