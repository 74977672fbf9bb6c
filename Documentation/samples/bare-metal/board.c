// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Start-up code and a UART for QEMU's mps2-an385, a Cortex-M3 at 25 MHz.
 */
#include "board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define UART_DATA REGISTER(0x40004000)
#define UART_FULL (REGISTER(0x40004004) & 1)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_DIVISOR REGISTER(0x40004010)
#define REQUEST_RESET() (REGISTER(0xe000ed0c) = 0x05fa0004)

/* board.ld defines these. */
extern char data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];

bool board_put(uint8_t byte)
{
	if (UART_FULL)
		return false;
	UART_DATA = byte;
	return true;
}

void board_print(const char *text)
{
	while (*text) {
		if (board_put(*text))
			text++;
	}
}

static void reset(void)
{
	const char *from = data_image;

	for (char *to = data_start; to < data_end; to++)
		*to = *from++;
	for (char *to = bss_start; to < bss_end; to++)
		*to = 0;
	UART_DIVISOR = 25000000 / 115200;
	UART_CONTROL = 1;

	main();

	/* With -no-reboot, this ends QEMU. */
	REQUEST_RESET();
	for (;;)
		;
}

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
	(void (*)(void))stack_top,
	reset,
};
