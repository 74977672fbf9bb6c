// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the files that ship with the tool from the program's own place, so that a build or
 * an installation can be moved. This is the one file that "make install" compiles anew.
 */
#include <libgen.h>

#include "cli/cli.h"

char *data_file(const char *name)
{
	AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
	AUTO_FREE char *wanted = NULL;
	char *path;

	if (!program)
		die("cannot find this program's own file in /proc: %s", strerror(errno));
	wanted = xasprintf("%s/%s/%s", dirname(program), DATA_DIR_FROM_PROGRAM, name);
	path = realpath(wanted, NULL);
	if (!path)
		die("%s: %s; run profbuf from where it was built or installed", wanted,
		    strerror(errno));
	return path;
}
