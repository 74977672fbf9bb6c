// SPDX-License-Identifier: GPL-2.0
/*
 * QEMU's Versatile board, which takes a Cortex-R5. Its SP804 timer counts at 1 MHz.
 */
#include "ports.h"

#define INTERRUPT_ENABLE REGISTER(0x10140010)
#define TIMER_LOAD REGISTER(0x101e2000)
#define TIMER_CONTROL REGISTER(0x101e2008)
#define TIMER_CLEAR REGISTER(0x101e200c)

#ifdef PROFBUF_IRQ_ENTRY
PROFBUF_IRQ_ENTRY(note_and_enter, enter_interrupt)
#endif

void board_start_ticks(void)
{
	INTERRUPT_ENABLE = 1 << 4;
	TIMER_LOAD = 1000;
	TIMER_CONTROL = 0xe2; /* on, periodic, interrupting, and with 32 bits */
}

void board_interrupt(void)
{
	TIMER_CLEAR = 1;
	on_tick(profbuf_interrupted_pc());
}
