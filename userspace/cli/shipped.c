// SPDX-License-Identifier: GPL-2.0
/*
 * Files that ship with the tool. They are found from the program's own place, so a build or
 * an installation can be moved. This is the one file that "make install" compiles anew.
 */
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "lib/base/alloc.h"

char *data_file(const char *name)
{
	char *program = realpath("/proc/self/exe", NULL);
	char *wanted, *path;

	if (!program)
		die("cannot find this program's own file in /proc: %s", strerror(errno));
	wanted = xasprintf("%s/%s/%s", dirname(program), DATA_DIR_FROM_PROGRAM, name);
	path = realpath(wanted, NULL);
	if (!path)
		die("%s: %s; run profbuf from where it was built or installed", wanted,
		    strerror(errno));
	free(wanted);
	free(program);
	return path;
}
