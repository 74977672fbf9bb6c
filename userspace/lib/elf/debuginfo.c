// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/base/alloc.h"
#include "lib/elf/debuginfo.h"
#include "lib/stream/record.h"

/* The linker moves the DWARF of a function that it discards to 0, or to 1. */
#define LAST_DISCARDED 1

/* In bytes: a BTI, and the two instructions that ftrace patches. */
#define LONGEST_PATCH_AREA 12

/* libdw's own index needs .debug_aranges, which Clang leaves out. */
struct code_range {
	uint64_t start, end;
	Dwarf_Die function;
};

static int add_ranges(Dwarf_Die *function, void *context)
{
	struct debuginfo *info = context;
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(function, at, &base, &start, &end)) > 0;)
		if (start < end)
			*append(info->ranges, info->range_count) =
				(struct code_range){ start, end, *function };
	return DWARF_CB_OK;
}

static int by_start(const void *a, const void *b)
{
	const struct code_range *x = a, *y = b;

	return compare_numbers(x->start, y->start);
}

const char *debuginfo_open(struct debuginfo *info, const char *path)
{
	/* Unlike the standard search for separate DWARF, this one never asks a server. */
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_build_id_find_debuginfo,
		.section_address = dwfl_offline_section_address,
	};
	const unsigned char *id = NULL;
	Dwarf_Die *unit = NULL;
	struct stat status;
	GElf_Addr unused;
	GElf_Ehdr header;
	int size;

	*info = (struct debuginfo){ .path = path };
	if (stat(path, &status))
		return strerror(errno);
	if (!S_ISREG(status.st_mode))
		return "it is not a regular file";
	info->session = must(dwfl_begin(&callbacks));
	info->module = dwfl_report_offline(info->session, "", path, -1);
	if (!info->module || dwfl_report_end(info->session, NULL, NULL) ||
	    !gelf_getehdr(dwfl_module_getelf(info->module, &unused), &header))
		return dwfl_errmsg(-1);
	info->relocatable = header.e_type == ET_REL;
	size = dwfl_module_build_id(info->module, &id, &unused);
	info->id = span_hex((struct span){ id, size > 0 ? size : 0 });

	while ((unit = dwfl_module_nextcu(info->module, unit, &info->bias)))
		dwarf_getfuncs(unit, add_ranges, info, 0);
	sort_array(info->ranges, info->range_count, by_start);
	return NULL;
}

void debuginfo_close(struct debuginfo *info)
{
	dwfl_end(info->session);
	free(info->ranges);
	free(info->id);
}

/* GCC 12 for arm64 starts a function's DWARF after the room that it leaves for ftrace. */
static bool starts_late(const struct debuginfo *info, const struct code_range *range,
			uint64_t start)
{
	GElf_Off depth;
	GElf_Sym symbol;

	return range->start - start <= LONGEST_PATCH_AREA &&
	       dwfl_module_addrinfo(info->module, range->start + info->bias, &depth, &symbol, NULL,
				    NULL, NULL) &&
	       depth == range->start - start;
}

/* Moves an @address that is in such room to the first that the DWARF describes. */
static bool find_function(const struct debuginfo *info, uint64_t start, uint64_t *address,
			  Dwarf_Die *function)
{
	size_t low = 0, high = info->range_count;
	const struct code_range *range;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (info->ranges[middle].start <= *address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < info->range_count && starts_late(info, &info->ranges[low], start))
		*address = info->ranges[low++].start;
	if (!low)
		return false;
	range = &info->ranges[low - 1];
	*function = range->function;
	return *address < range->end && (range->start > LAST_DISCARDED || range->start == start);
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static uint64_t number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) ? 0 : number;
}

static char *full_path(Dwarf_Die *unit, const char *file)
{
	const char *folder = text_of(unit, DW_AT_comp_dir);

	if (!file)
		return NULL;
	return *file == '/' || !folder ? must(strdup(file)) : xasprintf("%s/%s", folder, file);
}

/* With LTO, the attribute may belong to another unit than @die does. */
static char *file_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word number;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return full_path(&unit, dwarf_filesrc(files, number, NULL, NULL));
}

static struct source_line *enter(struct origin *origin, Dwarf_Die *function)
{
	struct source_line *line = append(origin->lines, origin->count);
	const char *name = text_of(function, DW_AT_linkage_name);

	if (!name)
		name = text_of(function, DW_AT_name);
	memmove(origin->lines + 1, origin->lines, (line - origin->lines) * sizeof(*line));
	*origin->lines = (struct source_line){
		.function = name ? name : "<inlined>",
		.first_line = number_of(function, DW_AT_decl_line),
	};
	return origin->lines;
}

/* Moves @scope to its child that holds @address. */
static bool descend(Dwarf_Die *scope, uint64_t address)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (dwarf_haspc(&child, address) > 0) {
			*scope = child;
			return true;
		}
	}
	return false;
}

struct origin debuginfo_find(const struct debuginfo *info, uint64_t start, uint64_t address)
{
	struct origin origin = {};
	struct source_line *line;
	Dwarf_Die scope, unit;
	Dwarf_Line *row;
	int number;

	if (!find_function(info, start, &address, &scope))
		return origin;
	line = enter(&origin, &scope);
	while (descend(&scope, address)) {
		if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
			continue;
		line->file = file_of(&scope, DW_AT_call_file);
		line->line = number_of(&scope, DW_AT_call_line);
		line = enter(&origin, &scope);
	}
	row = dwarf_getsrc_die(dwarf_diecu(&scope, &unit, NULL, NULL), address);
	if (!dwarf_lineno(row, &number)) {
		line->file = full_path(&unit, dwarf_linesrc(row, NULL, NULL));
		line->line = (unsigned int)number;
	}
	return origin;
}

struct origin debuginfo_definition(const struct debuginfo *info, uint64_t start)
{
	struct origin origin = {};
	uint64_t address = start;
	Dwarf_Die function;

	if (find_function(info, start, &address, &function)) {
		struct source_line *line = enter(&origin, &function);

		line->file = file_of(&function, DW_AT_decl_file);
		line->line = line->first_line;
	}
	return origin;
}

void origin_free(struct origin *origin)
{
	for (size_t i = 0; i < origin->count; i++)
		free(origin->lines[i].file);
	free(origin->lines);
}
