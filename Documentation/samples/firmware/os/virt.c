// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * QEMU's virt, with one 32-bit RISC-V hart. One timer stands for both interrupts.
 */
#include <profbuf/profbuf.h>

#include "os.h"

#define CLOCK_HZ 10000000
#define SENSOR_PERIOD 1109 /* clocks; a prime, so that it drifts through all the code */

#define FINISHER (*(volatile uint32_t *)0x100000)
#define TIME_COMPARE (*(volatile uint64_t *)0x2004000)
#define TIME (*(volatile uint32_t *)0x200bff8) /* the low word lasts seven minutes */
#define UART_DATA (*(volatile uint8_t *)0x10000000)
#define UART_EMPTY (*(volatile uint8_t *)0x10000005 & 0x20)

/* A task's frame has mepc, and then each register under its own number. */
#define FRAME_WORDS 32
#define SAVED "1,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"

static uint32_t next_tick;

bool board_put(uint8_t byte)
{
	if (!UART_EMPTY)
		return false;
	UART_DATA = byte;
	return true;
}

void *board_first_frame(void *stack_top, void (*entry)(void))
{
	uintptr_t *frame = (uintptr_t *)((uintptr_t)stack_top & ~15U) - FRAME_WORDS;

	frame[0] = (uintptr_t)entry;
	return frame;
}

/* Returns the frame to go on with. */
__attribute__((used)) static void *interrupt(uintptr_t *frame)
{
	uint32_t now = TIME;

	TIME_COMPARE = now + SENSOR_PERIOD;
	on_sensor();
	if (now < next_tick)
		return frame;
	next_tick += CLOCK_HZ / OS_TICK_HZ;
	profbuf_sample(frame[0]);
	on_tick();
	return os_switch(frame);
}

__attribute__((naked, aligned(4))) static void trap(void)
{
	__asm__("addi sp, sp, -128\n"
		".irp n, " SAVED "\n sw x\\n, 4 * \\n(sp)\n .endr\n"
		"csrr t0, mepc\n"
		"sw t0, 0(sp)\n"
		"mv a0, sp\n"
		"la sp, stack_top\n"
		"call interrupt\n"
		"mv sp, a0\n"
		"lw t0, 0(sp)\n"
		"csrw mepc, t0\n"
		"sc.w zero, t0, (sp)\n" /* ends any reservation */
		".irp n, " SAVED "\n lw x\\n, 4 * \\n(sp)\n .endr\n"
		"addi sp, sp, 128\n"
		"mret");
}

/* The first interrupt comes at once, and leaves this stack for good. */
void board_start(void)
{
	next_tick = TIME;
	TIME_COMPARE = 0;
	__asm__ __volatile__("csrw mtvec, %0\n"
			     "csrw mie, %1\n"
			     "csrsi mstatus, 8"
			     :
			     : "r"(trap), "r"(0x80)
			     : "memory");
	for (;;)
		;
}

void board_stop_interrupts(void)
{
	__asm__ __volatile__("csrci mstatus, 8" : : : "memory");
}

void board_halt(void)
{
	FINISHER = 0x5555;
	for (;;)
		;
}

__attribute__((naked, used, section(".vectors"))) static void reset(void)
{
	__asm__("la sp, stack_top\n"
		"j os_reset");
}
