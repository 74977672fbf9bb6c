// SPDX-License-Identifier: GPL-2.0
/*
 * program [NUMBER | LABEL]...: calls job() with each number, marks with each word, and then dumps.
 */
#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include <profbuf/hosted.h>

void job(int size);
void sample_here(int times);

/* The samples fall on the call instruction, so a test knows their line. */
void sample_here(int times)
{
	while (times--)
		profbuf_sample((uintptr_t)__builtin_return_address(0) - 1);
}

int main(int argc, char **argv)
{
	struct profbuf_sink sink = profbuf_fd_sink(STDOUT_FILENO, PROFBUF_BINARY);
	static uint64_t samples[PROFBUF_TABLE_WORDS(64)];

	profbuf_init("program", profbuf_random_id());
	if (profbuf_samples_start(samples, sizeof(samples), 100))
		return 1;
	for (int i = 1; i < argc; i++) {
		if (isdigit(*argv[i]))
			job((int)strtol(argv[i], NULL, 10));
		else if (profbuf_mark(&sink, argv[i], PROFBUF_QUIESCENT))
			return 1;
	}
	return !!profbuf_dump(&sink, PROFBUF_QUIESCENT);
}
