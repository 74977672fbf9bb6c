// SPDX-License-Identifier: GPL-2.0
/*
 * In place of the sample's main.c: runs two tests while other tasks run, and marks them as the
 * Zephyr module marks ztests.
 */
#include <profbuf/profbuf.h>

#include "app/app.h"
#include "os/os.h"

static uint64_t arcs[PROFBUF_TABLE_WORDS(128)], samples[PROFBUF_TABLE_WORDS(1024)];
static const struct profbuf_uart uart = { board_put, os_console_acquire, os_console_release };
static volatile uint32_t steps;

__attribute__((noinline)) static void stride(void)
{
	steps++;
}

__attribute__((noinline)) static void walk(int count)
{
	while (count--)
		stride();
}

static void suite_task(void)
{
	struct profbuf_sink sink = profbuf_uart_sink(&uart, PROFBUF_TEXT);

	walk(1);
	profbuf_mark(&sink, "", 0);
	walk(20);
	profbuf_mark(&sink, "suite.test_short", 0);
	walk(300);
	profbuf_mark(&sink, "suite.test_long", 0);
	walk(4000);
	profbuf_dump(&sink, 0);
	board_halt();
}

/* As in the module, calls are counted before the recording has its id. */
int main(void)
{
	profbuf_calls_start(arcs, sizeof(arcs));
	profbuf_samples_start(samples, sizeof(samples), OS_TICK_HZ);
	walk(50000);
	profbuf_init("suite", 1);
	os_spawn(control_task);
	os_spawn(suite_task);
	board_start();
}
