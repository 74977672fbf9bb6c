// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * All of the application's calls to profbuf, but for the board's sample at each tick, and the
 * scheduler's word at each switch.
 */
#include <profbuf/profbuf.h>

#include "app/app.h"
#include "os/os.h"

#define TURNS_BETWEEN_DUMPS 50000

static uint64_t arcs[PROFBUF_TABLE_WORDS(64)];
static uint64_t samples[PROFBUF_TABLE_WORDS(512)];
static uint64_t tasks[PROFBUF_TASKS_WORDS(3)];

/* Tasks here switch only at a tick. Yours will want a finer clock, such as a cycle counter. */
static struct profbuf_clock clock = { .read = os_ticks, .rate = OS_TICK_HZ };

/* The log has this UART too. */
static const struct profbuf_uart uart = { board_put, os_console_acquire, os_console_release };

/* Sends a snapshot now and then while the others run, so that a crash loses little. */
static void idle_task(void)
{
	struct profbuf_sink sink = profbuf_uart_sink(&uart, PROFBUF_TEXT);

	for (uint32_t turn = 0; profbuf_pull() > 0 || os_tasks_left() > 1; turn++) {
		if (turn % TURNS_BETWEEN_DUMPS == 0)
			profbuf_dump_begin(&sink, PROFBUF_PERIODIC);
	}

	board_stop_interrupts();
	sensor_report();
	profbuf_dump(&sink, 0);
	board_halt();
}

int main(void)
{
	/* This board has nothing that differs between boots. Yours should pass a random id. */
	profbuf_init("sample", 0);
	profbuf_calls_start(arcs, sizeof(arcs));
	profbuf_samples_start(samples, sizeof(samples), OS_TICK_HZ);
	profbuf_tasks_start(tasks, sizeof(tasks), &clock);

	os_spawn(control_task);
	os_spawn(radio_task);
	os_spawn(idle_task);
	board_start();
}
