// SPDX-License-Identifier: GPL-2.0
/*
 * Firmware for the tests of the build, on ../bare/board.c. It fails unless the start-up code has
 * copied .data, cleared .bss and left retained memory alone. Then it records in every way.
 */
#include <profbuf/profbuf.h>

#include "../bare/bare.h"
#include "steps.h"

/* What dirty_ram() in ../lib.sh fills the RAM with. */
#define DIRT 0xa5a5a5a5

extern char heap_start[];

static volatile uint32_t copied = 0x12345678, cleared;
static volatile uint32_t retained __attribute__((section(".noinit.profbuf.test")));
static volatile uint32_t ticks;

void on_tick(void)
{
	ticks++;
}

static uint64_t read_clock(void)
{
	static uint64_t now;

	return now += 10;
}

bool run(void)
{
	static const struct profbuf_uart uart = { .put = board_put };
	static struct profbuf_clock clock = { .read = read_clock, .rate = 1000 };
	static uint64_t arcs[PROFBUF_TABLE_WORDS(16)], samples[PROFBUF_TABLE_WORDS(32)];
	static uint64_t table[PROFBUF_TABLE_WORDS(16)], stacks[PROFBUF_STACKS_WORDS(2, 4)];
	static uint64_t scopes[PROFBUF_SCOPES_WORDS];
	static const struct profbuf_timing timing = {
		.clock = &clock,
		.table = table,
		.table_size = sizeof(table),
		.stacks = stacks,
		.stacks_size = sizeof(stacks),
		.depth = 4,
	};
	struct profbuf_sink sink = profbuf_uart_sink(&uart, PROFBUF_TEXT);

	if (copied != 0x12345678 || cleared || retained != DIRT ||
	    (uintptr_t)&retained >= (uintptr_t)heap_start)
		return false;

	profbuf_init("link", 1);
	profbuf_samples_start(samples, sizeof(samples), 1000);
	profbuf_calls_start(arcs, sizeof(arcs));
	profbuf_scopes_start(scopes, &clock);
	profbuf_timing_start(&timing);
	board_set_ticking(true);
	while (ticks < 20)
		;
	board_set_ticking(false);
	return walk(7) == 7 && !profbuf_dump(&sink, 0);
}
