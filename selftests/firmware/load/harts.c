// SPDX-License-Identifier: GPL-2.0
/*
 * QEMU's virt with two 32-bit harts. Each has a timer, at which it switches tasks.
 */
#include "load.h"

#define TICK_PERIOD 2003 /* clocks, at 10 MHz */

#define TIME_COMPARE ((volatile uint64_t *)0x2004000)
#define TIME (*(volatile uint32_t *)0x200bff8) /* the low word lasts seven minutes */

/* A task's frame has mepc, and then each register under its own number. */
#define FRAME_WORDS 32
#define SAVED "1,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"

const unsigned int board_cores = 2;

static volatile uint32_t ready; /* 1 once memory is set up */

uintptr_t board_call_host(uintptr_t operation, const void *argument)
{
	register uintptr_t a0 __asm__("a0") = operation;
	register const void *a1 __asm__("a1") = argument;

	__asm__ __volatile__(".balign 16\n.option push\n.option norvc\n"
			     "slli zero, zero, 31\nebreak\nsrai zero, zero, 7\n"
			     ".option pop"
			     : "+r"(a0)
			     : "r"(a1)
			     : "memory");
	return a0;
}

void *board_first_frame(void *stack_top, void (*entry)(void))
{
	uintptr_t *frame = (uintptr_t *)((uintptr_t)stack_top & ~15U) - FRAME_WORDS;

	frame[0] = (uintptr_t)entry;
	return frame;
}

/* Only the timer switches tasks here. */
void board_yield(void)
{
}

__attribute__((used)) static void *interrupt(unsigned int hart, void *frame, intptr_t cause)
{
	if (cause >= 0)
		host_exit(false);
	on_interrupt(hart);
	TIME_COMPARE[hart] = TIME + TICK_PERIOD;
	return next_task(hart, frame);
}

__attribute__((naked, aligned(4))) static void trap(void)
{
	__asm__("addi sp, sp, -128\n"
		".irp n, " SAVED "\n sw x\\n, 4 * \\n(sp)\n .endr\n"
		"csrr t0, mepc\n"
		"sw t0, 0(sp)\n"
		"csrr a0, mhartid\n"
		"mv a1, sp\n"
		"csrr a2, mcause\n"
		"call interrupt\n"
		"mv sp, a0\n"
		"lw t0, 0(sp)\n"
		"csrw mepc, t0\n"
		".irp n, " SAVED "\n lw x\\n, 4 * \\n(sp)\n .endr\n"
		"addi sp, sp, 128\n"
		"mret");
}

/* The first interrupt comes at once, and leaves this stack for good. */
__attribute__((used)) static void start(unsigned int hart)
{
	if (!hart) {
		host_start();
		ready = 1;
	}
	while (ready != 1)
		;
	TIME_COMPARE[hart] = 0;
	__asm__ __volatile__("csrw mtvec, %0\n"
			     "csrw mie, %1\n"
			     "csrsi mstatus, 8"
			     :
			     : "r"(trap), "r"(0x80)
			     : "memory");
	for (;;)
		;
}

__attribute__((naked, used, section(".vectors"))) static void reset(void)
{
	__asm__("csrr a0, mhartid\n"
		"la sp, stack_top\n"
		"slli t0, a0, 12\n"
		"sub sp, sp, t0\n"
		"j start");
}
