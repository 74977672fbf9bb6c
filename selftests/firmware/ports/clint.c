// SPDX-License-Identifier: GPL-2.0
/*
 * The timer of QEMU's virt for RISC-V, which counts at 10 MHz.
 */
#include "ports.h"

#define TIME REGISTER(0x200bff8) /* the low word lasts seven minutes */
#define TIME_COMPARE ((volatile uint64_t *)0x2004000)

void board_start_ticks(void)
{
	TIME_COMPARE[cpu_number()] = TIME + 10000;
}

void board_interrupt(void)
{
	on_tick(profbuf_interrupted_pc());
	board_start_ticks();
}
