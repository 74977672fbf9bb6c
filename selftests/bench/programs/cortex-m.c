// SPDX-License-Identifier: GPL-2.0
/*
 * Makes CALLS calls along known arcs between two calls of fence(), which a trace
 * of the instructions shows.
 */
#include <profbuf/profbuf.h>

#include "../../firmware/bare/bare.h"

#define ARCS 32
#define CALLS 3200
#define TWICE(code) code code

static uint64_t arcs[PROFBUF_TABLE_WORDS(2 * ARCS)];

__attribute__((noinline)) static void callee(void)
{
	__asm__ __volatile__("");
}

__attribute__((noinline, no_instrument_function)) static void caller(unsigned int calls)
{
	for (; calls; calls -= ARCS) {
		TWICE(TWICE(TWICE(TWICE(TWICE(callee();)))))
	}
}

__attribute__((noinline, no_instrument_function)) static void fence(void)
{
	__asm__ __volatile__("nop");
}

void on_tick(void)
{
}

__attribute__((no_instrument_function)) bool run(void)
{
	static const struct profbuf_uart uart = { .put = board_put };
	struct profbuf_sink sink = profbuf_uart_sink(&uart, PROFBUF_TEXT);

	profbuf_init("bench", 1);
	profbuf_calls_start(arcs, sizeof(arcs));
	caller(ARCS);
	fence();
	caller(CALLS);
	fence();
	return !profbuf_dump(&sink, PROFBUF_QUIESCENT);
}
