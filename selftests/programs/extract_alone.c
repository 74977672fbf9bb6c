// SPDX-License-Identifier: GPL-2.0
/*
 * "profbuf extract" as a program of its own, which needs only zlib and libelf.
 */
#include <stdlib.h>

#include "cli/cli.h"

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
