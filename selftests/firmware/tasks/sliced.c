// SPDX-License-Identifier: GPL-2.0
/*
 * In place of the sample's application: the same timed work alone, and then in two tasks that take
 * turns with a third. Most switches come in the middle of a hook.
 */
#include <profbuf/profbuf.h>

#include "os/os.h"

#define UNTIMED __attribute__((no_instrument_function))
#define DEPTH 4

#ifdef __riscv

/* With -icount, the port's cycle counter has QEMU's nanoseconds. */
static struct profbuf_clock clock = { .rate = 1000000000 };

UNTIMED static void run_clock(bool on)
{
	__asm__ __volatile__("csrw 0x320, %0" : : "r"(!on)); /* mcountinhibit */
}

#else

/* The board's second timer: its control, its falling value, and what that starts from. */
static volatile uint32_t *const timer = (void *)0x40001000;

UNTIMED static uint64_t read_timer(void)
{
	return ~timer[1];
}

static struct profbuf_clock clock = { .read = read_timer, .rate = 25000000 };

UNTIMED static void run_clock(bool on)
{
	timer[2] = UINT32_MAX;
	timer[0] = on;
}

#endif

static uint64_t table[PROFBUF_TABLE_WORDS(64)], stacks[PROFBUF_STACKS_WORDS(3, DEPTH)];
static uint64_t tasks[PROFBUF_TASKS_WORDS(3)], scopes[PROFBUF_SCOPES_WORDS];

#define WORK(name)                                              \
	__attribute__((noinline)) static void name##_step(void) \
	{                                                       \
		for (volatile int i = 0; i < 10; i++)           \
			;                                       \
	}                                                       \
	__attribute__((noinline)) static void name(void)        \
	{                                                       \
		PROFBUF_FUNCTION();                             \
		for (int i = 0; i < 1000; i++)                  \
			name##_step();                          \
	}

WORK(alone)
WORK(left)
WORK(right)

UNTIMED void on_tick(void)
{
}

UNTIMED void on_sensor(void)
{
}

UNTIMED static void watcher(void)
{
	static const struct profbuf_uart uart = { board_put, NULL, NULL };
	struct profbuf_sink sink = profbuf_uart_sink(&uart, PROFBUF_TEXT);

	while (os_tasks_left() > 1)
		;
	profbuf_dump(&sink, 0);
	board_halt();
}

UNTIMED int main(void)
{
	static const struct profbuf_timing timing = {
		&clock, NULL, table, sizeof(table), stacks, sizeof(stacks), DEPTH,
	};

	profbuf_init("sliced", 1);
	run_clock(false);
#ifdef __riscv
	os_log("stopped clock", -profbuf_tasks_start(tasks, sizeof(tasks), &clock));
#endif
#ifndef CLOCK_STAYS_STOPPED
	run_clock(true);
#endif
	profbuf_tasks_start(tasks, sizeof(tasks), &clock);
	profbuf_timing_start(&timing);
	profbuf_scopes_start(scopes, &clock);
	alone();
	os_spawn(left);
	os_spawn(right);
	os_spawn(watcher);
	board_start();
}
