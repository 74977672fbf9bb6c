// SPDX-License-Identifier: GPL-2.0
/*
 * The scheduler, and the tasks and interrupts that make the load. Task N runs on core N
 * modulo the number of cores.
 */
#include "load.h"

#define TASKS 4
#define CONTEXTS (TASKS + 2)
#define STACK_WORDS 128

static uint64_t stacks[TASKS][STACK_WORDS];
static void *saved[TASKS];
static unsigned int current[2];
static bool begun[2];

/* The first task has none. The interrupts' come last. */
static volatile struct own owns[CONTEXTS];
static volatile bool running, stopping, stopped[TASKS], in_first_interrupt;
static volatile uint32_t overlaps;

static void worker(unsigned int task)
{
	while (!stopping) {
		if (running)
			work(&owns[task]);
		if (!(owns[task].seed >> 28))
			board_yield();
	}
	stopped[task] = true;
	for (;;)
		board_yield();
}

static void first_worker(void)
{
	worker(1);
}

static void second_worker(void)
{
	worker(2);
}

static void third_worker(void)
{
	worker(3);
}

/* On one core the second interrupt preempts the first. On two, each has its own. */
void on_interrupt(unsigned int number)
{
	if (!running || stopping)
		return;
	if (!number)
		in_first_interrupt = true;
	else if (in_first_interrupt)
		overlaps++;
	work(&owns[TASKS + number]);
	profbuf_sample((uintptr_t)work);
	if (!number)
		in_first_interrupt = false;
}

__attribute__((used)) void *next_task(unsigned int core, void *stack)
{
	static void (*const entries[TASKS])(void) = { run, first_worker, second_worker,
						      third_worker };
	unsigned int task = core;

	if (begun[core]) {
		saved[current[core]] = stack;
		task = (current[core] + board_cores) % TASKS;
	}
	begun[core] = true;
	current[core] = task;
	return saved[task] ? saved[task] :
			     board_first_frame(stacks[task] + STACK_WORDS, entries[task]);
}

void load_start(void)
{
	for (unsigned int i = 0; i < CONTEXTS; i++)
		owns[i].seed = i;
	running = true;
}

void load_wait(void)
{
	for (unsigned int i = 1; i < CONTEXTS; i++) {
		uint32_t calls = owns[i].calls;

		while (owns[i].calls == calls)
			;
	}
}

void load_stop(void)
{
	uint32_t calls = 0, turns = 0, odd = 0;

	stopping = true;
	for (unsigned int task = 1; task < TASKS; task++) {
		while (!stopped[task])
			;
	}
	for (unsigned int i = 0; i < CONTEXTS; i++) {
		calls += owns[i].calls;
		turns += owns[i].turns;
		odd += owns[i].odd;
	}
	host_log("calls", calls);
	host_log("turns", turns);
	host_log("odd", odd);
	host_log("samples", owns[TASKS].calls + owns[TASKS + 1].calls);
	host_log("overlaps", overlaps);
}
