// SPDX-License-Identifier: GPL-2.0
/*
 * Two tasks that reach one function by several paths, with a switch and an interrupt inside a call.
 */
#include "cases.h"

#define UNTIMED __attribute__((no_instrument_function))
#define APART __attribute__((noinline))
#define DEPTH 8

#define IRQ_ENABLE (*(volatile uint32_t *)0xe000e100)
#define IRQ_PEND (*(volatile uint32_t *)0xe000e200)
#define SENSOR_IRQ 8

APART static void copy(int us)
{
	now += us;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
APART static void walk(int levels)
{
	now += 100;
	if (levels > 1)
		walk(levels - 1);
	else
		copy(1000);
}

/* Each level doubles the number of stacks. */
#define FORK(name)                              \
	APART static void name(int levels)      \
	{                                       \
		if (levels > 1) {               \
			fork_left(levels - 1);  \
			fork_right(levels - 1); \
		}                               \
	}

static void fork_right(int levels);
FORK(fork_left) /* NOLINT(misc-no-recursion) */
FORK(fork_right) /* NOLINT(misc-no-recursion) */

void on_sensor(void)
{
	now += 3;
	copy(4);
}

APART static void store(void)
{
	copy(20000);
	IRQ_ENABLE = IRQ_PEND = 1 << SENSOR_IRQ;
	__asm__ __volatile__("dsb\n\tisb" : : : "memory");
	now += 50;
}

APART static void receive(void)
{
	now += 1;
	copy(10);
	copy(20);
	profbuf_task_switch(2, "disk");
	store();
	profbuf_task_switch(1, "net");
	walk(3);
}

UNTIMED void run_tasks(void)
{
	profbuf_task_switch(1, "net");
	receive();
}

UNTIMED void run_start_up(void)
{
	profbuf_task_switch(1, "net");
	fork_left(DEPTH);
}

UNTIMED void start_tree(unsigned int nodes)
{
	static uint64_t table[PROFBUF_TABLE_WORDS(64)], stacks[PROFBUF_STACKS_WORDS(3, DEPTH)];
	static uint64_t tasks[PROFBUF_TASKS_WORDS(2)], tree[PROFBUF_TREE_WORDS(128)];
	static const struct profbuf_timing timing = {
		&clock, NULL, table, sizeof(table), stacks, sizeof(stacks), DEPTH,
	};

	profbuf_tasks_start(tasks, sizeof(tasks), &clock);
	os_log("too early", -profbuf_tree_start(tree, sizeof(tree)));
	profbuf_timing_start(&timing);
	os_log("too small", -profbuf_tree_start(tree, sizeof(uint64_t)));
	profbuf_tree_start(tree, sizeof(uint64_t) * PROFBUF_TREE_WORDS(nodes));
	os_log("twice", -profbuf_tree_start(tree, sizeof(tree)));
}
