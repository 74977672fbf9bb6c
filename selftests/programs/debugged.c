// SPDX-License-Identifier: GPL-2.0
/*
 * For a debugger to stop at profbuf_dump(): two threads that each have a table of arcs, and more
 * sampled addresses than their table holds. This file is not instrumented, but work() is.
 */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include <profbuf/hosted.h>

void work(int times);

static uint64_t arcs[PROFBUF_TABLE_WORDS(32)], samples[PROFBUF_TABLE_WORDS(16)];
static uint64_t stacks[PROFBUF_STACKS_WORDS(2, 4)], scopes[PROFBUF_SCOPES_WORDS];
static uint64_t tree[PROFBUF_TREE_WORDS(16)];
static struct profbuf_clock timer;

static void *other_thread(void *unused)
{
	work(7);
	return unused;
}

int main(void)
{
	const struct profbuf_timing timing = {
		&timer, NULL, arcs, sizeof(arcs), stacks, sizeof(stacks), 4,
	};
	struct profbuf_sink sink = profbuf_fd_sink(STDOUT_FILENO, PROFBUF_BINARY);
	pthread_t thread;

	profbuf_init("program", 1);
	if (getenv("TIMED") ? profbuf_timing_start(&timing) :
			      profbuf_calls_start(arcs, sizeof(arcs)))
		return EXIT_FAILURE;
	profbuf_tree_start(tree, sizeof(tree)); /* which is refused without timing */
	profbuf_samples_start(samples, sizeof(samples), 100);
	profbuf_scopes_start(scopes, &timer);
	work(5);
	if (pthread_create(&thread, NULL, other_thread, NULL) || pthread_join(thread, NULL))
		return EXIT_FAILURE;
	for (uintptr_t i = 0; i < 40; i++)
		profbuf_sample((uintptr_t)main + i);
	return profbuf_dump(&sink, PROFBUF_QUIESCENT);
}
