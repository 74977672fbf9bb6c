// SPDX-License-Identifier: GPL-2.0
/*
 * PROGRAM NAME: times that work, and writes a capture to standard output.
 */
#include <stdlib.h>
#include <unistd.h>

#include <profbuf/hosted.h>

#include "timers.h"

#define STACKS 4
#define DEPTH 16

static __thread uint64_t microseconds;
static struct profbuf_sink sink;

static uint64_t read_clock(void)
{
	return microseconds;
}

void spin_ms(unsigned int ms)
{
	microseconds += ms * 1000ULL;
}

void mark(const char *label)
{
	if (profbuf_mark(&sink, label, 0))
		abort();
}

int main(int argc, char **argv)
{
	static uint64_t table[PROFBUF_TABLE_WORDS(64)], stacks[PROFBUF_STACKS_WORDS(STACKS, DEPTH)];
	static uint64_t scopes[PROFBUF_SCOPES_WORDS];
	static struct profbuf_clock clock = { .read = read_clock, .rate = 1000000 };
	const struct profbuf_timing timing = {
		.clock = &clock,
		.table = table,
		.table_size = sizeof(table),
		.stacks = stacks,
		.stacks_size = sizeof(stacks),
		.depth = DEPTH,
	};

	sink = profbuf_fd_sink(STDOUT_FILENO, PROFBUF_BINARY);
	profbuf_init("timers", 1);
	return argc != 2 || profbuf_timing_start(&timing) || profbuf_scopes_start(scopes, &clock) ||
	       work(argv[1]) || profbuf_dump(&sink, PROFBUF_QUIESCENT);
}
