// SPDX-License-Identifier: GPL-2.0
/*
 * "profbuf extract" as a program of its own, which needs only zlib and libelf.
 */
#include <stdlib.h>

#include "cli/cli.h"
#include "lib/base/files.h"
#include "lib/elf/elffile.h"
#include "lib/log/captures.h"
#include "lib/stream/reader.h"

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

void captures_read(struct capture *capture, char **paths, size_t count, struct findings *findings)
{
	struct buffer file = {};
	struct reader reader;

	if (count != 1 || read_file(*paths, &file))
		exit(EXIT_USAGE);
	reader_init(&reader, capture);
	reader_feed(&reader, file.data, file.size);
	reader_end_file(&reader, *paths, findings);
	reader_end(&reader);
	buffer_free(&file);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
	return getopt_long(argc, argv, letters, options, NULL);
}

void usage_error(const char *format, ...)
{
	(void)format;
	exit(EXIT_USAGE);
}

void flush_output(void)
{
	fflush(stdout);
}

int main(int argc, char **argv)
{
	return extract_command.run(argc, argv);
}
