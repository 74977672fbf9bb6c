// SPDX-License-Identifier: GPL-2.0
/*
 * marks [INPUT | LABEL]...: calls both() with each digit and marks with each word.
 */
#include <ctype.h>
#include <unistd.h>

#include <profbuf/hosted.h>

#include "../../modules/decide/both.h"

int main(int argc, char **argv)
{
	struct profbuf_sink sink = profbuf_fd_sink(STDOUT_FILENO, PROFBUF_BINARY);

	profbuf_init("marks", profbuf_random_id());
	for (int i = 1; i < argc; i++) {
		if (isdigit(*argv[i]))
			both(*argv[i] - '0');
		else if (profbuf_mark(&sink, argv[i], PROFBUF_QUIESCENT))
			return 1;
	}
	return !!profbuf_dump(&sink, PROFBUF_QUIESCENT);
}
