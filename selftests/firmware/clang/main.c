// SPDX-License-Identifier: GPL-2.0
/*
 * The program and its timer's interrupt race for the same counters.
 */
#include <profbuf/profbuf.h>

#include "../bare/bare.h"
#include "steps.h"

#define TICKS 2000

static volatile unsigned int ticks;

/* Clang's code calls this to clear memory. Real firmware has it from its C library. */
void __aeabi_memclr8(volatile char *memory, size_t size);

void __aeabi_memclr8(volatile char *memory, size_t size)
{
	while (size--)
		*memory++ = 0;
}

void on_tick(void)
{
	if (ticks == TICKS)
		return;
	ticks++;
	step(1);
}

bool run(void)
{
	static const struct profbuf_uart uart = { .put = board_put };
	const struct profbuf_sink sink = profbuf_uart_sink(&uart, PROFBUF_TEXT);

	profbuf_init("clang", 1);
	if (profbuf_dump_begin(&sink, 0) != PROFBUF_ERR_CLANG ||
	    profbuf_mark_begin(&sink, "pulled", 0) != PROFBUF_ERR_CLANG)
		return false;

	board_set_ticking(true);
	for (unsigned int i = 0; i < 90000; i++)
		step(i);
	while (ticks < TICKS)
		;
	board_set_ticking(false);
	if (profbuf_mark(&sink, "race", PROFBUF_QUIESCENT) ||
	    profbuf_mark(&sink, "idle", PROFBUF_QUIESCENT))
		return false;

	for (unsigned int i = 0; i < 7; i++)
		step(0);
	return !profbuf_dump(&sink, PROFBUF_QUIESCENT);
}
