/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The Cortex-M port. module/core/port.h is the contract.
 */
#ifndef PROFBUF_PORT_H
#define PROFBUF_PORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __ARM_ARCH_ISA_ARM
#error "this is no Cortex-M: give profbuf's library your -mcpu, or set PROFBUF_PORT to cortex-ar"
#endif

/* The -pg hook runs while floating-point arguments are still in their registers. */
#if defined(__ARM_FP) && !defined(__clang__)
#pragma GCC target("general-regs-only")
#endif

#define PROFBUF_INLINE static inline __attribute__((always_inline, no_instrument_function))
#define PROFBUF_PORT_MACHINE 40 /* EM_ARM */

PROFBUF_INLINE uintptr_t profbuf_port_mask(void)
{
	uintptr_t before;

	__asm__ __volatile__("mrs %0, primask\n\tcpsid i" : "=r"(before) : : "memory");
	return before;
}

PROFBUF_INLINE void profbuf_port_unmask(uintptr_t before)
{
	__asm__ __volatile__("msr primask, %0" : : "r"(before) : "memory");
}

#define PROFBUF_DWT_CONTROL (*(volatile uint32_t *)0xe0001000)
#define PROFBUF_DWT_CYCLES (*(volatile uint32_t *)0xe0001004)
#define PROFBUF_DWT_UNLOCK (*(volatile uint32_t *)0xe0001fb0)
#define PROFBUF_DEMCR (*(volatile uint32_t *)0xe000edfc)
#define PROFBUF_TRACE_ON (1 << 24)

PROFBUF_INLINE uint32_t profbuf_port_cycles(void)
{
	return PROFBUF_DWT_CYCLES;
}

/*
 * Thumb-1 cores have no such counter, and may fault on its registers. On the others it
 * is optional: where it is missing, its enable bit stays clear. A Cortex-M7 locks it.
 */
PROFBUF_INLINE void profbuf_port_clock_start(uint64_t *rate)
{
#if __ARM_ARCH_ISA_THUMB > 1
	PROFBUF_DEMCR |= PROFBUF_TRACE_ON;
	PROFBUF_DWT_UNLOCK = 0xc5acce55;
	PROFBUF_DWT_CONTROL |= 1;
	if (PROFBUF_DWT_CONTROL & 1)
		return;
#endif
	*rate = 0;
}

PROFBUF_INLINE uintptr_t profbuf_port_interrupt(void)
{
	uintptr_t number;

	__asm__("mrs %0, ipsr" : "=r"(number));
	return number;
}

#define PROFBUF_PORT_SEMIHOSTING

PROFBUF_INLINE uintptr_t profbuf_port_semihost(uintptr_t operation, const uintptr_t *arguments)
{
	register uintptr_t r0 __asm__("r0") = operation;
	register const uintptr_t *r1 __asm__("r1") = arguments;

	__asm__ __volatile__("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
	return r0;
}

#include "../bare.h"

/* A handler's return address is an EXC_RETURN value. */
PROFBUF_INLINE bool profbuf_port_is_interrupt(uintptr_t return_address)
{
	return return_address >> 24 == 0xff;
}

#ifdef __ARM_FEATURE_LDREX

/*
 * Any exception makes an exclusive store fail. Unlike PRIMASK, that also protects
 * unprivileged tasks and holds against an NMI. Only a carry masks interrupts.
 */
PROFBUF_INLINE void profbuf_port_increment(uint64_t *count)
{
	uint32_t *low = (uint32_t *)count + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	uint32_t value, failed;

	/*
	 * One statement, or the compiler could put a store between the pair and fail it for good.
	 */
	__asm__ __volatile__(".syntax unified\n"
			     "1: ldrex %0, %2\n"
			     "adds %0, #1\n"
			     "beq 2f\n"
			     "strex %1, %0, %2\n"
			     "cmp %1, #0\n"
			     "bne 1b\n"
			     "2:"
			     : "=&l"(value), "=&l"(failed), "+Q"(*low)
			     :
			     : "cc", "memory");
	if (__builtin_expect(!value, 0))
		profbuf_port_add(count, 1);
}

#define PROFBUF_PORT_EXCLUSIVE

#else

#define profbuf_port_increment profbuf_masked_increment

#endif

#endif
