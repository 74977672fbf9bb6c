// SPDX-License-Identifier: GPL-2.0
/*
 * Output by semihosting: lines go to the file "log", and copies of the RAM to "ram".
 */
#include "load.h"

#define HOST_OPEN 0x01
#define HOST_WRITE 0x05
#define HOST_EXIT 0x18
#define MODE_WRITE 5
#define EXIT_GOOD 0x20026
#define EXIT_BAD 0x20023

extern char data_image[], data_start[], data_end[], bss_start[], bss_end[];

static uintptr_t log_file, ram_file;

static uintptr_t call_host(uintptr_t operation, uintptr_t first, uintptr_t second, uintptr_t third)
{
	const uintptr_t arguments[] = { first, second, third };

	return board_call_host(operation, arguments);
}

/* The name has three letters. */
static uintptr_t open_file(const char *name)
{
	return call_host(HOST_OPEN, (uintptr_t)name, MODE_WRITE, 3);
}

static void write_file(uintptr_t file, const void *data, size_t size)
{
	if (call_host(HOST_WRITE, file, (uintptr_t)data, size))
		host_exit(false);
}

static long write_log(void *context, const void *data, size_t size)
{
	(void)context;
	write_file(log_file, data, size);
	return (long)size;
}

const struct profbuf_sink log_sink = { write_log, NULL, PROFBUF_TEXT };

void host_start(void)
{
	const char *from = data_image;

	for (volatile char *to = data_start; to != data_end; to++)
		*to = *from++;
	for (volatile char *to = bss_start; to != bss_end; to++)
		*to = 0;
	log_file = open_file("log");
	ram_file = open_file("ram");
}

void host_log(const char *text, uint32_t number)
{
	char digits[sizeof(" 4294967295\r\n")], *end = digits + sizeof(digits), *at = end;

	for (; *text; text++)
		write_file(log_file, text, 1);
	*--at = '\n';
	*--at = '\r';
	do {
		*--at = (char)('0' + number % 10);
		number /= 10;
	} while (number);
	*--at = ' ';
	write_file(log_file, at, end - at);
}

/* As a debugger would see it: this core stands still, with its other tasks anywhere. */
void host_save_ram(void)
{
	write_file(ram_file, data_start, (uintptr_t)bss_end - (uintptr_t)data_start);
}

void host_exit(bool good)
{
	for (;;)
		board_call_host(HOST_EXIT, (const void *)(good ? EXIT_GOOD : EXIT_BAD));
}
