// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the source file, the line and the inlined functions at an address, from the DWARF of
 * one ELF file. libdwfl also finds that file's separate debug file.
 */
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <sys/mman.h>

#include "lib/format/elf_file.h"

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
			*append(info->ranges) = (struct code_range){ start, end, *function };
	return DWARF_CB_OK;
}

static int by_start(const void *a, const void *b)
{
	const struct code_range *x = a, *y = b;

	return cmp_int(x->start, y->start);
}

/* A debug file is named after the module as it was before Kbuild compressed it. */
static char *unpacked_name(const struct elf_file *elf)
{
	const char *suffix = elf->packed ? strstr(path_base_name(elf->path), ".ko.") : NULL;

	return xstrndup(elf->path, suffix ? suffix + strlen(".ko") - elf->path : PATH_MAX);
}

/* libdwfl reads the file itself if it can, for then it also finds .dwo files beside it. */
static const char *start_session(struct debuginfo *info, const struct elf_file *elf)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_standard_find_debuginfo,
		.section_address = dwfl_offline_section_address,
	};
	AUTO_FREE struct buffer image = {};
	const char *error = unpack_sections(elf, &image);
	const struct buffer *bytes = image.size ? &image : &elf->contents;
	AUTO_FREE char *name = unpacked_name(elf);
	int fd = -1;

	if (!error && (image.size || elf->packed)) {
		fd = memfd_create("elf", MFD_CLOEXEC);
		if (fd < 0 || write_all(fd, bytes->data, bytes->size))
			error = strerror(errno);
	}
	if (error)
		return error;

	/* The standard search would end by asking these servers. */
	unsetenv("DEBUGINFOD_URLS");
	info->session = must(dwfl_begin(&callbacks));
	info->module = dwfl_report_offline(info->session, "", name, fd);
	return !info->module || dwfl_report_end(info->session, NULL, NULL) ? dwfl_errmsg(-1) : NULL;
}

char *debuginfo_find_file(const struct elf_file *elf)
{
	CLEANUP(debuginfo_close) struct debuginfo info = {};
	const char *found = NULL;

	/* With neither a checksum nor an id to go by, libdwfl would take any file by its name. */
	if ((elf->debug_link || elf->id_in_note) && !start_session(&info, elf)) {
		dwfl_module_getdwarf(info.module, &info.bias);
		dwfl_module_info(info.module, NULL, NULL, NULL, NULL, NULL, NULL, &found);
	}
	return found ? realpath(found, NULL) : NULL;
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

const char *debuginfo_open(struct debuginfo *info, const struct elf_file *elf)
{
	const struct elf_file *holder = elf->debug ?: elf;
	Dwarf_CU *unit = NULL;
	Dwarf_Die top, split;
	const char *error;
	Dwarf *dwarf;
	uint8_t type;

	*info = (struct debuginfo){ .elf = elf };
	if (!holder->has_dwarf)
		return NULL;
	error = start_session(info, holder);
	if (error)
		return error;
	dwarf = dwfl_module_getdwarf(info->module, &info->bias);
	if (!dwarf)
		return dwfl_errmsg(-1);

	while (!dwarf_get_units(dwarf, unit, &unit, NULL, &type, &top, &split)) {
		if (type == DW_UT_compile)
			dwarf_getfuncs(&top, add_ranges, info, 0);
		else if (type == DW_UT_skeleton && split.addr)
			dwarf_getfuncs(&split, add_ranges, info, 0);
		else if (type == DW_UT_skeleton)
			info->missing =
				text_of(&top, DW_AT_dwo_name) ?: text_of(&top, DW_AT_GNU_dwo_name);
	}
	if (!dwarf_getalt(dwarf))
		dwelf_dwarf_gnu_debugaltlink(dwarf, &info->missing, &(const void *){ NULL });
	array_sort(info->ranges, by_start);
	return NULL;
}

void debuginfo_close(struct debuginfo *info)
{
	dwfl_end(info->session);
	free(info->ranges.items);
}

uint64_t debuginfo_section(const struct debuginfo *info, const struct elf_section *section)
{
	const struct elf_file *holder = info->elf->debug ?: info->elf;
	size_t index = holder->sections.items[section - info->elf->sections.items].index;
	GElf_Shdr header = {};
	GElf_Addr bias = 0;

	gelf_getshdr(elf_getscn(dwfl_module_getelf(info->module, &bias), index), &header);
	return header.sh_addr + bias - info->bias;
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
	size_t low = 0, high = info->ranges.count;
	const struct code_range *range;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (info->ranges.items[middle].start <= *address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < info->ranges.count && starts_late(info, &info->ranges.items[low], start))
		*address = info->ranges.items[low++].start;
	if (!low)
		return false;
	range = &info->ranges.items[low - 1];
	*function = range->function;
	return *address < range->end && (range->start > LAST_DISCARDED || range->start == start);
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
	return *file == '/' || !folder ? xstrdup(file) : xasprintf("%s/%s", folder, file);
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

static struct source_line *enter(struct inline_stack *stack, Dwarf_Die *function)
{
	struct source_line *line = append(*stack);
	const char *name = text_of(function, DW_AT_linkage_name) ?: text_of(function, DW_AT_name);

	memmove(stack->items + 1, stack->items, (line - stack->items) * sizeof(*line));
	*stack->items = (struct source_line){
		.function = name ?: "<inlined>",
		.first_line = number_of(function, DW_AT_decl_line),
	};
	return stack->items;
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

/* libdw sorts a unit's lines into one table, so those of discarded code mix with the real ones. */
static bool lines_are_mixed(const struct debuginfo *info, Dwarf_Die *scope, uint64_t start)
{
	for_each(range, info->ranges) {
		if (range->start > LAST_DISCARDED)
			break;
		if (range->start != start && range->function.cu == scope->cu && range->end >= start)
			return true;
	}
	return false;
}

struct inline_stack debuginfo_find(const struct debuginfo *info, uint64_t start, uint64_t address)
{
	struct inline_stack stack = {};
	struct source_line *line;
	Dwarf_Die scope, function, unit;
	Dwarf_Line *row;
	int number;

	if (!find_function(info, start, &address, &scope))
		return stack;
	function = scope;
	line = enter(&stack, &function);
	while (descend(&scope, address)) {
		if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
			continue;
		line->file = file_of(&scope, DW_AT_call_file);
		line->line = number_of(&scope, DW_AT_call_line);
		function = scope;
		line = enter(&stack, &function);
	}
	if (lines_are_mixed(info, &scope, start)) {
		line->file = file_of(&function, DW_AT_decl_file);
		return stack;
	}
	row = dwarf_getsrc_die(dwarf_diecu(&scope, &unit, NULL, NULL), address);
	if (!dwarf_lineno(row, &number)) {
		line->file = full_path(&unit, dwarf_linesrc(row, NULL, NULL));
		line->line = (unsigned int)number;
	}
	return stack;
}

struct inline_stack debuginfo_definition(const struct debuginfo *info, uint64_t start)
{
	struct inline_stack stack = {};
	uint64_t address = start;
	Dwarf_Die function;

	if (find_function(info, start, &address, &function)) {
		struct source_line *line = enter(&stack, &function);

		line->file = file_of(&function, DW_AT_decl_file);
		line->line = line->first_line;
	}
	return stack;
}

void inline_stack_free(struct inline_stack *stack)
{
	for_each(line, *stack)
		free(line->file);
	free(stack->items);
}
