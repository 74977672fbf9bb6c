// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/elf/locator.h"

/* Code that lies in one piece both on the target and in a file. */
struct region {
	struct place start;
	uint64_t size;
	const struct debuginfo *file;
	uint64_t address; /* of @start, in the file's DWARF */
};

static const struct region *find_region(const struct locator *locator, const struct place *place)
{
	for (size_t i = 0; i < locator->region_count; i++) {
		const struct region *region = &locator->regions[i];

		if (region->start.build == place->build &&
		    region->start.section == place->section &&
		    place->offset - region->start.offset < region->size)
			return region;
	}
	return NULL;
}

static void add_regions(struct locator *locator, const struct debuginfo *file,
			const struct selection *selection, const struct call_graph *graph)
{
	for (size_t i = 0; i < selection->build_count; i++)
		if (selection->builds[i].elf == file->elf)
			*append(locator->regions, locator->region_count) = (struct region){
				{ .build = &selection->builds[i] }, UINT64_MAX, file, 0
			};
	for (size_t i = 0; i < graph->placements.count; i++) {
		const struct placement *placed = &graph->placements.list[i];

		if (placed->start.build->module == file->elf)
			*append(locator->regions, locator->region_count) =
				(struct region){ placed->start, placed->section->size, file,
						 debuginfo_section(file, placed->section) };
	}
}

static void report_gaps(const struct debuginfo *file, struct findings *findings)
{
	const struct elf_file *elf = file->elf;
	const char *missing = elf->has_dwarf || elf->debug ? file->missing : elf->debug_link;

	if (missing)
		findings_add(
			findings, FINDING_WARNING,
			"%s keeps DWARF in %s, so files and lines are missing; put that build's file back",
			elf->path, missing);
	else if (!file->range_count)
		findings_add(
			findings, FINDING_WARNING,
			"%s has no DWARF, so it adds no files or lines; build it with -g, and do not strip it",
			elf->path);
}

void locator_bind(struct locator *locator, const struct selection *selection,
		  const struct call_graph *graph, struct findings *findings)
{
	for (size_t i = 0; i < locator->file_count; i++) {
		report_gaps(&locator->files[i], findings);
		if (locator->files[i].range_count)
			add_regions(locator, &locator->files[i], selection, graph);
	}
}

void locator_free(struct locator *locator)
{
	for (size_t i = 0; i < locator->file_count; i++)
		debuginfo_close(&locator->files[i]);
	free(locator->files);
	free(locator->regions);
}

static uint64_t address_of(const struct region *region, uint64_t offset)
{
	return region->address + (offset - region->start.offset);
}

static struct origin named(struct origin origin, const struct function *function)
{
	if (!origin.count)
		*append(origin.lines, origin.count) = (struct source_line){};
	origin.lines[origin.count - 1].function = function->name;
	return origin;
}

struct origin locator_find(const struct locator *locator, const struct function *function,
			   uint64_t offset)
{
	const struct region *region = find_region(locator, &function->start);
	struct origin origin = {};

	if (region)
		origin = debuginfo_find(region->file, address_of(region, function->start.offset),
					address_of(region, offset));
	return named(origin, function);
}

struct origin locator_definition(const struct locator *locator, const struct function *function)
{
	const struct region *region = find_region(locator, &function->start);
	struct origin origin = {};

	if (region)
		origin = debuginfo_definition(region->file,
					      address_of(region, function->start.offset));
	return named(origin, function);
}
