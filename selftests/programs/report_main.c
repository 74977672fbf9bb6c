// SPDX-License-Identifier: GPL-2.0
/*
 * report IMAGE [STEPS | LABEL]...: calls job() with each number and marks with each word.
 */
#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include <profbuf/hosted.h>

#define DEPTH 16

void spend(int nanoseconds);
void job(int steps);

static uint64_t table[PROFBUF_TABLE_WORDS(1024)];
static uint64_t stacks[PROFBUF_STACKS_WORDS(2, DEPTH)];
static uint64_t scopes[PROFBUF_SCOPES_WORDS];
static uint64_t now;

void spend(int nanoseconds)
{
	now += nanoseconds;
}

static uint64_t read_now(void)
{
	return now;
}

int main(int argc, char **argv)
{
	static struct profbuf_clock clock = { .read = read_now, .rate = 1000000000 };
	struct profbuf_sink sink = profbuf_fd_sink(STDOUT_FILENO, PROFBUF_BINARY);
	const struct profbuf_timing timing = { &clock, NULL,	       table, sizeof(table),
					       stacks, sizeof(stacks), DEPTH };

	profbuf_init(argv[1], profbuf_random_id());
	if (profbuf_timing_start(&timing) || profbuf_scopes_start(scopes, &clock))
		return 1;
	for (int i = 2; i < argc; i++) {
		if (isdigit(*argv[i]))
			job((int)strtol(argv[i], NULL, 10));
		else if (profbuf_mark(&sink, argv[i], PROFBUF_QUIESCENT))
			return 1;
	}
	return !!profbuf_dump(&sink, PROFBUF_QUIESCENT);
}
