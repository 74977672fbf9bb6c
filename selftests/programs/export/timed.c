// SPDX-License-Identifier: GPL-2.0
/*
 * For -finstrument-functions: a call graph with a shared callee, a recursion and
 * two scopes. It writes its capture to standard output.
 */
#include <profbuf/hosted.h>

#define DEPTH 32

static volatile int sink;

__attribute__((noinline)) static void leaf(void)
{
	PROFBUF_SCOPE("(7) <b>\033[2J\nfn=caf\303\251\377");
	sink++;
}

__attribute__((always_inline, no_instrument_function)) static inline void twice(void)
{
	leaf();
	leaf();
}

/* NOLINTNEXTLINE(misc-no-recursion) */
__attribute__((noinline)) static void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	leaf();
}

__attribute__((noinline)) static void work(void)
{
	PROFBUF_SCOPE("rounds");

	for (int i = 0; i < 100; i++)
		twice();
	descend(9);
}

int main(void)
{
	static uint64_t table[PROFBUF_TABLE_WORDS(256)], stacks[PROFBUF_STACKS_WORDS(1, DEPTH)];
	static uint64_t scopes[PROFBUF_SCOPES_WORDS];
	static struct profbuf_clock clock;
	const struct profbuf_timing timing = {
		.clock = &clock,
		.table = table,
		.table_size = sizeof(table),
		.stacks = stacks,
		.stacks_size = sizeof(stacks),
		.depth = DEPTH,
	};
	struct profbuf_sink out = profbuf_fd_sink(1, PROFBUF_BINARY);

	profbuf_init("timed", profbuf_random_id());
	if (profbuf_timing_start(&timing) || profbuf_scopes_start(scopes, &clock))
		return 1;
	work();
	return profbuf_dump(&out, 0) != 0;
}
