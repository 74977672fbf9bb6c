// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/paths.h"
#include "lib/model/modules.h"

void modules_attach(struct selection *selection, const struct filter *filter)
{
	for (size_t i = 0; i < filter->module_count; i++) {
		char *id = span_hex(filter->modules[i].build_id);

		for (size_t j = 0; j < selection->build_count; j++) {
			struct build *build = &selection->builds[j];
			const struct elf_file *other = build->module;

			/* Of a stripped file and a whole one, the latter. */
			if (!(build->flags & PROFBUF_IMAGE_ELF_ADDRESSES) &&
			    !strcmp(build->id, id) &&
			    (!other || other->symbol_count < filter->modules[i].symbol_count))
				build->module = &filter->modules[i];
		}
		free(id);
	}
}

static bool is_used(const struct elf_file *module, const struct selection *selection,
		    struct findings *findings)
{
	for (size_t i = 0; i < selection->build_count; i++) {
		const struct build *build = &selection->builds[i];

		if (!build->module || span_compare(build->module->build_id, module->build_id))
			continue;
		if (build->superseded)
			findings_add(findings, FINDING_WARNING,
				     "%s is an older build of %s; choose it with --build %s",
				     module->path, build->name, build->id);
		return true;
	}
	return false;
}

static void refuse(const struct elf_file *module, const struct selection *selection,
		   struct findings *findings)
{
	const char *name = path_base_name(module->path);
	char *id = span_hex(module->build_id);

	findings_add(findings, FINDING_PARTIAL, "%s is no build that the capture holds (id %s)",
		     module->path, id);
	for (size_t i = 0; i < selection->build_count; i++) {
		const struct build *build = &selection->builds[i];
		size_t size = strlen(build->name);

		if (!strncmp(name, build->name, size) && name[size] == '.')
			findings_add(findings, FINDING_PARTIAL, "the capture has %s for %s",
				     *build->id ? build->id : "none", build->name);
	}
	findings_add(findings, FINDING_PARTIAL,
		     "give the .ko that the target loaded, or load this one and capture again");
	free(id);
}

bool modules_all_used(const struct filter *filter, const struct selection *const *selections,
		      size_t count, struct findings *findings)
{
	for (size_t i = 0; i < filter->module_count; i++) {
		size_t at = 0;

		while (at < count && !is_used(&filter->modules[i], selections[at], findings))
			at++;
		if (at == count) {
			refuse(&filter->modules[i], selections[0], findings);
			return false;
		}
	}
	return true;
}

static struct span name_of(const struct elf_symbol *symbol)
{
	return (struct span){ (const uint8_t *)symbol->name, strlen(symbol->name) };
}

static int by_name(const void *a, const void *b)
{
	return span_compare(name_of(a), name_of(b));
}

static int has_name(const void *key, const void *element)
{
	return span_compare(*(const struct span *)key, name_of(element));
}

/*
 * The kernel moves each section whole, so one function that the capture names gives its start.
 * Returns a place for each section, with no build where there is no such function. A name that
 * the file has twice proves nothing.
 */
static struct place *find_anchors(const struct elf_file *module, const struct symbol *seen,
				  size_t seen_count)
{
	struct place *anchors = xcalloc(module->section_count, sizeof(*anchors));
	size_t count = module->symbol_count;
	struct elf_symbol *sorted = xcalloc(count, sizeof(*sorted));

	for (size_t i = 0; i < count; i++)
		sorted[i] = module->symbols[i];
	sort_array(sorted, count, by_name);
	for (size_t i = 0; i < seen_count; i++) {
		const struct elf_symbol *symbol =
			bsearch(&seen[i].name, sorted, count, sizeof(*sorted), has_name);
		const struct elf_section *section =
			symbol ? elf_file_section(module, symbol->address, 1) : NULL;
		struct place start = seen[i].start;

		if (!section || (symbol > sorted && !by_name(symbol - 1, symbol)) ||
		    (symbol + 1 < sorted + count && !by_name(symbol, symbol + 1)) ||
		    start.offset < symbol->address - section->address)
			continue;
		start.offset -= symbol->address - section->address;
		anchors[section - module->sections] = start;
	}
	free(sorted);
	return anchors;
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static uint32_t kind_of(const struct elf_file *module, const struct elf_section *section)
{
	return starts_with(section->name, ".init") ||
			       (module->permanent && starts_with(section->name, ".exit")) ?
		       PROFBUF_SECTION_INIT :
		       PROFBUF_SECTION_TEXT;
}

/* The loader fills the stubs of several machines, and older ones drop a permanent module's exit. */
static bool is_resized(const struct elf_file *module, const struct elf_section *section)
{
	const char *name = section->name;

	return starts_with(name, ".plt") || starts_with(name, ".stubs") ||
	       !strcmp(name, ".init.plt") || strstr(name, ".ftrace_trampoline") ||
	       (module->permanent && starts_with(name, ".exit"));
}

/*
 * The loader lays the sections of each kind end to end, in the file's order. That places those
 * with no anchor, unless a size before them is unknown or the next anchor contradicts it.
 */
static void lay_out(const struct build *build, uint32_t kind, const struct place *anchors,
		    struct placements *placements)
{
	const struct elf_file *module = build->module;
	size_t proven = placements->count;
	bool known = true;
	uint64_t end = 0;

	for (size_t i = 0; i < module->section_count; i++) {
		const struct elf_section *section = &module->sections[i];
		struct place start = { build, kind, end };

		if (kind_of(module, section) != kind)
			continue;
		start.offset +=
			(section->alignment - end % section->alignment) % section->alignment;
		if (anchors[i].build) {
			if (known && place_compare(&start, &anchors[i]))
				placements->count = proven;
			start = anchors[i];
			known = true;
			proven = placements->count + 1;
		} else if (is_resized(module, section)) {
			known = false;
		}
		if (known)
			*append(placements->list, placements->count) =
				(struct placement){ section, start };
		end = start.offset + section->size;
	}
}

void modules_place(const struct build *build, struct symbols *symbols, size_t first,
		   struct placements *placements)
{
	const struct elf_file *module = build->module;
	size_t seen = symbols->count - first, at = placements->count;
	struct place *starts = find_anchors(module, seen ? symbols->list + first : NULL, seen);

	lay_out(build, PROFBUF_SECTION_TEXT, starts, placements);
	lay_out(build, PROFBUF_SECTION_INIT, starts, placements);
	memset(starts, 0, module->section_count * sizeof(*starts));
	for (; at < placements->count; at++)
		starts[placements->list[at].section - module->sections] =
			placements->list[at].start;

	for (size_t i = 0; i < module->function_count; i++) {
		const struct elf_symbol *function = &module->functions[i];
		const struct elf_section *section = elf_file_section(module, function->address, 1);
		struct place start = starts[section - module->sections];

		start.offset += function->address - section->address;
		/* A label has no size of its own, and a stripped file would stretch it. */
		if (start.build && function->type == STT_FUNC)
			*append(symbols->list, symbols->count) =
				(struct symbol){ start, function->size, name_of(function), true };
	}
	free(starts);
}
