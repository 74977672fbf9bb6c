// SPDX-License-Identifier: GPL-2.0
/*
 * In place of the sample's application, and linked with --wrap=os_reset: every hook runs
 * once before .data and .bss are set up, and three times after.
 */
#include <profbuf/profbuf.h>
#include <profbuf/scope.h>

#include "os/os.h"

void __real_os_reset(void);
void __wrap_os_reset(void);

static unsigned int halve(unsigned int rate)
{
	return rate / 2;
}

__attribute__((noinline, used)) static unsigned int set_clock(unsigned int (*scale)(unsigned int),
							      unsigned int divisor)
{
	PROFBUF_SCOPE("clock");

	profbuf_sample((uintptr_t)halve);
	return scale(48000000) / divisor;
}

void __wrap_os_reset(void)
{
	set_clock(halve, 3);
	__real_os_reset();
}

void on_tick(void)
{
}

void on_sensor(void)
{
}

int main(void)
{
	static const struct profbuf_uart uart = { .put = board_put };
	static uint64_t arcs[PROFBUF_TABLE_WORDS(32)];
	const struct profbuf_sink sink = profbuf_uart_sink(&uart, PROFBUF_TEXT);

	profbuf_init("early", 1);
	profbuf_calls_start(arcs, sizeof(arcs));
	for (int i = 0; i < 3; i++)
		set_clock(halve, 3);
	return profbuf_dump(&sink, PROFBUF_QUIESCENT);
}
