// SPDX-License-Identifier: GPL-2.0
/*
 * Linked uninstrumented into a program, this writes a capture to standard output
 * at the moment when libgcov would write its files. $TEXT asks for the text form,
 * $ANONYMOUS for no recording id, and $DUMPS for more snapshots than one.
 */
#include <stdlib.h>
#include <unistd.h>

#include <profbuf/hosted.h>

__attribute__((destructor)) static void dump(void)
{
	struct profbuf_sink sink =
		profbuf_fd_sink(STDOUT_FILENO, getenv("TEXT") ? PROFBUF_TEXT : PROFBUF_BINARY);

	profbuf_init("program", getenv("ANONYMOUS") ? 0 : profbuf_random_id());
	for (long left = strtol(getenv("DUMPS") ?: "1", NULL, 10); left > 0; left--) {
		if (profbuf_dump(&sink, PROFBUF_QUIESCENT))
			_exit(EXIT_FAILURE);
	}
}
