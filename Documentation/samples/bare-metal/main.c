// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The firmware of the tutorial. It runs one test, and prints the counts on the UART.
 */
#include <profbuf/profbuf.h>

#include "board.h"
#include "hexsum.h"

static const struct profbuf_uart uart = { .put = board_put };
static uint64_t arcs[PROFBUF_TABLE_WORDS(16)];

int main(void)
{
	struct profbuf_sink sink = profbuf_uart_sink(&uart, PROFBUF_TEXT);

	profbuf_init("hexsum", 0);
	profbuf_calls_start(arcs, sizeof(arcs));

	board_print(hexsum("123ff") == 36 ? "test passed\n" : "test failed\n");

	return profbuf_dump(&sink, 0);
}
