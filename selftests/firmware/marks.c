// SPDX-License-Identifier: GPL-2.0
/*
 * In place of the sample's main.c: closes intervals while its tasks and interrupts run.
 */
#include <profbuf/profbuf.h>

#include "app/app.h"
#include "os/os.h"

static uint64_t arcs[PROFBUF_TABLE_WORDS(64)];
static const struct profbuf_uart uart = { board_put, os_console_acquire, os_console_release };
static volatile uint32_t steps;

__attribute__((noinline)) static void step(void)
{
	steps++;
}

static void marking_task(void)
{
	struct profbuf_sink sink = profbuf_uart_sink(&uart, PROFBUF_TEXT);
	uint32_t rounds = 0;

	for (; os_tasks_left() > 1; rounds++) {
		for (int i = 0; i < 300; i++)
			step();
		profbuf_mark(&sink, "long", 0);
		step();
		profbuf_mark_begin(&sink, "short", 0);
		while (profbuf_pull() > 0)
			;
	}
	board_stop_interrupts();
	sensor_report();
	os_log("marks: rounds", rounds);
	profbuf_mark(&sink, "rest", PROFBUF_QUIESCENT);
	board_halt();
}

int main(void)
{
	profbuf_init("marks", 1);
	profbuf_calls_start(arcs, sizeof(arcs));
	os_spawn(control_task);
	os_spawn(radio_task);
	os_spawn(marking_task);
	board_start();
}
