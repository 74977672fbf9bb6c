// SPDX-License-Identifier: GPL-2.0
/*
 * QEMU's mps2-an521, which has two Cortex-M33 cores at 20 MHz.
 */
#include "ports.h"

#define IDENTITY REGISTER(0x5001f000)
#define CORES_WAITING REGISTER(0x50021118)
#define SYSTICK_CONTROL REGISTER(0xe000e010)
#define SYSTICK_RELOAD REGISTER(0xe000e014)

extern char stack_top[];

unsigned int cpu_number(void)
{
	return IDENTITY;
}

void cpu_enable_memory(void)
{
}

void cpu_set_interrupts(bool on)
{
	__asm__ __volatile__("msr primask, %0" : : "r"(!on) : "memory");
}

__attribute__((naked)) uintptr_t cpu_semihost(__attribute__((unused)) uintptr_t operation,
					      __attribute__((unused)) uintptr_t argument)
{
	__asm__("bkpt 0xab\nbx lr");
}

void board_start_second_core(void)
{
	CORES_WAITING = 0;
}

void board_start_ticks(void)
{
	SYSTICK_RELOAD = 20000;
	SYSTICK_CONTROL = 0x7;
}

/* The handler has taken the sample already. */
void board_interrupt(void)
{
	on_tick(0);
}

PROFBUF_SAMPLING_HANDLER(sample_and_tick, board_interrupt)

/* Both cores start here, with the same stack pointer. */
void reset(void);

__attribute__((naked)) void reset(void)
{
	__asm__("ldr r0, =0x5001f000\n"
		"ldr r0, [r0]\n"
		"lsls r1, r0, #14\n"
		"sub sp, sp, r1\n"
		"b run\n"
		".ltorg");
}

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
	(void (*)(void))stack_top, reset, finish, finish, [15] = sample_and_tick,
};
