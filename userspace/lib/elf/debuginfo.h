/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Files, lines and inlined functions, from the DWARF of one ELF file. Addresses are
 * the DWARF's own; libdwfl lays a module's sections out to give it some.
 */
#ifndef PROFBUF_DEBUGINFO_H
#define PROFBUF_DEBUGINFO_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>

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
	const char *path;
	char *id; /* the build id in hex; may be empty */
	bool relocatable; /* as a Linux module is */
	Dwfl *session;
	Dwfl_Module *module;
	Dwarf_Addr bias; /* libdwfl's addresses exceed the DWARF's by this */
	struct code_range *ranges; /* by address; none if the file has no DWARF */
	size_t range_count;
};

/* Returns NULL, or why @path cannot be used. @info must be closed either way. */
const char *debuginfo_open(struct debuginfo *info, const char *path);
void debuginfo_close(struct debuginfo *info);

/*
 * Empty if the DWARF does not describe @address. @start is that of its function.
 * The names point into @info.
 */
struct origin debuginfo_find(const struct debuginfo *info, uint64_t start, uint64_t address);

/* One line or none: the head of the function at @start. */
struct origin debuginfo_definition(const struct debuginfo *info, uint64_t start);

void origin_free(struct origin *origin);

#endif
