// SPDX-License-Identifier: GPL-2.0
/*
 * script [COMMAND ARGUMENT]...: runs work.c and exports to standard output, as told.
 * $TEXT asks for the text form, and $ID gives the recording's id.
 */
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <profbuf/hosted.h>

#include "work.h"

#define THREADS 4
#define CALLS_A_THREAD 100000

static uint64_t arcs[PROFBUF_TABLE_WORDS(256)];
static struct profbuf_sink output;
static pthread_barrier_t together;
static long signals;

static long write_some(void *context, const void *data, size_t size)
{
	long *writes_left = context;

	return (*writes_left)-- ? output.write(output.context, data, size) : -1;
}

static void fail_mark(long writes)
{
	struct profbuf_sink sink = { write_some, &writes, output.form };

	assert(profbuf_mark(&sink, "failed", 0) == PROFBUF_ERR_SINK);
}

static void on_signal(int number)
{
	(void)number;
	__atomic_fetch_add(&signals, 1, __ATOMIC_RELAXED);
	signal_leaf();
	work(1);
}

static void *run_thread(void *unused)
{
#ifdef __x86_64__
	assert(!profbuf_thread_counters());
#endif
	assert(arguments_arrive());
	pthread_barrier_wait(&together);
	work(CALLS_A_THREAD);
	pthread_barrier_wait(&together);
	return unused;
}

/* Signals and marks come while the threads count. Prints the number of signals. */
static void run_threads(long rounds)
{
	pthread_t threads[THREADS];

	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL);
	pthread_barrier_init(&together, NULL, THREADS + 1);
	while (rounds--) {
		for (int i = 0; i < THREADS; i++)
			assert(!pthread_create(&threads[i], NULL, run_thread, NULL));
		pthread_barrier_wait(&together);
		for (int i = 0; i < 50 * THREADS; i++)
			pthread_kill(threads[i % THREADS], SIGUSR1);
		assert(!profbuf_mark(&output, "busy", 0));
		pthread_barrier_wait(&together);
		for (int i = 0; i < THREADS; i++)
			pthread_join(threads[i], NULL);
	}
	fprintf(stderr, "%ld\n", signals);
}

static void run(const char *command, const char *argument)
{
	long number = strtol(argument, NULL, 0);

	if (!strcmp(command, "calls")) {
		assert(!profbuf_calls_start(arcs, sizeof(*arcs) * PROFBUF_TABLE_WORDS(number)));
	} else if (!strcmp(command, "work")) {
		work(number);
	} else if (!strcmp(command, "spread")) {
		while (number--)
			spread();
	} else if (!strcmp(command, "arguments")) {
		while (number--)
			assert(arguments_arrive());
	} else if (!strcmp(command, "threads")) {
		run_threads(number);
	} else if (!strcmp(command, "mark")) {
		assert(!profbuf_mark(&output, argument, PROFBUF_QUIESCENT));
	} else if (!strcmp(command, "fail-mark")) {
		fail_mark(number);
	} else {
		assert(!strcmp(command, "dump"));
		assert(!profbuf_dump(&output, strcmp(argument, "quiet") ? 0 : PROFBUF_QUIESCENT));
	}
}

int main(int argc, char **argv)
{
	const char *id = getenv("ID");

	output = profbuf_fd_sink(STDOUT_FILENO, getenv("TEXT") ? PROFBUF_TEXT : PROFBUF_BINARY);
	profbuf_init("script", id ? strtoull(id, NULL, 0) : profbuf_random_id());
	for (int i = 1; i + 1 < argc; i += 2)
		run(argv[i], argv[i + 1]);
	return 0;
}
