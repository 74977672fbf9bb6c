// SPDX-License-Identifier: GPL-2.0
/*
 * Opens an ELF file as a user names it: it may be compressed, and its symbols may be in a
 * separate debug file.
 */
#include "lib/format/elf_file.h"

static const char *open_one(struct elf_file *elf, const char *path)
{
	*elf = (struct elf_file){ .path = path };
	return read_unpacked(path, &elf->contents, &elf->packed) ?: elf_file_parse(elf);
}

const char *elf_file_open(struct elf_file *elf, const char *path)
{
	const char *error = open_one(elf, path);
	static char text[4096];

	if (!error && !elf->has_dwarf)
		elf->debug_path = debuginfo_find_file(elf);
	if (elf->debug_path) {
		elf->debug = xcalloc(1, sizeof(*elf->debug));
		error = open_one(elf->debug, elf->debug_path);
		if (error) {
			snprintf(text, sizeof(text), "its debug file is %s, and %s",
				 elf->debug_path, error);
			return text;
		}
		error = elf_file_adopt(elf);
	}
	if (error || elf->symbols.count || elf->module)
		return error;
	if (!elf->debug_link)
		return "it has no symbols; give the file as it was before strip";
	snprintf(
		text, sizeof(text),
		"it has no symbols, and no %s from the same build is beside it, in .debug or under /usr/lib/debug",
		elf->debug_link);
	return text;
}
