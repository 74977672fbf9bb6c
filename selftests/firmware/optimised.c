// SPDX-License-Identifier: GPL-2.0
/*
 * A main() for the sample's boards that runs optimised.h once.
 */
#include <profbuf/profbuf.h>

#include "optimised.h"
#include "os/os.h"

int main(void)
{
	static const struct profbuf_uart uart = { .put = board_put };
	const struct profbuf_sink sink = profbuf_uart_sink(&uart, PROFBUF_TEXT);

	profbuf_init("optimised", 1);
	run_optimised();
	profbuf_dump(&sink, PROFBUF_QUIESCENT);
	board_halt();
}
