// SPDX-License-Identifier: GPL-2.0
/*
 * QEMU's mps2-an385. A reset leaves the RAM as it is, and at power-on it holds rubbish.
 */
#include "board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define UART_DATA REGISTER(0x40004000)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_DIVIDER REGISTER(0x40004010)
#define RESET_CONTROL REGISTER(0xe000ed0c)
#define BOOTS REGISTER(0x20100000) /* beyond the linker's RAM, and 0 at power-on */

#define STACK_SIZE 1024

extern char data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];

static long write_console(void *context, const void *data, size_t size)
{
	(void)context;
	for (size_t i = 0; i < size; i++)
		UART_DATA = ((const uint8_t *)data)[i];
	return (long)size;
}

const struct profbuf_sink console = { write_console, NULL, PROFBUF_TEXT };

void reboot(void)
{
	for (;;)
		RESET_CONTROL = 0x05fa0004;
}

void power_off(bool good)
{
	register uintptr_t operation __asm__("r0") = 0x18;
	register uintptr_t reason __asm__("r1") = good ? 0x20026 : 0x20023;

	for (;;)
		__asm__ __volatile__("bkpt 0xab" : : "r"(operation), "r"(reason));
}

static void reset(void)
{
	const char *from = data_image;

	for (volatile char *to = data_start;
	     !BOOTS && (uintptr_t)to < (uintptr_t)stack_top - STACK_SIZE; to++)
		*to = 0xa5;
	for (volatile char *to = data_start; to != data_end; to++)
		*to = *from++;
	for (volatile char *to = bss_start; to != bss_end; to++)
		*to = 0;
	UART_DIVIDER = 16;
	UART_CONTROL = 1;
	run(BOOTS++);
	power_off(true);
}

__attribute__((weak)) void on_fault(void)
{
	power_off(false);
}

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
	(void (*)(void))stack_top,
	reset,
	on_fault,
	on_fault,
};
