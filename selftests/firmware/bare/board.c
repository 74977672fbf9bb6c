// SPDX-License-Identifier: GPL-2.0
/*
 * Only what every Cortex-M has in QEMU: SysTick, and semihosting for output and exit.
 */
#include <profbuf/profbuf.h>

#include "bare.h"

#define SYSTICK_CONTROL (*(volatile uint32_t *)0xe000e010)
#define SYSTICK_RELOAD (*(volatile uint32_t *)0xe000e014)
#define COPROCESSOR_ACCESS (*(volatile uint32_t *)0xe000ed88)

#define HOST_PUT 0x03
#define HOST_EXIT 0x18
#define EXIT_GOOD 0x20026
#define EXIT_BAD 0x20023

extern char data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];

static void call_host(uint32_t operation, uintptr_t argument)
{
	register uint32_t r0 __asm__("r0") = operation;
	register uintptr_t r1 __asm__("r1") = argument;

	__asm__ __volatile__("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

bool board_put(uint8_t byte)
{
	call_host(HOST_PUT, (uintptr_t)&byte);
	return true;
}

void board_set_ticking(bool ticking)
{
	SYSTICK_RELOAD = 997;
	SYSTICK_CONTROL = ticking ? 0x7 : 0;
}

static void fault(void)
{
	call_host(HOST_EXIT, EXIT_BAD);
}

static void reset(void)
{
	const char *from = data_image;

	for (volatile char *to = data_start; to != data_end; to++)
		*to = *from++;
	for (volatile char *to = bss_start; to != bss_end; to++)
		*to = 0;
#ifdef __ARM_FP
	COPROCESSOR_ACCESS = 0xf << 20;
	__asm__ __volatile__("dsb\n\tisb" : : : "memory");
#endif
	call_host(HOST_EXIT, run() ? EXIT_GOOD : EXIT_BAD);
}

PROFBUF_SAMPLING_HANDLER(sample_and_tick, on_tick)

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
	(void (*)(void))stack_top, reset, fault, fault, [15] = sample_and_tick,
};
