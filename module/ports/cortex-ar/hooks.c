// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The hook of -pg. Its instructions are the same in Arm and Thumb state, and it
 * returns to a function in either.
 */
#include "export_source.h"

/* The function has pushed lr, and expects it back. Its arguments are still in r0 to r3. */
void __gnu_mcount_nc(void);

PROFBUF_HOOK __attribute__((naked)) void __gnu_mcount_nc(void)
{
	__asm__("push {r0-r3, lr}\n"
		"mov r1, lr\n"
		"ldr r0, [sp, #20]\n"
		"bl profbuf_call\n"
		"pop {r0-r3, ip, lr}\n"
		"bx ip");
}
