// SPDX-License-Identifier: GPL-2.0
/*
 * Linked uninstrumented into a program, this does what a debugger would: at exit
 * it saves all variables, from the symbol data_start on, in the file ram.bin.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

extern char data_start[], end[];

__attribute__((destructor)) static void dump_memory(void)
{
	FILE *file = fopen("ram.bin", "w");

	if (!file || fwrite(data_start, (uintptr_t)end - (uintptr_t)data_start, 1, file) != 1 ||
	    fclose(file))
		abort();
}
