// SPDX-License-Identifier: GPL-2.0
/*
 * In each boot, a pulled export faults at a later byte, until one gets to its end.
 * The first boot faults before profbuf_init().
 */
#include "board.h"

#define STRIDE 7

static uint64_t arcs[PROFBUF_TABLE_WORDS(16)];
static size_t bytes_left;

static long write_and_fault(void *context, const void *data, size_t size)
{
	size_t taken = size < bytes_left ? size : bytes_left;

	console.write(context, data, taken);
	bytes_left -= taken;
	if (!bytes_left)
		__builtin_trap();
	return (long)size;
}

static bool put(uint8_t byte)
{
	return console.write(NULL, &byte, 1);
}

static bool never_acquire(void)
{
	power_off(false);
}

void on_fault(void)
{
	static const struct profbuf_uart locked = { put, never_acquire, NULL };
	const struct profbuf_sink sink = profbuf_uart_sink(&locked, PROFBUF_TEXT);

	if (profbuf_dump_in_fault(&sink))
		power_off(false);
	reboot();
}

void run(unsigned int boot)
{
	const struct profbuf_sink sink = { write_and_fault, NULL,
					   boot & 2 ? PROFBUF_BINARY : PROFBUF_TEXT };

	profbuf_calls_start(arcs, sizeof(arcs));
	repeat(1000);
	if (!boot)
		__builtin_trap();
	profbuf_init("firmware", boot);
	bytes_left = boot * STRIDE;
	if (boot & 1 ? profbuf_mark_begin(&sink, "cut", 0) : profbuf_dump_begin(&sink, 0))
		power_off(false);
	while (profbuf_pull() > 0)
		;
}
