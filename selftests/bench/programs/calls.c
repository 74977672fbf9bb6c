// SPDX-License-Identifier: GPL-2.0
#include "threads.h"

/* The assembler statement keeps the call from being optimised away. */
__attribute__((noinline)) static void callee(void)
{
	__asm__ __volatile__("");
}

void work(unsigned long times)
{
	while (times--)
		callee();
}
