/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ELF file of a linked program or a Linux module, of any word size and byte order, and its
 * DWARF. Such a file is untrusted. Of a module only the code is kept, at made-up addresses.
 */
#ifndef PROFBUF_FORMAT_ELF_FILE_H
#define PROFBUF_FORMAT_ELF_FILE_H

#include <elf.h>

#include "lib/base/files.h"

/* What kind of machine code is for. */
struct target {
	uint32_t machine; /* EM_* */
	uint32_t word; /* bytes in a pointer */
	bool big_endian;
};

/* One that takes up memory on the target. Its end does not wrap around. */
struct elf_section {
	const char *name;
	uint64_t address, size;
	uint64_t flags; /* SHF_* */
	const uint8_t *data; /* NULL if the file holds none, as for .bss */
	size_t index; /* in the file's table */
	uint64_t alignment;
};

struct elf_symbol {
	const char *name;
	const char *file; /* the source of a local one, or "" */
	uint64_t address; /* without Arm's Thumb bit */
	uint64_t size;
	uint8_t type, binding; /* STT_* and STB_* */
};

NAMED_ARRAY(elf_symbols, struct elf_symbol);

struct elf_file {
	const char *path;
	struct target target;
	bool movable; /* position-independent */
	bool module;
	bool permanent; /* a module for a kernel that cannot unload any */
	bool packed; /* the file is compressed */
	bool debug_only; /* its sections have no contents */
	bool has_dwarf;
	const char *debug_link; /* the name that .gnu_debuglink gives, or NULL */
	struct elf_file *debug; /* the separate file that the symbols come from, or NULL */
	struct span build_id; /* may be empty */
	char *id; /* the same, in hex */
	uint64_t id_address;
	struct buffer identity; /* the build id or, for want of one, the file's CRC-32 */
	bool id_in_note; /* in a section of its own, where other tools find it too */
	bool id_bracketed; /* by the symbols of profbuf.ld, so the firmware is sure to send it */
	bool id_hidden; /* it is, but in a section whose contents the file lacks */
	struct span own_tables; /* the contents of PROFBUF_ELF_TABLES; may be empty */
	ARRAY(struct elf_section) sections; /* by address */
	struct elf_symbols symbols; /* defined and named, in the file's order */
	struct elf_symbols functions; /* by address, one name each, and none of size 0 */

	/* private: */
	char *debug_path;
	struct buffer contents;
	struct Elf *handle;
};

/* Each function here that returns text gives NULL, or the reason why it failed. */

/* elf_open.c: reads a file, and its debug file if it has one. @elf must be closed either way. */
const char *elf_file_open(struct elf_file *elf, const char *path);

/* elf_parse.c: a step of elf_file_open(), for an @elf that has only its path and contents. */
const char *elf_file_parse(struct elf_file *elf);

/* Another, which replaces the symbols of @elf with those of its debug file. */
const char *elf_file_adopt(struct elf_file *elf);

void elf_file_close(struct elf_file *elf);

/* elf_lookup.c: the symbol of that name, or NULL. */
const struct elf_symbol *elf_file_symbol(const struct elf_file *elf, const char *name);

/* The section that holds all of a range, or NULL. */
const struct elf_section *elf_file_section(const struct elf_file *elf, uint64_t address,
					   uint64_t size);

/* What a range holds when the program starts, or NULL if the file does not say. */
const uint8_t *elf_file_bytes(const struct elf_file *elf, uint64_t address, uint64_t size);

bool elf_file_is_code(const struct elf_file *elf, uint64_t address);

/* A number of 1 to 8 bytes, in the target's byte order. */
uint64_t elf_file_number(const struct elf_file *elf, const uint8_t *bytes, unsigned int width);

/* elf_unpack.c: as read_file(). For a compressed file, gives what that holds and sets @packed. */
const char *read_unpacked(const char *path, struct buffer *contents, bool *packed);

/*
 * If @elf has sections that zstd compressed, fills @image with a copy of the file in which they
 * are plain. elfutils reads them only from 0.189 on.
 */
const char *unpack_sections(const struct elf_file *elf, struct buffer *image);

/* elf_write.c: bytes in an address, in that file and so in gmon.out. 16-bit targets use ELF32. */
static inline unsigned int elf_word(const struct target *target)
{
	return target->word > 4 ? 8 : 4;
}

/* Writes a file with no code. @symbols are at least one function, and a marker above them all. */
const char *elf_write_symbols(struct buffer *out, const struct target *target,
			      struct elf_symbols symbols);

/* dwarf.c. Addresses are the DWARF's own; libdwfl lays a module's sections out to give it some. */

struct source_line {
	const char *function;
	char *file; /* NULL if it is not known */
	uint64_t line, first_line; /* the second is the function's; 0 if not known */
};

/* Where an instruction comes from: the innermost inlined function first. */
NAMED_ARRAY(inline_stack, struct source_line);

struct debuginfo {
	const struct elf_file *elf;
	struct Dwfl *session;
	struct Dwfl_Module *module;
	uint64_t bias; /* libdwfl's addresses exceed the DWARF's by this */
	ARRAY(struct code_range) ranges; /* by address; none if the file has no DWARF */
	const char *missing; /* a .dwo file, or the one that dwz made, that was not found */
};

/* The path of the separate debug file that fits @elf, which the caller frees, or NULL. */
char *debuginfo_find_file(const struct elf_file *elf);

/* @info must be closed even if this fails, and before @elf. */
const char *debuginfo_open(struct debuginfo *info, const struct elf_file *elf);
void debuginfo_close(struct debuginfo *info);

/* The address at which one of a module's sections starts. */
uint64_t debuginfo_section(const struct debuginfo *info, const struct elf_section *section);

/*
 * Empty if the DWARF does not describe @address. @start is that of its function.
 * The names point into @info.
 */
struct inline_stack debuginfo_find(const struct debuginfo *info, uint64_t start, uint64_t address);

/* One line or none: the head of the function at @start. */
struct inline_stack debuginfo_definition(const struct debuginfo *info, uint64_t start);

void inline_stack_free(struct inline_stack *stack);

#endif
