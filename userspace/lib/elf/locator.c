// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/paths.h"
#include "lib/elf/locator.h"

/* Code that lies in one piece both on the target and in a file. */
struct region {
	struct place start;
	uint64_t size;
	const struct debuginfo *file;
	uint64_t address; /* of @start, in the file's DWARF */
};

struct file_symbol {
	struct span name;
	uint64_t address;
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

/* Without the suffix that tells equal names in a graph apart. */
static struct span bare_name(const char *name)
{
	return (struct span){ (const uint8_t *)name, strcspn(name, "@") };
}

static int by_name(const void *a, const void *b)
{
	const struct file_symbol *x = a, *y = b;

	return span_compare(x->name, y->name);
}

/* The functions whose name no other has, by name. */
static struct file_symbol *unique_symbols(const struct debuginfo *file, size_t *kept)
{
	int all = dwfl_module_getsymtab(file->module);
	struct file_symbol *list = NULL;
	size_t count = 0;

	for (int i = 0; i < all; i++) {
		GElf_Addr address;
		GElf_Sym raw;
		const char *name =
			dwfl_module_getsym_info(file->module, i, &raw, &address, NULL, NULL, NULL);

		if (name && GELF_ST_TYPE(raw.st_info) == STT_FUNC)
			*append(list, count) = (struct file_symbol){ bare_name(name), address };
	}
	sort_array(list, count, by_name);
	*kept = 0;
	for (size_t first = 0, end = 1; first < count; end++) {
		if (end < count && !by_name(&list[first], &list[end]))
			continue;
		if (end - first == 1)
			list[(*kept)++] = list[first];
		first = end;
	}
	return list;
}

/*
 * The kernel packs a module's sections as it sees fit, but moves each one whole. So
 * one function with a name of its own places all the others in its section.
 */
static void place_sections(struct locator *locator, const struct debuginfo *file,
			   const struct build *build, const struct call_graph *graph)
{
	uint64_t thumb = build->target.machine == EM_ARM;
	size_t count;
	struct file_symbol *symbols = unique_symbols(file, &count);

	for (size_t i = 0; count && i < graph->function_count; i++) {
		const struct place *start = &graph->functions[i].start;
		const struct file_symbol key = { .name = bare_name(graph->functions[i].name) };
		const struct file_symbol *symbol;
		Dwarf_Addr address, depth, bias;
		GElf_Shdr header;

		if (start->build != build || find_region(locator, start))
			continue;
		symbol = bsearch(&key, symbols, count, sizeof(*symbols), by_name);
		if (!symbol)
			continue;
		address = symbol->address & ~thumb;
		depth = address;
		if (gelf_getshdr(dwfl_module_address_section(file->module, &depth, &bias), &header))
			*append(locator->regions, locator->region_count) = (struct region){
				.start = { build, start->section, start->offset - depth },
				.size = header.sh_size,
				.file = file,
				.address = address - depth - file->bias,
			};
	}
	free(symbols);
}

static void refuse(const struct debuginfo *file, const struct selection *selection,
		   struct findings *findings)
{
	findings_add(findings, FINDING_PARTIAL, "%s is no build that the capture holds (id %s)",
		     file->path, file->id);
	for (size_t i = 0; i < selection->build_count; i++) {
		const struct build *build = &selection->builds[i];
		size_t size = strlen(build->name);
		const char *name = path_base_name(file->path);

		if (!strncmp(name, build->name, size) && name[size] == '.')
			findings_add(findings, FINDING_PARTIAL, "the capture has %s for %s",
				     *build->id ? build->id : "none", build->name);
	}
	findings_add(findings, FINDING_PARTIAL,
		     "give the .ko that the target loaded, or load this one and capture again");
}

static bool bind_file(struct locator *locator, const struct debuginfo *file,
		      const struct selection *selection, const struct call_graph *graph,
		      struct findings *findings)
{
	bool found = false;

	for (size_t i = 0; i < selection->build_count; i++) {
		const struct build *build = &selection->builds[i];

		if (!file->relocatable && build->elf)
			*append(locator->regions, locator->region_count) =
				(struct region){ { .build = build }, UINT64_MAX, file, 0 };
		else if (file->relocatable && !strcmp(file->id, build->id))
			place_sections(locator, file, build, graph);
		else
			continue;
		found = true;
		if (build->superseded)
			findings_add(findings, FINDING_WARNING,
				     "%s is an older build of %s; choose it with --build %s",
				     file->path, build->name, build->id);
	}
	return found;
}

bool locator_bind(struct locator *locator, const struct selection *selection,
		  const struct call_graph *graph, struct findings *findings)
{
	for (size_t i = 0; i < locator->file_count; i++) {
		const struct debuginfo *file = &locator->files[i];

		if (!bind_file(locator, file, selection, graph, findings)) {
			refuse(file, selection, findings);
			return false;
		}
		if (!file->range_count)
			findings_add(
				findings, FINDING_WARNING,
				"%s has no DWARF, so it adds no files or lines; build it with -g, and do not strip it",
				file->path);
	}
	return true;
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
