// SPDX-License-Identifier: GPL-2.0
/*
 * Prints on QEMU's standard output, through the sink for semihosting, and ends the run.
 */
#include "ports.h"

#define HOST_EXIT_EXTENDED 0x20
#define APPLICATION_EXIT 0x20026

/* The lines have the form that the tests' function "logged" reads. */
void print(const char *label, uint32_t number)
{
	struct profbuf_sink console = profbuf_semihosting_sink(NULL, PROFBUF_TEXT);
	char digits[16], *first = digits + sizeof(digits);

	*--first = '\n';
	*--first = '\r';
	do {
		*--first = (char)('0' + number % 10);
		number /= 10;
	} while (number);
	*--first = ' ';
	while (*label)
		console.write(console.context, label++, 1);
	console.write(console.context, first, digits + sizeof(digits) - first);
}

void finish(void)
{
	static const uintptr_t reason[] = { APPLICATION_EXIT, 0 };

	cpu_semihost(HOST_EXIT_EXTENDED, (uintptr_t)reason);
}
