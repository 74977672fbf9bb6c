// SPDX-License-Identifier: GPL-2.0
/*
 * Calls only some of parts.c, in two intervals.
 */
#include "board.h"

void run(unsigned int boot)
{
	profbuf_init("few", boot + 1);
	repeat(10);
	profbuf_mark(&console, "ten", 0);
	repeat(5);
	last();
	profbuf_mark(&console, "five", 0);
}
