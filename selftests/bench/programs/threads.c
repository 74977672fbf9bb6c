// SPDX-License-Identifier: GPL-2.0
/*
 * PROGRAM THREADS TIMES [CAPTURE]: runs work() on that many CPUs at once, and prints
 * the milliseconds until the last has finished. -DWITH_PROFBUF adds the capture, and
 * -DWITH_TIMING gives that times in place of bare arcs.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <profbuf/hosted.h>

#include "threads.h"

static unsigned long threads, times, ready;
static double start, finish;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static void *run(void *unused)
{
#ifdef WITH_PROFBUF
	if (profbuf_thread_counters())
		err(EXIT_FAILURE, "cannot give a thread its counters");
#endif
	if (__atomic_add_fetch(&ready, 1, __ATOMIC_RELAXED) == threads)
		start = now();
	while (__atomic_load_n(&ready, __ATOMIC_RELAXED) < threads)
		;
	work(times);
	if (__atomic_add_fetch(&ready, 1, __ATOMIC_RELAXED) == 2 * threads)
		finish = now();
	return unused;
}

static void run_threads(void)
{
	pthread_t ids[CPU_SETSIZE];
	cpu_set_t allowed, one;
	pthread_attr_t pinned;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) ||
	    (unsigned long)CPU_COUNT(&allowed) < threads)
		errx(EXIT_FAILURE, "this needs %lu CPUs", threads);
	pthread_attr_init(&pinned);
	for (unsigned long i = 0, cpu = 0; i < threads; cpu++) {
		if (!CPU_ISSET(cpu, &allowed))
			continue;
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		if (pthread_attr_setaffinity_np(&pinned, sizeof(one), &one) ||
		    pthread_create(&ids[i++], &pinned, run, NULL))
			errx(EXIT_FAILURE, "cannot start a thread");
	}
	for (unsigned long i = 0; i < threads; i++)
		pthread_join(ids[i], NULL);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(EXIT_FAILURE, "needs THREADS TIMES [CAPTURE]");
	threads = strtoul(argv[1], NULL, 10);
	times = strtoul(argv[2], NULL, 10);
#ifdef WITH_PROFBUF
	static uint64_t arcs[PROFBUF_TABLE_WORDS(1024)];
	struct profbuf_sink sink = profbuf_fd_sink(creat(argv[3], 0666), PROFBUF_BINARY);

	profbuf_init("bench", profbuf_random_id());
#ifdef WITH_TIMING
	static uint64_t stacks[PROFBUF_STACKS_WORDS(8, 64)];
	static struct profbuf_clock clock;

	profbuf_timing_start(&(struct profbuf_timing){ &clock, NULL, arcs, sizeof(arcs), stacks,
						       sizeof(stacks), 64 });
#else
	profbuf_calls_start(arcs, sizeof(arcs));
#endif
	run_threads();
	if (profbuf_dump(&sink, PROFBUF_QUIESCENT))
		err(EXIT_FAILURE, "cannot write the capture");
#else
	run_threads();
#endif
	printf("%.3f\n", finish - start);
	return 0;
}
