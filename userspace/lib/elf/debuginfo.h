/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Files, lines and inlined functions, from the DWARF of one ELF file. Addresses are
 * the DWARF's own; libdwfl lays a module's sections out to give it some.
 */
#ifndef PROFBUF_DEBUGINFO_H
#define PROFBUF_DEBUGINFO_H

#include <elfutils/libdwfl.h>

#include "lib/elf/elffile.h"

struct source_line {
	const char *function;
	char *file; /* NULL if it is not known */
	uint64_t line, first_line; /* the second is the function's; 0 if not known */
};

/* Where an instruction comes from: the innermost inlined function first. */
struct origin {
	struct source_line *lines;
	size_t count;
};

struct debuginfo {
	const struct elf_file *elf;
	Dwfl *session;
	Dwfl_Module *module;
	Dwarf_Addr bias; /* libdwfl's addresses exceed the DWARF's by this */
	struct code_range *ranges; /* by address; none if the file has no DWARF */
	size_t range_count;
	const char *missing; /* a .dwo file, or the one that dwz made, that was not found */
};

/* The path of the separate debug file that fits @elf, which the caller frees, or NULL. */
char *debuginfo_find_file(const struct elf_file *elf);

/* Returns NULL, or why @elf cannot be used. @info must be closed either way, and before @elf. */
const char *debuginfo_open(struct debuginfo *info, const struct elf_file *elf);
void debuginfo_close(struct debuginfo *info);

/* The address at which one of a module's @sections starts. */
uint64_t debuginfo_section(const struct debuginfo *info, const struct elf_section *section);

/*
 * Empty if the DWARF does not describe @address. @start is that of its function.
 * The names point into @info.
 */
struct origin debuginfo_find(const struct debuginfo *info, uint64_t start, uint64_t address);

/* One line or none: the head of the function at @start. */
struct origin debuginfo_definition(const struct debuginfo *info, uint64_t start);

void origin_free(struct origin *origin);

#endif
