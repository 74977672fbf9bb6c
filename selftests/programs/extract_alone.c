// SPDX-License-Identifier: GPL-2.0
/*
 * "profbuf extract" as a program of its own, which needs only zlib and libelf.
 */
#include <stdlib.h>

#include "cli/input.h"

extern const struct command extract_command;

/* elfutils 0.192's libelf.a lacks these. It calls them for a tree that extract leaves empty. */
__attribute__((weak)) void eu_search_tree_init(void *tree);
__attribute__((weak)) void eu_search_tree_fini(void *tree, void (*free_node)(void *));

void eu_search_tree_init(void *tree)
{
	(void)tree;
}

void eu_search_tree_fini(void *tree, void (*free_node)(void *))
{
	(void)tree, (void)free_node;
}

/* These two take plain files, for want of libarchive and libdw. */
const char *elf_file_open(struct elf_file *elf, const char *path)
{
	*elf = (struct elf_file){ .path = path };
	return read_file(path, &elf->contents) ?: elf_file_parse(elf);
}

void capture_read_files(struct capture *capture, struct words paths)
{
	AUTO_FREE struct buffer file = {};

	if (paths.count != 1 || read_file(paths.items[0], &file))
		exit(EXIT_USAGE);
	capture_read_bytes(capture, buffer_span(&file), paths.items[0]);
}

int main(int argc, char **argv)
{
	return command_main(&extract_command, argc, argv);
}
