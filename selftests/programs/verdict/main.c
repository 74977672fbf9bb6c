// SPDX-License-Identifier: GPL-2.0
/*
 * Each argument is a test, as LABEL=NUMBER,NUMBER... It passes the numbers to calc.c and then
 * marks. The capture goes to standard output.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <profbuf/hosted.h>

#include "calc.h"

int main(int argc, char **argv)
{
	struct profbuf_sink sink = profbuf_fd_sink(STDOUT_FILENO, PROFBUF_BINARY);

	profbuf_init("calc", profbuf_random_id());
	for (int i = 1; i < argc; i++) {
		char *numbers = strrchr(argv[i], '=');

		for (*numbers++ = 0; *numbers; numbers += *numbers == ',')
			in_range(magnitude((int)strtol(numbers, &numbers, 10)));
		if (profbuf_mark(&sink, argv[i], PROFBUF_QUIESCENT))
			return EXIT_FAILURE;
	}
	return profbuf_dump(&sink, PROFBUF_QUIESCENT) ? EXIT_FAILURE : EXIT_SUCCESS;
}
