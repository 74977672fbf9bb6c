/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ELF file of a linked program or a Linux module, of any word size and byte order. It is
 * untrusted. Of a module only the code is kept, and its sections get addresses that are made up.
 */
#ifndef PROFBUF_ELFFILE_H
#define PROFBUF_ELFFILE_H

#include <elf.h>

#include "lib/base/buffer.h"
#include "lib/stream/record.h"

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
	uint64_t id_address;
	struct buffer identity; /* the build id or, for want of one, the file's CRC-32 */
	bool id_in_note; /* in a section of its own, where other tools find it too */
	bool id_bracketed; /* by profbuf.ld, so the firmware is sure to send it */
	bool id_hidden; /* it is, but in a section whose contents the file lacks */
	struct elf_section *sections; /* by address */
	size_t section_count;
	struct elf_symbol *symbols; /* defined and named, in the file's order */
	size_t symbol_count;
	struct elf_symbol *functions; /* by address, one name each, and none of size 0 */
	size_t function_count;

	char *debug_path;
	struct buffer contents;
	struct Elf *handle;
};

/*
 * Reads a file that may be compressed, and its separate debug file if it has one. Returns NULL,
 * or why @path cannot be used. @elf must be closed either way.
 */
const char *elf_file_open(struct elf_file *elf, const char *path);
void elf_file_close(struct elf_file *elf);

/* A step of elf_file_open(), for an @elf that has only its path and contents. */
const char *elf_file_parse(struct elf_file *elf);

/* Another, which replaces the symbols of @elf with those of its debug file. */
const char *elf_file_adopt(struct elf_file *elf);

/* The symbol of that name, or NULL. */
const struct elf_symbol *elf_file_symbol(const struct elf_file *elf, const char *name);

/* The section that holds all of a range, or NULL. */
const struct elf_section *elf_file_section(const struct elf_file *elf, uint64_t address,
					   uint64_t size);

/* What a range holds when the program starts, or NULL if the file does not say. */
const uint8_t *elf_file_bytes(const struct elf_file *elf, uint64_t address, uint64_t size);

bool elf_file_is_code(const struct elf_file *elf, uint64_t address);

/* A number of 1 to 8 bytes, in the target's byte order. */
uint64_t elf_file_number(const struct elf_file *elf, const uint8_t *bytes, unsigned int width);

#endif
