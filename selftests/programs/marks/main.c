// SPDX-License-Identifier: GPL-2.0
/*
 * marks [SIZE | LABEL | .]...: works for each number, marks for each word, and dumps for a dot.
 */
#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include <profbuf/hosted.h>

#include "marks.h"

unsigned long ticks;

static uint64_t read_clock(void)
{
	return ticks;
}

/* A stack of one frame leaves the calls of step() untimed, which is a loss to count. */
static void start(void)
{
	static uint64_t arcs[PROFBUF_TABLE_WORDS(16)], samples[PROFBUF_TABLE_WORDS(16)];
	static uint64_t stacks[PROFBUF_STACKS_WORDS(1, 1)], scopes[PROFBUF_SCOPES_WORDS];
	static uint64_t values[PROFBUF_VALUES_WORDS(16)];
	static struct profbuf_clock clock = { .read = read_clock, .rate = 1000 };
	const struct profbuf_timing timing = {
		.clock = &clock,
		.table = arcs,
		.table_size = sizeof(arcs),
		.stacks = stacks,
		.stacks_size = sizeof(stacks),
		.depth = 1,
	};

	profbuf_init("marks", 1);
	assert(!profbuf_timing_start(&timing) && !profbuf_scopes_start(scopes, &clock));
	assert(!profbuf_samples_start(samples, sizeof(samples), 100));
	assert(!profbuf_values_start(values, sizeof(values)));
}

int main(int argc, char **argv)
{
	struct profbuf_sink sink = profbuf_fd_sink(STDOUT_FILENO, PROFBUF_BINARY);

	start();
	for (int i = 1; i < argc; i++) {
		unsigned int size = strtoul(argv[i], NULL, 10);

		if (*argv[i] == '.') {
			assert(!profbuf_dump(&sink, PROFBUF_QUIESCENT));
		} else if (!isdigit(*argv[i])) {
			assert(!profbuf_mark(&sink, argv[i], PROFBUF_QUIESCENT));
		} else {
			work(size);
			while (size--)
				profbuf_sample((uintptr_t)work);
		}
	}
	return 0;
}
