// SPDX-License-Identifier: GPL-2.0
/*
 * In place of the sample's application: known times, and then one function that two
 * tasks and two interrupts share, while a third task never leaves a call.
 */
#include <profbuf/profbuf.h>

#include "os/os.h"

#define UNTIMED __attribute__((no_instrument_function))
#define DEPTH 8

#ifdef __riscv

/* With -icount, the port's cycle counter has QEMU's nanoseconds. */
#define CLOCK_HZ 1000000000

static struct profbuf_clock clock = { .rate = CLOCK_HZ };

UNTIMED static uint64_t read_clock(void)
{
	uint32_t cycles;

	__asm__ __volatile__("csrr %0, mcycle" : "=r"(cycles));
	return cycles;
}

/* This board's one handler runs with interrupts off. */
UNTIMED static uintptr_t current_task(void)
{
	uint32_t status;

	__asm__ __volatile__("csrr %0, mstatus" : "=r"(status));
	return status & 8 ? os_current_task() : 1;
}

#else

#define CLOCK_HZ 25000000
#define current_task os_current_task

/* QEMU has no cycle counter, so this is the board's second timer, which counts down. */
static volatile struct {
	uint32_t control, value, reload;
} *const counter = (void *)0x40001000;

UNTIMED static uint64_t read_clock(void)
{
	return ~counter->value;
}

static struct profbuf_clock clock = { .read = read_clock, .rate = CLOCK_HZ };

#endif

UNTIMED static void spin_ms(uint32_t ms)
{
	uint64_t start = read_clock();

	while ((uint32_t)(read_clock() - start) < ms * (CLOCK_HZ / 1000))
		;
}

#include "../modules/pbtime/spins.h"

static uint64_t table[PROFBUF_TABLE_WORDS(128)], stacks[PROFBUF_STACKS_WORDS(5, DEPTH)];
static uint64_t scopes[PROFBUF_SCOPES_WORDS];
static const struct profbuf_uart uart = { board_put, os_console_acquire, os_console_release };
static uint32_t ticks, readings;
static volatile uintptr_t doomed_task;

APART void leaf(void)
{
	PROFBUF_FUNCTION();
}

void on_tick(void)
{
	ticks++;
	leaf();
}

void on_sensor(void)
{
	readings++;
	leaf();
}

APART void hammer(void)
{
	for (int i = 0; i < 2000; i++)
		leaf();
}

static void doomed(void)
{
	doomed_task = os_current_task();
	for (;;)
		;
}

UNTIMED static void last_task(void)
{
	struct profbuf_sink sink = profbuf_uart_sink(&uart, PROFBUF_TEXT);

	hammer();
	while (os_tasks_left() > 2)
		;
	board_stop_interrupts();
	profbuf_task_ended(doomed_task);
	os_log("ticks", ticks);
	os_log("readings", readings);
	profbuf_dump(&sink, PROFBUF_QUIESCENT);
	board_halt();
}

UNTIMED int main(void)
{
	static const struct profbuf_timing timing = {
		&clock, current_task, table, sizeof(table), stacks, sizeof(stacks), DEPTH,
	};

	profbuf_init("timers", 1);
#ifndef __riscv
	static struct profbuf_clock cycles = { .rate = CLOCK_HZ };

	counter->reload = UINT32_MAX;
	counter->control = 1;
	os_log("no cycle counter", profbuf_scopes_start(scopes, &cycles) == PROFBUF_ERR_INVALID);
#endif
	profbuf_timing_start(&timing);
	profbuf_scopes_start(scopes, &clock);
	spins();

	os_spawn(doomed);
	os_spawn(hammer);
	os_spawn(last_task);
	board_start();
}
