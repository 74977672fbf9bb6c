// SPDX-License-Identifier: GPL-2.0
/*
 * "profbuf extract" as a program of its own, which needs only zlib and libelf.
 */
#include <stdlib.h>

#include "cli/cli.h"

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
