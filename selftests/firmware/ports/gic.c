// SPDX-License-Identifier: GPL-2.0
/*
 * QEMU's virt for Arm, where each core's generic timer interrupts through a GICv2.
 */
#include "ports.h"

#define DISTRIBUTOR_CONTROL REGISTER(0x08000000)
#define ENABLE REGISTER(0x08000100)
#define CPU_CONTROL REGISTER(0x08010000)
#define PRIORITY_MASK REGISTER(0x08010004)
#define ACKNOWLEDGE REGISTER(0x0801000c)
#define END REGISTER(0x08010010)

#define VIRTUAL_TIMER 27

void cpu_arm_timer(void);

#ifdef PROFBUF_IRQ_ENTRY
PROFBUF_IRQ_ENTRY(note_and_enter, enter_interrupt)
#endif

void board_start_ticks(void)
{
	DISTRIBUTOR_CONTROL = 1;
	ENABLE = 1 << VIRTUAL_TIMER;
	PRIORITY_MASK = 0xff;
	CPU_CONTROL = 1;
	cpu_arm_timer();
}

void board_interrupt(void)
{
	if (ACKNOWLEDGE != VIRTUAL_TIMER)
		return;
	cpu_arm_timer(); /* first, so that the handler's time does not lengthen the period */
	on_tick(profbuf_interrupted_pc());
	END = VIRTUAL_TIMER;
}
