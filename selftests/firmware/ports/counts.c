// SPDX-License-Identifier: GPL-2.0
/*
 * CORES cores and their interrupts share the same counters, arcs and samples. Each also keeps its
 * own counts, which are printed for the test to compare.
 */
#include "ports.h"

#ifndef CORES
#define CORES 1
#endif

#define ROUNDS (CORES == 1 ? 2000 : 20000)
#define TICKS 50

/* Every second addition of this carries into the upper half. */
#define LARGE 0x80000001

void profbuf_port_add(uint64_t *count, uint64_t amount);

static uint64_t arcs[PROFBUF_TABLE_WORDS(64)], samples[PROFBUF_TABLE_WORDS(2048)];
static uint64_t times[PROFBUF_TABLE_WORDS(64)], stacks[PROFBUF_STACKS_WORDS(16, 4)];
static uint64_t tree[PROFBUF_TREE_WORDS(16)];
static uint64_t large_sum;
static volatile uint32_t ticks[2], rounds[2], stage[2], damaged;

__attribute__((noinline)) void on_tick(uintptr_t pc)
{
	if (pc)
		profbuf_sample(pc);
	if (!integers(1, 2, 3, 4, 5))
		damaged = 1;
#ifdef __ARM_ARCH_ISA_ARM /* whose port can tell an interrupt from the code under it */
	timed_leaf();
#endif
	ticks[cpu_number()]++;
}

static void start(void)
{
	/* QEMU's cycle counters run at this rate. A port with a generic timer must replace it. */
	static struct profbuf_clock clock = { .rate = 1000000000 };
	static const struct profbuf_timing timing = {
		&clock, NULL, times, sizeof(times), stacks, sizeof(stacks), 4,
	};

	profbuf_init("ports", 0);
	profbuf_calls_start(arcs, sizeof(arcs));
	/* Only one core has a steady rate in QEMU. It declares a wrong one, for the clock to correct. */
	profbuf_samples_start_packed(samples, sizeof(samples), CORES == 1 ? 17000 : 1000);
	if (CORES == 1)
		profbuf_samples_clock(&clock);
	profbuf_timing_start(&timing);
	profbuf_tree_start(tree, sizeof(tree));
}

static void report(void)
{
	struct profbuf_sink file = profbuf_semihosting_sink("run.pbuf", PROFBUF_BINARY);
	struct profbuf_sink nowhere = profbuf_semihosting_sink("absent/file", PROFBUF_BINARY);
	uint32_t all_rounds = rounds[0] + rounds[1];

	print("rounds", all_rounds);
	print("ticks", ticks[0] + ticks[1]);
	print("damaged", damaged);
	print("lost carries", large_sum != (uint64_t)LARGE * all_rounds);
	print("dump", -profbuf_dump(&file, 0));
	print("close", -profbuf_semihosting_close(&file));
	print("closed file", -profbuf_dump(&file, 0));
	print("absent folder", -profbuf_dump(&nowhere, 0));
}

static bool all_reached(uint32_t wanted)
{
	return stage[0] >= wanted && stage[CORES - 1] >= wanted;
}

__attribute__((noinline)) void run(unsigned int core)
{
	if (!core) {
		start();
		for (int i = 0; i < 7; i++)
			early();
	}
	cpu_enable_memory();
	if (!core && CORES > 1)
		board_start_second_core();
	board_start_ticks();
	cpu_set_interrupts(true);

	/* A core goes on until the other has done its share too, so the two always overlap. */
	while (!all_reached(1)) {
		if (!integers(1, 2, 3, 4, 5) || !reals(1, 2, 3, 4))
			damaged = 1;
		timed_leaf();
		profbuf_port_add(&large_sum, LARGE);
		if (++rounds[core] >= ROUNDS && ticks[core] >= TICKS)
			stage[core] = 1;
	}
	timed_wait(&ticks[core], TICKS);
	cpu_set_interrupts(false);
	__sync_synchronize();
	stage[core] = 2;
	while (core || !all_reached(2))
		;
	__sync_synchronize();
	report();
	finish();
}
