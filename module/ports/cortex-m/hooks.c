// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Entry points that C cannot express. They keep to the instructions of ARMv6-M
 * where that costs nothing.
 */
#include "export_source.h"

/*
 * -pg emits "push {lr}; bl __gnu_mcount_nc". The hook has to pop that word into lr,
 * and to leave the function's arguments as they are. It adds six words in all, so
 * the stack stays as well aligned as the function had it.
 */
void __gnu_mcount_nc(void);

PROFBUF_HOOK __attribute__((naked)) void __gnu_mcount_nc(void)
{
	__asm__("push {r0-r3, lr}\n"
		"ldr r0, [sp, #20]\n"
		"mov r1, lr\n"
		"bl profbuf_call\n"
#ifdef __thumb2__
		"pop {r0-r3, ip, lr}\n"
#else
		"ldr r0, [sp, #16]\n"
		"mov ip, r0\n"
		"ldr r0, [sp, #20]\n"
		"mov lr, r0\n"
		"pop {r0-r3}\n"
		"add sp, #8\n"
#endif
		"bx ip");
}

/*
 * The rest of PROFBUF_SAMPLING_HANDLER(), with the next handler in r0. Bit 2 of
 * EXC_RETURN says which stack has the exception frame, whose seventh word is the pc.
 */
void profbuf_sample_exception(void);

PROFBUF_HOOK __attribute__((naked)) void profbuf_sample_exception(void)
{
	__asm__(".syntax unified\n"
		"mrs r2, msp\n"
		"mov r1, lr\n"
		"lsls r1, r1, #29\n"
		"bpl 1f\n"
		"mrs r2, psp\n"
		"1: push {r0, lr}\n"
		"ldr r0, [r2, #24]\n"
		"bl profbuf_sample\n"
		"pop {r0, r1}\n"
		"mov lr, r1\n"
		"bx r0");
}
